//! Both ends of the pipe between a sweep and the process of one run.
//!
//! The parent writes the job as one line and then holds the pipe open. However the parent dies,
//! the system closes the pipe, and the child stops. A child that fails prints the cause.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, ExitCode, Stdio};
use std::thread;

use crate::Job;

/// Carries out the job that a [`Sweep`](crate::Sweep) sends to standard input.
pub fn work() -> ExitCode {
    let Err(error) = receive_and_run() else { return ExitCode::SUCCESS };
    let _ = writeln!(io::stdout(), "{error}");
    ExitCode::FAILURE
}

fn receive_and_run() -> Result<(), dsgseg_io::Cause> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let job: Job = serde_json::from_str(&line)?;
    thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        std::process::exit(1);
    });
    Ok(job.run()?)
}

/// Runs `job` in `worker`, and returns the cause if it fails. With `tag_logs`, each line that the
/// child logs is prefixed with the job's title, and it draws no progress bar.
pub(super) fn supervise(
    mut worker: Command,
    job: &Job,
    tag_logs: bool,
) -> io::Result<Option<String>> {
    let line = serde_json::to_string(job)?;
    let logs = if tag_logs { Stdio::piped() } else { Stdio::inherit() };
    let mut child = worker.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(logs).spawn()?;
    let mut lifeline = child.stdin.take();
    if let Some(pipe) = &mut lifeline {
        // If the child has died already, its exit status tells more than this error would.
        let _ = writeln!(pipe, "{line}");
    }

    let output = thread::scope(|scope| {
        if let Some(logs) = child.stderr.take() {
            scope.spawn(|| forward(logs, &job.title));
        }
        child.wait_with_output()
    })?;
    drop(lifeline);

    Ok(match String::from_utf8_lossy(&output.stdout).trim() {
        _ if output.status.success() => None,
        "" => Some(format!("its process ended with {}", output.status)),
        message => Some(message.to_owned()),
    })
}

fn forward(logs: impl Read, title: &str) {
    for line in BufReader::new(logs).split(b'\n').map_while(Result::ok) {
        let line = format!("[{title}] {}\n", String::from_utf8_lossy(&line));
        let _ = io::stderr().write_all(line.as_bytes());
    }
}
