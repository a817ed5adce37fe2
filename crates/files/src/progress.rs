//! Progress bars and logs, which share standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use indicatif::ProgressStyle;
use indicatif::{HumanBytes, HumanDuration, MultiProgress, ProgressBar, ProgressDrawTarget};
use tracing::level_filters::LevelFilter;

const SECONDS_BETWEEN_LINES: u64 = 30;

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// How far a long task has come: a bar with the time left on a terminal, and elsewhere a log line
/// about every 30 seconds. Silent unless info logs are on. The bar is cleared on drop.
#[derive(Debug)]
pub struct Progress {
    bar: ProgressBar,
    amount: fn(u64) -> String,
    /// Seconds from the start at which the next log line is due.
    next_line: AtomicU64,
}

impl Progress {
    /// Starts counting towards `total` items.
    pub fn items(label: &str, total: u64) -> Self {
        let template = "{prefix} {wide_bar} {human_pos}/{human_len}, {eta} left";
        Self::start(label, Some(total), template, |count| count.to_string())
    }

    /// Starts counting bytes, towards `total` if that is known.
    pub fn bytes(label: &str, total: Option<u64>) -> Self {
        let template = match total {
            Some(_) => "{prefix} {wide_bar} {bytes}/{total_bytes}, {eta} left",
            None => "{prefix} {bytes}, {bytes_per_sec}",
        };
        Self::start(label, total, template, |count| HumanBytes(count).to_string())
    }

    /// Records that `count` more are done.
    pub fn advance(&self, count: u64) {
        self.bar.inc(count);
        let now = self.bar.elapsed().as_secs();
        let postpone = |due| (now >= due).then_some(now + SECONDS_BETWEEN_LINES);
        if self.next_line.fetch_update(Ordering::Relaxed, Ordering::Relaxed, postpone).is_ok() {
            tracing::info!("{}", self.line());
        }
    }

    fn start(label: &str, total: Option<u64>, template: &str, amount: fn(u64) -> String) -> Self {
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        let mut bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden())
            .with_style(style)
            .with_prefix(label.to_owned());
        if io::stderr().is_terminal() && tracing::enabled!(tracing::Level::INFO) {
            bar = BARS.add(bar);
        }
        let next_line = if bar.is_hidden() { SECONDS_BETWEEN_LINES } else { u64::MAX };
        Self { bar, amount, next_line: next_line.into() }
    }

    fn line(&self) -> String {
        let done = format!("{}: {}", self.bar.prefix(), (self.amount)(self.bar.position()));
        match self.bar.length() {
            Some(total) => {
                let left = HumanDuration(self.bar.eta());
                format!("{done} of {}, {left} left", (self.amount)(total))
            }
            None => done,
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// Sends logs to standard error, at the level that `DSGSEG_LOG` names (`info` by default).
pub fn init_logging() {
    let setting = std::env::var("DSGSEG_LOG").ok().filter(|setting| !setting.is_empty());
    let level = setting.as_deref().unwrap_or("info").parse::<LevelFilter>();
    // Fails only when a subscriber is already in place, which then serves.
    let _ = tracing_subscriber::fmt()
        .with_max_level(*level.as_ref().unwrap_or(&LevelFilter::INFO))
        .with_target(false)
        .without_time()
        .with_writer(|| AboveBars)
        .try_init();
    if level.is_err() {
        tracing::warn!("DSGSEG_LOG should be off, error, warn, info, debug or trace; using info");
    }
}

/// Standard error, with the bars lifted while a line is written.
struct AboveBars;

impl Write for AboveBars {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        // A log that cannot be written must not stop the work.
        let _ = BARS.suspend(|| io::stderr().write_all(line));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_gives_what_is_done_and_what_is_left() {
        let items = Progress::items("epoch 1", 10);
        items.advance(4);
        assert!(items.line().starts_with("epoch 1: 4 of 10, "), "{}", items.line());

        let bytes = Progress::bytes("choi", None);
        bytes.advance(2048);
        assert_eq!(bytes.line(), "choi: 2.00 KiB");
    }
}
