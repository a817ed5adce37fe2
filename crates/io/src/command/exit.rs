//! How a command ends.

use std::io::{self, Write};
use std::process::ExitCode;

/// A mistake in how the command was called, as opposed to a failure of its work.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// Reports a failure, and returns 2 for a usage error and 1 for any other. A closed pipe is not a
/// failure. `is_bad_call` recognises the usage errors other than [`Usage`].
pub fn exit_code(outcome: anyhow::Result<()>, is_bad_call: fn(&anyhow::Error) -> bool) -> ExitCode {
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    report(&error);
    ExitCode::from(if error.is::<Usage>() || is_bad_call(&error) { 2 } else { 1 })
}

/// Prints an error and its causes to standard error.
pub fn report(error: &anyhow::Error) {
    let message = crate::hide_credentials(&describe(error));
    // If standard error is closed, the exit code still reports the failure.
    let _ = writeln!(io::stderr(), "error: {}", crate::command::printable(&message));
}

/// The error and its causes as one message. Our errors already quote their source, so a cause that
/// is in the message so far is skipped.
fn describe(error: &anyhow::Error) -> String {
    let mut message = error.to_string();
    for cause in error.chain().map(ToString::to_string) {
        if !message.contains(&cause) {
            message = format!("{message}: {cause}");
        }
    }
    message
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cause_is_given_once() {
        let error =
            anyhow::anyhow!("disk full").context("cannot write a: disk full").context("run 3");
        assert_eq!(describe(&error), "run 3: cannot write a: disk full");
    }
}
