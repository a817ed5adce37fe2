//! The processors and GPUs of this machine.

use std::env;
use std::process::Command;
use std::time::Instant;

use cpu_time::ProcessTime;
use dsgseg_models::Backend;

use crate::records::Machine;

pub(crate) const THREADS: &str = "RAYON_NUM_THREADS";
/// The variables that set the thread counts of our operations, of libtorch, and of burn's matrix
/// product.
pub(crate) const THREAD_VARIABLES: [&str; 3] = [THREADS, "OMP_NUM_THREADS", "MATMUL_NUM_THREADS"];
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

/// Does `work`, and measures how many cores this process kept busy, on average. Work of under a
/// minute gets no figure, because waiting for files would dominate it.
pub(crate) fn with_cores_used<T>(work: impl FnOnce() -> T) -> (T, Option<f64>) {
    let (started, busy_since) = (Instant::now(), ProcessTime::try_now());
    let done = work();
    let (elapsed, busy) = (started.elapsed(), busy_since.and_then(|since| since.try_elapsed()));
    let busy = busy.ok().filter(|_| elapsed.as_secs() >= 60);
    (done, busy.map(|busy| (100.0 * busy.div_duration_f64(elapsed)).round() / 100.0))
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
    first_processor(&std::fs::read_to_string("/proc/cpuinfo").ok()?)
}

/// The first processor's name, with its family and model numbers. Virtual machines give one name,
/// such as "AMD EPYC", to generations of very different speed.
fn first_processor(cpuinfo: &str) -> Option<String> {
    let field = |wanted: &str| {
        let mut fields = cpuinfo.lines().filter_map(|line| line.split_once(':'));
        fields.find(|(key, _)| key.trim() == wanted).map(|(_, value)| value.trim())
    };
    let name = field("model name")?;
    Some(match field("cpu family").zip(field("model")) {
        Some((family, model)) => format!("{name} (family {family}, model {model})"),
        None => name.to_owned(),
    })
}

pub(crate) fn ask(program: &str, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::first_processor;

    #[test]
    fn generations_that_share_a_name_are_different_hardware() {
        let named = |family, model| {
            first_processor(&format!(
                "cpu family\t: {family}\nmodel\t\t: {model}\nmodel name\t: AMD EPYC\n"
            ))
        };
        assert_eq!(named(25, 1).unwrap(), "AMD EPYC (family 25, model 1)");
        assert_eq!(named(26, 2).unwrap(), "AMD EPYC (family 26, model 2)");
    }

    #[test]
    fn a_processor_may_lack_its_numbers_or_its_name() {
        assert_eq!(first_processor("model name\t: ARMv7\n").unwrap(), "ARMv7");
        assert_eq!(first_processor("processor\t: 0\nCPU part\t: 0xd0c\n"), None);
    }
}
