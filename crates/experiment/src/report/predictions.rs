//! Every gap that an experiment's runs scored, as one tidy CSV for other tools.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use dsgseg_corpus::Segmentation;

use crate::records::{Id, Output, Store, TestSet, Text};
use crate::report::Error;
use crate::report::choice::results_of;
use crate::report::results::ModelRow;
use crate::report::run::{Part, Run};

const FIELDS: &str = "row,seed,dataset,document,gap,probability,predicted,reference,level,heading";

/// Which predictions to print.
#[derive(Debug, Default)]
pub struct PredictionsOptions {
    /// The rows, as for a selection of a table; all if empty.
    pub rows: Vec<String>,
    /// The seeds; all if empty.
    pub seeds: Vec<u64>,
    /// Whether to add the gaps of the dev sets.
    pub with_dev: bool,
}

/// Writes a line for each gap, holding one run's probabilities at a time. The folder has the cuts,
/// and only the store has the probabilities, the headings and the dev sets.
pub fn predictions(
    folder: &Path,
    store: &Store,
    options: &PredictionsOptions,
    out: &mut dyn Write,
) -> Result<(), Error> {
    let output = Output::read(folder)?;
    let mut results = results_of(&output);
    results.keep_rows(&options.rows)?;
    let mut parts: Vec<(&str, &Run, &Part)> = Vec::new();
    for model in &results.models {
        for run in model.runs.iter().filter(|run| is_asked(model, run, &options.seeds)) {
            parts.extend(run.parts.iter().map(|part| (model.row.label.as_str(), run, part)));
        }
    }
    if parts.is_empty() {
        return Err(results.lacks("finished run of these rows and seeds".to_owned()));
    }
    let mut texts = BTreeMap::<&Id, Text>::new();
    for id in output.test_sets.keys() {
        let headings = store.text(id)?.unwrap_or_default().headings;
        texts.insert(id, Text { headings, ..Text::default() });
    }

    writeln!(out, "{FIELDS}")?;
    let (mut without_probabilities, mut without_dev) = (0, 0);
    for &(row, run, part) in &parts {
        let is_stored = is_in_store(part, store)?;
        let mut has_probabilities = true;
        for dataset in &results.datasets {
            let id = dataset.column.test_set_for(part.fold).unwrap_or(&dataset.test_set.id);
            let test_set = &output.test_sets[id];
            let probabilities =
                if is_stored { store.probabilities(&part.id, test_set)? } else { None };
            has_probabilities &= probabilities.is_some();
            // Where every fold's model scores the same documents, the seed must name the fold too.
            let is_shared = part.fold.is_some() && dataset.column.folds.is_empty();
            let scored = Scored {
                row,
                seed: if is_shared { part.seed() } else { run.seed() },
                dataset: dataset.heading(),
                test_set,
                text: &texts[id],
                predicted: &part.record.evaluations[id].predicted,
                probabilities: probabilities.as_deref(),
            };
            scored.write(out)?;
        }
        if !has_probabilities {
            without_probabilities += 1;
        }
        if options.with_dev && part.record.training.is_some() {
            let has_dev = is_stored && write_dev(row, part, store, out)?;
            if !has_dev {
                without_dev += 1;
            }
        }
    }
    out.flush()?;
    if without_probabilities > 0 {
        tracing::warn!(
            "`probability` is empty for {without_probabilities} of {} runs: only the store that made \
             a run holds its probabilities, and the headings; give it with --store",
            parts.len()
        );
    }
    if without_dev > 0 {
        tracing::warn!(
            "the store has no dev predictions for {without_dev} of {} runs; `reproduce --rerun` makes them",
            parts.len()
        );
    }
    Ok(())
}

fn is_asked(model: &ModelRow, run: &Run, seeds: &[u64]) -> bool {
    seeds.is_empty() || model.is_seedless() || run.seed.is_some_and(|seed| seeds.contains(&seed))
}

/// Whether the store holds the folder's run. Under the same name it may hold a training from another
/// machine, whose probabilities do not go with the folder's cuts.
fn is_in_store(part: &Part, store: &Store) -> Result<bool, Error> {
    let Some(stored) = store.record(&part.id)? else { return Ok(false) };
    Ok(part.record.evaluations.iter().all(|(id, ours)| {
        stored.evaluations.get(id).is_none_or(|theirs| {
            theirs.predicted == ours.predicted && theirs.threshold_curve == ours.threshold_curve
        })
    }))
}

/// Returns whether the store had any.
fn write_dev(row: &str, part: &Part, store: &Store, out: &mut dyn Write) -> Result<bool, Error> {
    let sets = store.dev_predictions(&part.id)?;
    for dev in &sets {
        let scored = Scored {
            row,
            seed: part.seed(),
            dataset: &dev.dataset,
            test_set: &dev.test_set,
            text: &store.text(&dev.test_set.id)?.unwrap_or_default(),
            predicted: &dev.predicted,
            probabilities: Some(&dev.probabilities),
        };
        scored.write(out)?;
    }
    Ok(!sets.is_empty())
}

/// One run's predictions for one set of documents.
struct Scored<'a> {
    row: &'a str,
    seed: String,
    dataset: &'a str,
    test_set: &'a TestSet,
    text: &'a Text,
    predicted: &'a [Segmentation],
    probabilities: Option<&'a [Vec<f32>]>,
}

impl Scored<'_> {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        for (document, name) in self.test_set.documents.iter().enumerate() {
            let names = fields(&[self.row, &self.seed, self.dataset, name]);
            let predicted = self.predicted[document].gaps();
            let reference = self.test_set.references[document].gaps();
            let headings = self.text.headings.get(name);
            for gap in 0..reference.len() {
                write!(out, "{names},{},", gap + 1)?;
                if let Some(probabilities) = self.probabilities {
                    // Rust prints the fewest digits that read back as the same number.
                    write!(out, "{}", probabilities[document][gap])?;
                }
                write!(out, ",{},{},", u8::from(predicted[gap]), u8::from(reference[gap]))?;
                match self.test_set.level(document, gap) {
                    Some(level) => {
                        let heading = headings.and_then(|headings| headings.get(&gap));
                        let heading = heading.map_or("", String::as_str);
                        writeln!(out, "{}", fields(&[&level.to_string(), heading]))?;
                    }
                    None => writeln!(out, ",")?,
                }
            }
        }
        Ok(())
    }
}

/// Texts as part of a line of CSV, quoted where they need it.
fn fields(texts: &[&str]) -> String {
    let line = dsgseg_io::to_csv([texts]);
    String::from_utf8_lossy(&line).trim_end_matches('\n').to_owned()
}
