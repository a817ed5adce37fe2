//! Running another program on some bytes, with no shell.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use dsgseg_io::MAX_TEXT_BYTES;

/// So many bytes from the end of a failed program's standard error are quoted.
const QUOTED: usize = 400;

/// What the program prints when it is given `input`. It is stopped if it takes longer than `patience`, or
/// prints more than a text may hold. The error is of the kind `NotFound` if there is no such program.
pub(crate) fn run(command: &mut Command, input: Vec<u8>, patience: Duration) -> io::Result<String> {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn()?;
    let mut stdin = child.stdin.take().expect("it is piped");
    let stdout = child.stdout.take().expect("it is piped");
    let stderr = child.stderr.take().expect("it is piped");

    // A program need not read all of its input, so this write may fail.
    thread::spawn(move || stdin.write_all(&input));
    let complaints = thread::spawn(move || read_all(stderr));
    let (sender, printed) = mpsc::channel();
    thread::spawn(move || sender.send(read_all(stdout)));
    let too_slow = || io::Error::other(format!("it took over {} seconds", patience.as_secs()));
    let output = printed.recv_timeout(patience).unwrap_or_else(|_| Err(too_slow()));
    if output.is_err() {
        child.kill()?;
    }
    let status = child.wait()?;
    let output = output?;
    if status.success() {
        return Ok(output);
    }
    let said = complaints.join().ok().and_then(Result::ok).unwrap_or_default();
    let end = &said[said.ceil_char_boundary(said.len().saturating_sub(QUOTED))..];
    let words: Vec<_> = end.split_whitespace().collect();
    Err(io::Error::other(if words.is_empty() {
        status.to_string()
    } else {
        format!("{} ({status})", words.join(" "))
    }))
}

fn read_all(pipe: impl Read) -> io::Result<String> {
    let (mut pipe, mut bytes) = (pipe.take(MAX_TEXT_BYTES + 1), Vec::new());
    pipe.read_to_end(&mut bytes)?;
    if pipe.limit() == 0 {
        return Err(io::Error::other("it printed more than the limit of 1024 MiB"));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn more_than_a_pipe_holds_goes_in_and_comes_out() {
        let text = "word ".repeat(100_000);
        let output = run(&mut Command::new("cat"), text.clone().into(), Duration::MAX);
        assert!(output.unwrap() == text);
    }

    #[test]
    fn a_program_that_hangs_is_stopped() {
        let error = run(Command::new("sleep").arg("600"), Vec::new(), Duration::ZERO).unwrap_err();
        assert_eq!(error.to_string(), "it took over 0 seconds");
    }
}
