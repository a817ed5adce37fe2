//! An output folder's records, scored once for every table and figure.

use std::borrow::Cow;

use dsgseg_metrics::{Counts, Metric};
use dsgseg_train::{Epoch, Training};

use crate::records::{Column, Evaluation, Manifest, Outcome, Output, Record, Row, TestSet, Text};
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
    /// The experiment that Table 5 takes its times from, if not this one.
    pub(crate) timing: Option<&'a Output>,
}

/// A test corpus that was available.
pub(crate) struct Dataset<'a> {
    /// Its place in [`Results::datasets`].
    pub(crate) place: usize,
    pub(crate) column: &'a Column,
    pub(crate) test_set: &'a TestSet,
    /// Its sentences and headings, if the folder holds them.
    pub(crate) text: Option<&'a Text>,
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
        let mut datasets = Vec::new();
        for column in &manifest.columns {
            let Some(id) = column.test_set() else { continue };
            let (test_set, text) = (&output.test_sets[id], output.texts.get(id));
            datasets.push(Dataset { place: datasets.len(), column, test_set, text });
        }
        let rows = manifest.rows.iter();
        let models = rows.map(|row| ModelRow::of(Cow::Borrowed(row), output, &datasets)).collect();
        Self { manifest, datasets, models, timing: None }
    }

    pub(crate) fn all(&self) -> Vec<&ModelRow<'a>> {
        self.models.iter().collect()
    }

    /// The models with at least one finished run.
    pub(crate) fn finished(&self) -> Vec<&ModelRow<'a>> {
        self.models.iter().filter(|model| !model.runs.is_empty()).collect()
    }

    /// The row of this label, if it has a finished run.
    pub(crate) fn scored(&self, label: &str) -> Result<&ModelRow<'a>, Error> {
        match self.models.iter().find(|model| model.row.label == label) {
            Some(model) if !model.runs.is_empty() && !self.datasets.is_empty() => Ok(model),
            Some(_) => Err(self.lacks(format!("finished run of `{label}` with a test set"))),
            None => Err(self.unknown_row(label)),
        }
    }

    /// Keeps the named rows, in that order, or all if none is named. A model's name selects all the
    /// rows of its grid, unless a row has exactly that name.
    pub(crate) fn keep_rows(&mut self, names: &[String]) -> Result<(), Error> {
        let all = labels(&self.all());
        let mut kept: Vec<String> = Vec::new();
        for name in names {
            let in_grid = all.iter().filter(|label| label.split(' ').next() == Some(name));
            let in_grid: Vec<String> = in_grid.map(|&label| label.to_owned()).collect();
            if all.contains(&name.as_str()) {
                kept.push(name.clone());
            } else if in_grid.is_empty() {
                return Err(self.unknown_row(name));
            } else {
                kept.extend(in_grid);
            }
        }
        self.models.retain(|model| names.is_empty() || kept.contains(&model.row.label));
        self.models.sort_by_key(|model| kept.iter().position(|label| *label == model.row.label));
        Ok(())
    }

    fn unknown_row(&self, label: &str) -> Error {
        let labels = labels(&self.all());
        let hint = dsgseg_corpus::text::did_you_mean(label, labels.iter().copied())
            .unwrap_or_else(|| format!("its rows are {}", listed(labels)));
        self.lacks(format!("row `{label}`; {hint}"))
    }

    /// The error that the experiment "has no `what`".
    pub(crate) fn lacks(&self, what: String) -> Error {
        Error::NotFound { experiment: self.manifest.experiment.clone(), what }
    }
}

/// Whether the models learnt from the bundled sample, which is too small to rank them.
pub fn is_pipeline_check(manifest: &Manifest) -> bool {
    manifest.training.iter().any(|split| split.corpus.split(' ').next() == Some(SAMPLE))
}

pub(crate) fn labels<'m>(models: &[&'m ModelRow]) -> Vec<&'m str> {
    models.iter().map(|model| model.row.label.as_str()).collect()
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
            for run in planned {
                match &output.runs[&run.id] {
                    Outcome::Finished(record) => {
                        parts.push(Part { id: run.id.clone(), record, fold: run.fold })
                    }
                    Outcome::Failed(message) => {
                        let name = crate::names::title(&row.label, run.seed, run.fold);
                        failures.push((name.replace(", ", " "), message.as_str()));
                    }
                    Outcome::NotRun => {}
                }
            }
            // A seed counts only once all its folds have finished, so that every document is tested.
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

    /// The record of each finished seed and fold.
    pub(crate) fn records(&self) -> impl Iterator<Item = &'a Record> {
        self.runs.iter().flat_map(|run| &run.parts).map(|part| part.record)
    }

    /// The label, with a mark if the model hardly cuts or cuts almost every gap.
    pub(crate) fn marked_label(&self) -> String {
        let mut label = self.row.label.clone();
        if self.hardly_cuts() {
            label += " †";
        } else if self.cuts_almost_every_gap() {
            label += " §";
        }
        label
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

    pub(crate) fn epochs(&self) -> impl Iterator<Item = &'a Epoch> {
        self.trainings().flat_map(|(_, training)| &training.epochs)
    }

    /// The Seeds cell: how many of the planned seeds are `counted` in the row's figures, or why none
    /// has finished. A double dagger points to the notes on failed runs.
    pub(crate) fn seeds(&self, counted: usize) -> String {
        let planned = self.row.runs.chunk_by(|a, b| a.seed == b.seed).count();
        match (self.runs.len(), self.failures.len()) {
            (0, 0) => NOT_RUN.to_owned(),
            (0, _) => FAILED.to_owned(),
            (_, 0) if counted == planned => counted.to_string(),
            (_, 0) => format!("{counted} of {planned}"),
            _ => format!("{counted} of {planned} ‡"),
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
