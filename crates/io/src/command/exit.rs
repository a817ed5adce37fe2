//! How a command ends.

use std::io::{self, Write};
use std::process::ExitCode;

/// A fault in the call rather than in the work.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// Reports a failure, and gives 2 for a bad call and 1 for any other. A closed pipe is no failure.
/// `is_bad_call` knows the errors, besides [`Usage`], that are the caller's fault.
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
    // If standard error is closed too, the exit code is all that is left to say it.
    let _ = writeln!(io::stderr(), "error: {}", crate::command::printable(&message));
}

/// Our errors quote their source, so that each is a whole message. It is not said twice.
fn describe(error: &anyhow::Error) -> String {
    let messages = error.chain().map(ToString::to_string);
    let whole = messages.reduce(|said, cause| match said.contains(&cause) {
        true => said,
        false => format!("{said}: {cause}"),
    });
    whole.unwrap_or_default()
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
