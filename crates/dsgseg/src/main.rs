//! The `dsgseg` command.

fn main() -> std::process::ExitCode {
    dsgseg::run_command()
}
