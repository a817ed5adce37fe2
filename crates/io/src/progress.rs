//! How far a long task has come.
//!
//! A task makes a [`Progress`] and advances it. Nothing is shown unless the program has turned on
//! `tracing`'s info level, so a library user sees no bar by default. Logs share standard error with
//! the bars, and go through `BARS.suspend` to keep out of their way.

use std::io::{self, IsTerminal, Read};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use indicatif::{
    HumanBytes, HumanDuration, MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle,
};

const SECONDS_BETWEEN_LINES: u64 = 30;

pub(crate) static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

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

    /// A reader that advances this by the bytes that pass through it.
    pub fn counting(self, reader: impl Read) -> impl Read {
        Counted(reader, self)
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

struct Counted<R>(R, Progress);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| self.1.advance(count as u64))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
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
