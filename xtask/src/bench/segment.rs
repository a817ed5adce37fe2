//! What `dsgseg segment` costs from start to exit, on a short file and on large ones.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use dsgseg_corpus::Document;
use dsgseg_metrics::Summary;

use super::measure::Programs;
use super::table;

const FILE_BYTES: [usize; 3] = [5_000, 5_000_000, 50_000_000];

pub(super) fn measure(programs: &Programs, documents: &[Document]) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("text.txt");
    let mut text = table::heading(["MB", "seconds", "MB a second", "peak MB"]);
    // The first call may download the word-piece table, which is not what is measured.
    std::fs::write(&file, prose(documents, FILE_BYTES[0]))?;
    run_once(programs.segment(&file))?;
    for bytes in FILE_BYTES {
        let prose = prose(documents, bytes);
        std::fs::write(&file, &prose)?;
        let samples = (0..programs.rounds).map(|_| run_once(programs.segment(&file)));
        let (seconds, memory): (Vec<_>, Vec<_>) = samples.collect::<Result<_>>()?;
        let seconds = Summary::of(seconds).context("no round ran")?.median;
        let memory = Summary::of(memory.into_iter().flatten()).map(|of| of.median);
        let size = prose.len() as f64 / 1e6;
        let figures = [Some(size), Some(seconds), Some(size / seconds), memory];
        text += &table::row("dsgseg segment", figures, 3);
    }
    Ok(text)
}

/// At least `bytes` of running text, a paragraph a document. The documents repeat if they run out.
fn prose(documents: &[Document], bytes: usize) -> String {
    let mut text = String::new();
    let sentences = documents.iter().flat_map(|document| document.sentences.iter().enumerate());
    for (place, sentence) in sentences.cycle() {
        if text.len() >= bytes {
            break;
        }
        text += if place == 0 { "\n\n" } else { " " };
        text += sentence.text();
    }
    text
}

/// The seconds that the command takes, and its peak memory when last seen.
fn run_once(mut command: Command) -> Result<(f64, Option<f64>)> {
    let (started, mut memory) = (Instant::now(), None);
    let mut child = command.stdout(Stdio::null()).spawn()?;
    loop {
        memory = dsgseg_train::peak_memory_mb(child.id()).or(memory);
        if let Some(status) = child.try_wait()? {
            ensure!(status.success(), "{command:?} failed ({status})");
            return Ok((started.elapsed().as_secs_f64(), memory));
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}
