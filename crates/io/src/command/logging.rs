//! Logging to standard error, safely for the terminal and the progress bars.

use std::io::{self, Write};

use tracing::level_filters::LevelFilter;

use crate::command::printable;
use crate::progress::BARS;

/// Sends logs to standard error, at the level that `DSGSEG_LOG` names (`info` by default).
pub fn init_logging() {
    let setting = std::env::var("DSGSEG_LOG").ok().filter(|setting| !setting.is_empty());
    let level = setting.as_deref().unwrap_or("info").parse::<LevelFilter>();
    // This fails only when a subscriber is already installed, which then receives the logs.
    let _ = tracing_subscriber::fmt()
        .with_max_level(*level.as_ref().unwrap_or(&LevelFilter::INFO))
        .with_target(false)
        .without_time()
        .with_writer(|| Log)
        .try_init();
    if level.is_err() {
        tracing::warn!("DSGSEG_LOG should be off, error, warn, info, debug or trace; using info");
    }
}

/// Standard error, with the progress bars hidden while a line is written. Control characters are
/// replaced, since a line may quote a file's name or text.
struct Log;

impl Write for Log {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(line);
        // A log that cannot be written must not stop the work.
        let _ = BARS.suspend(|| io::stderr().write_all(printable(&text).as_bytes()));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
