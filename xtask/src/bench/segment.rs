//! What `dsgseg segment` costs from start to exit, on a short file and on large ones, and what other
//! runtimes take for dsg-deep's sentence vectors alone.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use dsgseg_corpus::Document;
use dsgseg_corpus::text::{Language, split_paragraph};
use dsgseg_metrics::Summary;
use dsgseg_models::{Backend, Precision, Shipped};

use super::measure::Programs;
use super::table;
use crate::workspace;

const FAST: &str = "dsg-plus";
const DEEP: &str = "dsg-deep";
const COLUMNS: [&str; 4] = ["MB", "seconds", "MB a second", "peak MB"];

/// The seconds that a run took, and its peak memory when last seen.
type Sample = (f64, Option<f64>);

pub(super) fn measure(programs: &Programs, documents: &[Document]) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("text.txt");
    let mut text = table::heading(COLUMNS);
    for (model, sizes) in [(FAST, &[5_000, 5_000_000, 50_000_000][..]), (DEEP, &[5_000, 5_000_000])]
    {
        for &bytes in sizes {
            // dsg-deep encodes a sentence only once, so a text that repeats would flatter it.
            let prose = prose(documents, bytes, model == FAST);
            std::fs::write(&file, &prose)?;
            if bytes == sizes[0] {
                // The first call may download the model's files, which is not what is measured.
                run_ours(programs, model, &file)?;
            }
            let (label, rounds) = match model {
                DEEP if bytes > sizes[0] => (format!("{model}, one round"), 1),
                _ => (model.to_owned(), programs.rounds),
            };
            let samples = (0..rounds).map(|_| run_ours(programs, model, &file));
            text += &table::row(&label, figures(&prose, &samples.collect::<Result<Vec<_>>>()?), 3);
        }
    }
    Ok(text)
}

/// dsg-deep from start to exit on `bytes` of text, beside peers that only encode its distinct sentences.
pub(super) fn compare(programs: &Programs, documents: &[Document], bytes: usize) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let [file, list] = ["text.txt", "sentences.json"].map(|name| folder.path().join(name));
    let prose = prose(documents, bytes, false);
    std::fs::write(&file, &prose)?;
    std::fs::write(&list, serde_json::to_vec(&distinct_sentences(&prose))?)?;

    let settings = Shipped::english().open()?.settings;
    let max_tokens = settings.model.encoders.bert.max_words;
    let mut peers = vec!["onnxruntime-int8", "onnxruntime-f32", "sentence-transformers-f32"];
    // Without the instructions, PyTorch's bfloat16 is very slow.
    if Backend::Ndarray.fastest_precision() == Precision::Bf16 {
        peers.push("sentence-transformers-bf16");
    }

    let (mut ours, mut theirs) = (Vec::new(), vec![Vec::new(); peers.len()]);
    for round in 1..=programs.rounds {
        tracing::info!("round {round} of {}", programs.rounds);
        ours.push(run_ours(programs, DEEP, &file)?);
        for (peer, samples) in peers.iter().zip(&mut theirs) {
            samples.push(run_peer(peer, &list, max_tokens).context(
                "cannot measure (the peers need python/requirements.txt in python3, or in $PYTHON)",
            )?);
        }
    }
    let ours = figures(&prose, &ours);
    let theirs: Vec<_> = theirs.iter().map(|samples| figures(&prose, samples)).collect();
    let mut text = table::heading(COLUMNS) + &table::row(DEEP, ours, 3);
    for (peer, figures) in peers.iter().zip(&theirs) {
        text += &table::row(peer, *figures, 3);
    }
    let column = |column: usize| theirs.iter().filter_map(move |figures| figures[column]);
    let best = [None, None, column(2).reduce(f64::max), column(3).reduce(f64::min)];
    Ok(text + &table::ratios(&format!("{DEEP} ÷ the peers' best"), ours, best))
}

/// The medians for [`COLUMNS`].
fn figures(prose: &str, samples: &[Sample]) -> [Option<f64>; 4] {
    let seconds = Summary::of(samples.iter().map(|sample| sample.0)).map(|of| of.median);
    let memory = Summary::of(samples.iter().filter_map(|sample| sample.1)).map(|of| of.median);
    let size = prose.len() as f64 / 1e6;
    [Some(size), seconds, seconds.map(|seconds| size / seconds), memory]
}

/// At least `bytes` of running text, a paragraph a document. If the documents run out, the text ends,
/// unless it `repeats`.
fn prose(documents: &[Document], bytes: usize, repeats: bool) -> String {
    let mut text = String::new();
    let sentences = documents.iter().flat_map(|document| document.sentences.iter().enumerate());
    let again = sentences.clone().cycle().take_while(|_| repeats);
    for (place, sentence) in sentences.chain(again) {
        if text.len() >= bytes {
            break;
        }
        text += if place == 0 { "\n\n" } else { " " };
        text += sentence.text();
    }
    text
}

/// The sentences that `segment` finds in [`prose`], which are not quite the corpus's own.
fn distinct_sentences(prose: &str) -> BTreeSet<&str> {
    let mut sentences = BTreeSet::new();
    for paragraph in prose.split("\n\n") {
        let ranges = split_paragraph(paragraph, Language::ENGLISH);
        sentences.extend(ranges.into_iter().map(|range| &paragraph[range]));
    }
    sentences
}

fn run_ours(programs: &Programs, model: &str, file: &Path) -> Result<Sample> {
    run_once(programs.segment(model, file).stdout(Stdio::null()))
}

/// A peer times itself, so that its start-up does not count.
fn run_peer(runtime: &str, sentences: &Path, max_tokens: usize) -> Result<Sample> {
    let (mut command, output) = (workspace::python(), tempfile::NamedTempFile::new()?);
    command.arg(workspace::root().join("reference/sentence_peer.py")).arg(sentences);
    command.args(["--runtime", runtime, "--max-tokens", &max_tokens.to_string()]);
    command.args(["--threads", &std::thread::available_parallelism()?.to_string()]);
    let (_, memory) = run_once(command.stdout(output.reopen()?))?;
    let seconds = std::fs::read_to_string(output.path())?.trim().parse();
    Ok((seconds.context("it did not print its seconds")?, memory))
}

fn run_once(command: &mut Command) -> Result<Sample> {
    let (started, mut memory) = (Instant::now(), None);
    let mut child = command.spawn()?;
    loop {
        memory = dsgseg_train::peak_memory_mb(child.id()).or(memory);
        if let Some(status) = child.try_wait()? {
            ensure!(status.success(), "{command:?} failed ({status})");
            return Ok((started.elapsed().as_secs_f64(), memory));
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}
