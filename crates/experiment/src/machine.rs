//! The processors and GPUs of this machine.

use std::env;
use std::process::Command;

use dsgseg_records::Machine;
use dsgseg_train::Backend;

pub(crate) const THREADS: &str = "RAYON_NUM_THREADS";
pub(crate) const VISIBLE_GPUS: &str = "CUDA_VISIBLE_DEVICES";

pub(crate) fn describe(backend: Backend) -> Machine {
    let mut hardware = processor().unwrap_or_else(|| env::consts::ARCH.to_owned());
    if matches!(backend, Backend::TchCuda) {
        let first = gpus().into_iter().next().unwrap_or_else(|| "0".into());
        let name =
            ask("nvidia-smi", &["--query-gpu=name", "--format=csv,noheader", "--id", &first]);
        hardware += &format!(", {}", name.as_deref().unwrap_or("an unnamed GPU"));
    }
    Machine { backend: backend.to_string(), hardware, threads: threads() }
}

/// The threads that this process may use.
pub(crate) fn threads() -> usize {
    let asked = env::var(THREADS).ok().and_then(|count| count.parse().ok());
    asked.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from)
}

/// The GPUs that this process may use, as `CUDA_VISIBLE_DEVICES` names them.
pub(crate) fn gpus() -> Vec<String> {
    let all = || ask("nvidia-smi", &["--query-gpu=uuid", "--format=csv,noheader"]);
    let list = env::var(VISIBLE_GPUS).ok().or_else(all).unwrap_or_default();
    list.split([',', '\n'])
        .map(str::trim)
        .filter(|gpu| !gpu.is_empty())
        .map(str::to_owned)
        .collect()
}

fn processor() -> Option<String> {
    if cfg!(target_os = "macos") {
        return ask("sysctl", &["-n", "machdep.cpu.brand_string"]);
    }
    let info = std::fs::read_to_string("/proc/cpuinfo").ok()?;
    let line = info.lines().find(|line| line.starts_with("model name"))?;
    Some(line.split_once(':')?.1.trim().to_owned())
}

fn ask(program: &str, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
