//! The `dsgseg` command.

/// Reading text makes many small allocations, at which this is faster than the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    dsgseg::run_command()
}
