//! How much memory there is, and how much a model needs.

use crate::error::{Error, Result};

/// Refuses a model if this many copies of its weights do not fit in memory. Otherwise the system would
/// kill the process, with no message.
pub(crate) fn check_fits(parameters: usize, copies: u64) -> Result<()> {
    let needed = parameters as u64 * size_of::<f32>() as u64 * copies;
    let system = system();
    let in_container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    match system.total_memory().min(in_container) + system.free_swap() {
        // Zero means that the system does not report its memory.
        total @ 1.. if needed > total => Err(Error::TooLarge { parameters, needed, total }),
        _ => Ok(()),
    }
}

/// The bytes that programs can still take, within a container's limit if there is one.
pub fn free_memory() -> Option<u64> {
    let system = system();
    // A container's own count of free memory leaves out the file cache, which it could reclaim.
    let in_container =
        system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
    Some(system.available_memory().min(in_container.unwrap_or(u64::MAX))).filter(|&free| free > 0)
}

/// A process's peak resident memory in MiB, on Linux.
pub fn peak_memory_mb(process: u32) -> Option<f64> {
    // In a PID namespace that kept the outer /proc, our own number names some other process.
    let entry = if process == std::process::id() { "self".to_owned() } else { process.to_string() };
    let status = std::fs::read_to_string(format!("/proc/{entry}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.trim().strip_suffix("kB")?.trim().parse::<f64>().ok()? / 1024.0)
}

fn system() -> sysinfo::System {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    system
}
