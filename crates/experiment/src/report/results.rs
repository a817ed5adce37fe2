//! An output folder's records, scored once for every table and figure.

use std::collections::BTreeMap;

use dsgseg_corpus::Segmentation;
use dsgseg_metrics::Counts;
use dsgseg_train::Training;

use crate::records::{Column, Evaluation, Manifest, Outcome, Output, Record, Row, TestSet};
use crate::report::Error;
use crate::report::table::{FAILED, NOT_RUN, listed};

/// A model hardly cuts if its cut rate stays below this share of the true one on every test set.
const HARDLY_CUTS: f64 = 0.1;
/// It cuts almost every gap if it cuts this percentage of them on every test set.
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

/// A test corpus that was at hand.
pub(crate) struct Dataset<'a> {
    pub(crate) column: &'a Column,
    pub(crate) test_set: &'a TestSet,
    /// The sentences of the test set's example, if the folder holds them.
    pub(crate) example_text: Option<&'a [String]>,
    /// The same for all its documents, by name.
    pub(crate) text: Option<&'a BTreeMap<String, Vec<String>>>,
}

/// A row of the manifest and what became of its runs.
pub(crate) struct ModelRow<'a> {
    pub(crate) row: &'a Row,
    /// The finished runs.
    pub(crate) runs: Vec<Run<'a>>,
    /// Each failed run's seed and message.
    pub(crate) failures: Vec<(Option<u64>, &'a str)>,
}

/// A finished run.
pub(crate) struct Run<'a> {
    pub(crate) record: &'a Record,
    /// As `[dataset][document]`.
    pub(crate) counts: Vec<Vec<Counts>>,
}

impl<'a> Results<'a> {
    pub(crate) fn of(output: &'a Output) -> Self {
        let manifest = &output.manifest;
        let datasets: Vec<_> = (manifest.columns.iter())
            .filter_map(|column| {
                let id = column.test_set()?;
                Some(Dataset {
                    column,
                    test_set: &output.test_sets[id],
                    example_text: output.example_texts.get(id).map(Vec::as_slice),
                    text: output.texts.get(id),
                })
            })
            .collect();
        let models =
            (manifest.rows.iter()).map(|row| ModelRow::of(row, output, &datasets)).collect();
        Self { manifest, datasets, models }
    }

    pub(crate) fn model(&self, label: &str) -> Option<&ModelRow<'a>> {
        self.models.iter().find(|model| model.row.label == label)
    }

    /// Whether the models learnt from the bundled sample, which is too small to rank them.
    pub(crate) fn is_pipeline_check(&self) -> bool {
        self.manifest.training.iter().any(|split| split.corpus == SAMPLE)
    }

    /// The row of this label, if it has a finished run.
    pub(crate) fn scored(&self, label: &str) -> Result<&ModelRow<'a>, Error> {
        let (experiment, label) = (self.manifest.experiment.clone(), label.to_owned());
        match self.model(&label) {
            Some(model) if !model.runs.is_empty() && !self.datasets.is_empty() => Ok(model),
            Some(_) => Err(Error::NoRuns { experiment, label }),
            None => {
                let labels = || self.models.iter().map(|model| model.row.label.as_str());
                let hint = dsgseg_corpus::text::did_you_mean(&label, labels())
                    .unwrap_or_else(|| format!("its rows are {}", listed(labels())));
                Err(Error::UnknownRow { experiment, label, hint })
            }
        }
    }

    /// The models with at least one finished run.
    pub(crate) fn finished(&self) -> impl Iterator<Item = &ModelRow<'a>> {
        self.models.iter().filter(|model| !model.runs.is_empty())
    }
}

/// A column's name in the tables: its corpus, without the split.
pub(crate) fn heading(column: &Column) -> &str {
    Column::heading_of(&column.corpus)
}

impl Dataset<'_> {
    pub(crate) fn heading(&self) -> &str {
        heading(self.column)
    }

    pub(crate) fn is_choi(&self) -> bool {
        self.heading().eq_ignore_ascii_case("choi")
    }

    pub(crate) fn true_cut_rate(&self) -> f64 {
        let counts = self.count(&self.test_set.references);
        counts.into_iter().sum::<Counts>().true_cut_rate()
    }

    fn count(&self, predicted: &[Segmentation]) -> Vec<Counts> {
        (self.test_set.references.iter().zip(predicted))
            .map(|(reference, predicted)| Counts::of(reference, predicted))
            .collect::<Result<_, _>>()
            .expect("an Output's predictions fit their test sets")
    }
}

impl<'a> ModelRow<'a> {
    fn of(row: &'a Row, output: &'a Output, datasets: &[Dataset]) -> Self {
        let (mut runs, mut failures) = (Vec::new(), Vec::new());
        for planned in &row.runs {
            match &output.runs[&planned.id] {
                Outcome::Finished(record) => {
                    let counts = (datasets.iter())
                        .map(|set| set.count(&record.evaluations[&set.test_set.id].predicted))
                        .collect();
                    runs.push(Run { record, counts });
                }
                Outcome::Failed(message) => failures.push((planned.seed, message.as_str())),
                Outcome::NotRun => {}
            }
        }
        Self { row, runs, failures }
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
    pub(crate) fn trainings(&self) -> impl Iterator<Item = (&Run<'a>, &'a Training)> {
        (self.runs.iter()).filter_map(|run| Some((run, run.record.training.as_ref()?)))
    }

    /// How many seeds stand behind the row's figures, or why none do. A double dagger points to
    /// the notes on failed runs.
    pub(crate) fn seeds(&self) -> String {
        let planned = self.row.runs.len();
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
        matches!(&self.row.runs[..], [only] if only.seed.is_none())
    }

    /// The preset's name, if the row is that preset and not a variant of it.
    pub(crate) fn preset(&self) -> Option<&str> {
        (self.row.label == self.row.model).then_some(&self.row.model)
    }
}

impl Run<'_> {
    pub(crate) fn evaluation(&self, dataset: &Dataset) -> &Evaluation {
        &self.record.evaluations[&dataset.test_set.id]
    }

    /// The seed as text, empty for a model that has none.
    pub(crate) fn seed(&self) -> String {
        (self.record.key.seed).map_or_else(String::new, |seed| seed.to_string())
    }
}
