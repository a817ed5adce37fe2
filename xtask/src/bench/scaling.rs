//! What ten times the documents cost, and one document ten times as long.

use anyhow::Result;
use dsgseg_corpus::{Document, Stats};
use dsgseg_io::command::Usage;

use super::measure::{Figures, Programs};
use super::{corpus, table};

const FACTOR: usize = 10;
/// The long document joins at most this many; that is about 5,000 sentences of Wikipedia.
const MOST_JOINED: usize = 100;

pub(super) fn measure(programs: &Programs, model: &str, documents: &[Document]) -> Result<String> {
    if documents.len() < FACTOR {
        return Err(Usage(format!("--scaling needs at least {FACTOR} documents")).into());
    }
    let mut text = table::heading(["words", "train ms", "score ms", "peak MB"]);
    text += &compare(programs, model, documents, false)?;
    text += &compare(programs, model, &documents[..documents.len().min(MOST_JOINED)], true)?;
    Ok(text)
}

/// Rows for a tenth of `large`, for all of it, and for their ratio.
fn compare(programs: &Programs, model: &str, large: &[Document], joined: bool) -> Result<String> {
    let inputs = [first_tenth(large), large];
    let files = |input: &[Document]| if joined { 1 } else { input.len() };
    let mut folders = Vec::new();
    let mut commands = Vec::new();
    for input in inputs {
        let folder = corpus::write(input.chunks(input.len() / files(input)))?;
        commands.push(programs.ours(model, folder.path(), files(input)));
        folders.push(folder);
    }

    let mut text = String::new();
    let mut costs = Vec::new();
    for (input, figures) in inputs.into_iter().zip(programs.in_turns(commands)?) {
        let stats = Stats::of(input);
        let label = match joined {
            true => format!("1 document of {} sentences", stats.sentences),
            false => format!("{} documents", stats.documents),
        };
        let [train, score] = milliseconds(&figures, files(input));
        let cost = [Some(stats.words as f64), train, score, figures.peak_memory_mb];
        text += &table::row(&label, cost, 1);
        costs.push(cost);
    }
    Ok(text + &table::ratios("ratio", costs[1], costs[0]))
}

/// The leading documents whose words come nearest to a tenth of all.
fn first_tenth(documents: &[Document]) -> &[Document] {
    let words = |count: usize| Stats::of(&documents[..count]).words;
    let target = words(documents.len()) / FACTOR;
    let counts: Vec<usize> = (1..documents.len()).collect();
    let above = counts.partition_point(|&count| words(count) < target) + 1;
    let nearest =
        [above.max(2) - 1, above].into_iter().min_by_key(|&count| words(count).abs_diff(target));
    &documents[..nearest.unwrap_or(above)]
}

/// The time to train and to score, each with the time to read and prepare the documents.
fn milliseconds(figures: &Figures, documents: usize) -> [Option<f64>; 2] {
    let time = |rate: Option<f64>| Some(1e3 * documents as f64 / rate.filter(|&rate| rate > 0.0)?);
    [figures.train, figures.score]
        .map(|rate| Some(time(rate)? + time(figures.prepare).unwrap_or(0.0)))
}
