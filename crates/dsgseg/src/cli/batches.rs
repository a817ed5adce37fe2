//! Reading on a thread of its own, so that waiting for a record holds back none that has arrived.

use std::iter;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use anyhow::anyhow;

use super::input::Event;

/// Documents are segmented several at a time, since a short one cannot fill the cores.
const MAX_DOCUMENTS: usize = 64;
/// A larger document waits its turn alone, which keeps a folder of them out of memory.
const MAX_BYTES: usize = 1 << 19;

/// Dropping this does not wait for the thread, which may be waiting for input when the output is closed.
pub(super) struct Batches {
    events: Receiver<Event>,
    reader: JoinHandle<()>,
    /// Lets the reader go on after a large document.
    resume: Sender<()>,
    is_reader_waiting: bool,
}

impl Batches {
    /// Starts `read`. The function that it is given takes an event, and returns whether more is wanted.
    pub(super) fn start(read: impl FnOnce(&dyn Fn(Event) -> bool) + Send + 'static) -> Self {
        let (sender, events) = mpsc::sync_channel(MAX_DOCUMENTS);
        let (resume, resumed) = mpsc::channel();
        let reader = thread::spawn(move || {
            read(&|event| {
                let is_large = size(&event) > MAX_BYTES;
                sender.send(event).is_ok() && (!is_large || resumed.recv().is_ok())
            });
        });
        Self { events, reader, resume, is_reader_waiting: false }
    }

    /// Waits for one event, and takes with it those that have arrived.
    pub(super) fn next(&mut self) -> Option<Vec<Event>> {
        if self.is_reader_waiting {
            self.resume.send(()).ok()?;
        }
        let first = self.events.recv().ok()?;
        let (mut batch, mut bytes) = (Vec::new(), 0);
        for event in iter::once(first).chain(self.events.try_iter()) {
            bytes += size(&event);
            self.is_reader_waiting = size(&event) > MAX_BYTES;
            batch.push(event);
            if batch.len() >= MAX_DOCUMENTS || bytes >= MAX_BYTES {
                break;
            }
        }
        Some(batch)
    }

    /// After the last batch: fails if the reader ended by a panic.
    pub(super) fn finish(self) -> anyhow::Result<()> {
        self.reader.join().map_err(|_| anyhow!("reading stopped early, because dsgseg has a bug"))
    }
}

fn size(event: &Event) -> usize {
    match event {
        Event::Document(document) => document.text.len(),
        Event::BadFile(_) | Event::BadRecord(_) => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_in_the_reader_is_an_error_after_what_it_had_read() {
        let mut batches = Batches::start(|send| {
            send(Event::BadFile(anyhow!("the first file")));
            panic!("on purpose");
        });
        assert_eq!(batches.next().unwrap().len(), 1);
        assert!(batches.next().is_none());
        assert!(batches.finish().is_err());
    }
}
