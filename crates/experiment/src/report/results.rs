//! An output folder's records, scored once for every table and figure.

use std::borrow::Cow;
use std::collections::BTreeMap;

use dsgseg_metrics::{Counts, Metric};
use dsgseg_train::Training;

use crate::records::{
    Column, Evaluation, Manifest, Outcome, Output, PlannedRun, Record, Row, TestSet,
};
use crate::report::Error;
use crate::report::run::{Part, Run, count};
use crate::report::table::{FAILED, NOT_RUN, listed};

/// A model hardly cuts if its cut rate stays below this share of the true one on every test set.
const HARDLY_CUTS: f64 = 0.1;
/// A model cuts almost every gap if it cuts at least this percentage of them on every test set.
const ALMOST_EVERY_GAP: f64 = 90.0;
/// The training set of the bundled sample.
const SAMPLE: &str = "sample/train";

/// An experiment's test sets and models.
pub(crate) struct Results<'a> {
    pub(crate) manifest: &'a Manifest,
    /// The manifest's columns that have documents.
    pub(crate) datasets: Vec<Dataset<'a>>,
    pub(crate) models: Vec<ModelRow<'a>>,
}

/// A test corpus that was available.
pub(crate) struct Dataset<'a> {
    /// Its place in [`Results::datasets`].
    place: usize,
    pub(crate) column: &'a Column,
    pub(crate) test_set: &'a TestSet,
    /// The sentences of the test set's example, if the folder holds them.
    pub(crate) example_text: Option<&'a [String]>,
    /// The sentences of every document by name, if the folder holds them.
    pub(crate) text: Option<&'a BTreeMap<String, Vec<String>>>,
}

/// A row of the manifest and what became of its runs.
pub(crate) struct ModelRow<'a> {
    pub(crate) row: Cow<'a, Row>,
    /// The finished seeds.
    pub(crate) runs: Vec<Run<'a>>,
    /// Each failed run's name and message.
    pub(crate) failures: Vec<(String, &'a str)>,
    /// Whether it may be marked as best on a test set. Of a grid's rows only one may.
    pub(crate) is_chosen: bool,
    /// Whether this is a best-on-dev row. It has no runs of its own, and takes each fold's run from
    /// the grid row that is best on dev.
    pub(crate) is_choice: bool,
}

impl<'a> Results<'a> {
    pub(crate) fn of(output: &'a Output) -> Self {
        let manifest = &output.manifest;
        let datasets: Vec<_> = (manifest.columns.iter())
            .filter_map(|column| Some((column, column.test_set()?)))
            .enumerate()
            .map(|(place, (column, id))| Dataset {
                place,
                column,
                test_set: &output.test_sets[id],
                example_text: example_text(output, id),
                text: output.texts.get(id).map(|text| &text.documents),
            })
            .collect();
        let models = (manifest.rows.iter())
            .map(|row| ModelRow::of(Cow::Borrowed(row), output, &datasets))
            .collect();
        Self { manifest, datasets, models }
    }

    pub(crate) fn model(&self, label: &str) -> Option<&ModelRow<'a>> {
        self.models.iter().find(|model| model.row.label == label)
    }

    /// Whether the models learnt from the bundled sample, which is too small to rank them.
    pub(crate) fn is_pipeline_check(&self) -> bool {
        self.manifest.training.iter().any(|split| split.corpus.split(' ').next() == Some(SAMPLE))
    }

    /// The row of this label, if it has a finished run.
    pub(crate) fn scored(&self, label: &str) -> Result<&ModelRow<'a>, Error> {
        let (experiment, label) = (self.manifest.experiment.clone(), label.to_owned());
        match self.model(&label) {
            Some(model) if !model.runs.is_empty() && !self.datasets.is_empty() => Ok(model),
            Some(_) => Err(Error::NoRuns { experiment, label }),
            None => Err(self.unknown_row(&label)),
        }
    }

    pub(crate) fn unknown_row(&self, label: &str) -> Error {
        let labels = || self.models.iter().map(|model| model.row.label.as_str());
        let hint = dsgseg_corpus::text::did_you_mean(label, labels())
            .unwrap_or_else(|| format!("its rows are {}", listed(labels())));
        Error::UnknownRow {
            experiment: self.manifest.experiment.clone(),
            label: label.into(),
            hint,
        }
    }

    /// The models with at least one finished run.
    pub(crate) fn finished(&self) -> impl Iterator<Item = &ModelRow<'a>> {
        self.models.iter().filter(|model| !model.runs.is_empty())
    }
}

fn example_text<'a>(output: &'a Output, id: &crate::records::Id) -> Option<&'a [String]> {
    let test_set = &output.test_sets[id];
    Some(output.texts.get(id)?.documents.get(&test_set.documents[test_set.example()?])?)
}

/// A column's name in the tables: its corpus, without the split.
pub(crate) fn heading(column: &Column) -> &str {
    Column::heading_of(&column.corpus)
}

impl Dataset<'_> {
    pub(crate) fn heading(&self) -> &str {
        heading(self.column)
    }

    /// What a run predicted for its documents.
    pub(crate) fn evaluation<'r>(&self, run: &'r Run) -> &'r Evaluation {
        &run.evaluations[self.place]
    }

    pub(crate) fn is_choi(&self) -> bool {
        self.heading().eq_ignore_ascii_case("choi")
    }

    pub(crate) fn true_cut_rate(&self) -> f64 {
        let counts = count(self.test_set, &self.test_set.references);
        counts.into_iter().sum::<Counts>().true_cut_rate()
    }
}

impl<'a> ModelRow<'a> {
    pub(crate) fn of(row: Cow<'a, Row>, output: &'a Output, datasets: &[Dataset]) -> Self {
        let (mut runs, mut failures) = (Vec::new(), Vec::new());
        for planned in row.runs.chunk_by(|a, b| a.seed == b.seed) {
            let mut parts = Vec::new();
            for PlannedRun { seed, fold, id } in planned {
                match &output.runs[id] {
                    Outcome::Finished(record) => parts.push(Part { record, fold: *fold }),
                    Outcome::Failed(message) => {
                        failures.push((run_name(&row.label, *seed, *fold), message.as_str()));
                    }
                    Outcome::NotRun => {}
                }
            }
            // A seed is scored only once all its folds have finished, so that every document is
            // tested.
            if parts.len() == planned.len() {
                let columns = datasets.iter().map(|set| (set.column, set.test_set));
                runs.push(Run::of(planned[0].seed, parts, columns));
            }
        }
        Self { row, runs, failures, is_chosen: true, is_choice: false }
    }

    /// The finished seeds that can be scored by this metric on every test set.
    pub(crate) fn runs_with(&self, metric: Metric) -> Vec<&Run<'a>> {
        let has_metric =
            |run: &&Run| metric != Metric::AveragePrecision || run.ap.iter().all(Option::is_some);
        self.runs.iter().filter(has_metric).collect()
    }

    /// How many seeds the experiment asks for.
    pub(crate) fn planned_seeds(&self) -> usize {
        self.row.runs.chunk_by(|a, b| a.seed == b.seed).count()
    }

    /// The record of each finished seed and fold.
    pub(crate) fn records(&self) -> impl Iterator<Item = &'a Record> {
        self.runs.iter().flat_map(|run| &run.parts).map(|part| part.record)
    }

    /// The label, with a mark if the model hardly cuts or cuts almost every gap.
    pub(crate) fn marked_label(&self) -> String {
        match (&self.row.label, self.hardly_cuts(), self.cuts_almost_every_gap()) {
            (label, true, _) => format!("{label} †"),
            (label, _, true) => format!("{label} §"),
            (label, ..) => label.clone(),
        }
    }

    pub(crate) fn hardly_cuts(&self) -> bool {
        self.on_every_test_set(|counts| counts.cut_rate() <= HARDLY_CUTS * counts.true_cut_rate())
    }

    pub(crate) fn cuts_almost_every_gap(&self) -> bool {
        self.on_every_test_set(|counts| counts.cut_rate() >= ALMOST_EVERY_GAP)
    }

    fn on_every_test_set(&self, holds: impl Fn(Counts) -> bool) -> bool {
        let datasets = self.runs.first().map_or(0, |run| run.counts.len());
        let counts =
            |dataset: usize| self.runs.iter().flat_map(|run| &run.counts[dataset]).copied().sum();
        datasets > 0 && (0..datasets).map(counts).all(holds)
    }

    /// Each finished run that was trained, with its history.
    pub(crate) fn trainings(&self) -> impl Iterator<Item = (&Part<'a>, &'a Training)> {
        let parts = self.runs.iter().filter(|_| !self.is_choice).flat_map(|run| &run.parts);
        parts.filter_map(|part| Some((part, part.record.training.as_ref()?)))
    }

    /// The Seeds cell: how many seeds have finished, or why none has. A double dagger points to the
    /// notes on failed runs.
    pub(crate) fn seeds(&self) -> String {
        let planned = self.planned_seeds();
        match (self.runs.len(), self.failures.len()) {
            (0, 0) => NOT_RUN.to_owned(),
            (0, _) => FAILED.to_owned(),
            (finished, 0) if finished == planned => finished.to_string(),
            (finished, 0) => format!("{finished} of {planned}"),
            (finished, _) => format!("{finished} of {planned} ‡"),
        }
    }

    /// Whether the result is the same for every seed, so that one run is all there is to know.
    pub(crate) fn is_seedless(&self) -> bool {
        match self.row.external {
            Some(_) => self.row.deterministic,
            None => matches!(&self.row.runs[..], [only] if only.seed.is_none()),
        }
    }

    /// The preset's name, if the row is that preset and not a variant of it.
    pub(crate) fn preset(&self) -> Option<&str> {
        (self.row.label == self.row.model).then_some(&self.row.model)
    }
}

fn run_name(label: &str, seed: Option<u64>, fold: Option<usize>) -> String {
    crate::names::title(label, seed, fold).replace(", ", " ")
}
