//! Chooses an experiment's training corpora and test sets from those available on this machine.

mod choice;
mod place;
mod slice;
mod training;
mod warnings;

use dsgseg_corpus::Corpus;
use dsgseg_corpus::datasets::{Availability, Library};

use self::choice::{Choice, blame, is_at_hand, terms_of};
use self::place::Place;
use self::slice::Part;
pub(crate) use self::slice::Slice;
pub(crate) use self::training::TrainingData;
use self::warnings::Warnings;
use crate::config::{DataSettings, Row};
use crate::names::Named;
use crate::names::portable_sum;
use crate::records::{Column, ColumnData, Id, Store, TestSet};
use crate::{Downloads, Error, Experiment, Result};

const NOT_DOWNLOADED: &str = "not downloaded yet";

/// What the plan keeps of the data. The documents themselves are read again by each run.
pub(crate) struct Corpora {
    /// The experiment's training corpus, by the name that records give it.
    pub(crate) name: String,
    /// Training corpora that the experiment prefers, but that were not available or not downloaded.
    pub(crate) passed_over: Vec<String>,
    /// The experiment's training corpus, then any that rows name for themselves, each as the
    /// experiment spells it. Each has one `TrainingData` for each fold, or one if there are no
    /// folds, or none if a dry run did not download it.
    pub(crate) training: Vec<(String, Vec<TrainingData>)>,
    pub(crate) tests: Vec<Test>,
    /// The downloads that a dry run listed instead of making.
    pub(crate) downloads: Vec<String>,
    /// What a reader of the scores must be told about the data.
    pub(crate) warnings: Vec<String>,
}

pub(crate) struct Test {
    pub(crate) slice: Option<Slice>,
    /// For a cross-validated corpus, the part of `slice` that each fold tests on.
    pub(crate) folds: Vec<Slice>,
    pub(crate) column: Column,
}

/// Finds the data in steps, so that the caller can stop before a training corpus is downloaded.
pub(crate) struct Finder<'a> {
    settings: &'a DataSettings,
    rows: &'a [Row],
    library: &'a Library,
    store: &'a Store,
    downloads: Downloads,
    choice: Choice<'a>,
    /// The training corpora, each of which may be a sum such as `a+b`: the chosen one first, then
    /// any that rows name for themselves.
    sums: Vec<&'a Named>,
    /// The test splits of the training corpora, and then the test sets in `data.tests`.
    places: [Vec<Place>; 2],
    other_tests: Vec<Test>,
    listed: Vec<String>,
    warnings: Warnings,
}

impl Corpora {
    /// What a row trains on in `fold`, or in the first fold if that is `None`. Returns `None` if
    /// the row needs no training or its corpus is not downloaded.
    pub(crate) fn training_of(&self, row: &Row, fold: Option<usize>) -> Option<&TrainingData> {
        let is_its = |(name, _): &&(String, _)| row.corpus_name().is_none_or(|own| own == name);
        let (_, folds) = self.training.iter().find(is_its)?;
        folds.get(fold.unwrap_or(0)).filter(|_| row.settings.is_trained())
    }
}

impl Test {
    /// What a run of this fold is scored on, unless the corpus is unavailable.
    pub(crate) fn for_fold(&self, fold: Option<usize>) -> Option<(&Id, &Slice)> {
        let slice = fold.and_then(|fold| self.folds.get(fold)).or(self.slice.as_ref())?;
        Some((self.column.test_set_for(fold)?, slice))
    }
}

impl<'a> Finder<'a> {
    /// Checks every name, and chooses the training corpus. Downloads nothing.
    pub(crate) fn new(
        experiment: &'a Experiment,
        library: &'a Library,
        store: &'a Store,
        downloads: Downloads,
    ) -> Result<Self> {
        let settings = &experiment.data;
        for test in &settings.tests {
            library.availability(&test.name).map_err(|error| blame(&test.origin, error))?;
        }
        let choice = Choice::among(&settings.corpus, library, downloads)?;
        let mut sums = vec![choice.corpus];
        for own in experiment.rows.iter().filter_map(|row| row.corpus.as_ref()) {
            if sums.iter().all(|sum| sum.name != own.name) {
                sums.push(Choice::among(std::slice::from_ref(own), library, downloads)?.corpus);
            }
        }
        let mut places = Vec::new();
        for sum in &sums {
            for term in terms_of(library, sum, settings)? {
                add_column(&mut places, term.tested, &sum.origin)?;
            }
        }
        let own = places.len();
        for test in &settings.tests {
            add_column(&mut places, Place::whole(&test.name), &test.origin)?;
        }
        let (others, (other_tests, listed, warnings)) = (places.split_off(own), Default::default());
        let places = [places, others];
        Ok(Self {
            settings,
            rows: &experiment.rows,
            library,
            store,
            downloads,
            choice,
            sums,
            places,
            other_tests,
            listed,
            warnings,
        })
    }

    /// Reads the test sets in `data.tests`, fetching them if need be.
    pub(crate) fn read_other_tests(&mut self) -> Result<()> {
        let tests = self.places[1].clone().into_iter().map(|place| self.test(&place));
        self.other_tests = tests.collect::<Result<_>>()?;
        Ok(())
    }

    /// Whether the experiment asks for this column's corpus, but the corpus is unavailable.
    pub(crate) fn lacks(&self, column: &Column) -> bool {
        let is_lost = |test: &Test| {
            test.column.corpus == column.corpus
                && matches!(&test.column.data, ColumnData::Unavailable { reason } if reason != NOT_DOWNLOADED)
        };
        let mut absent = self
            .choice
            .absent
            .iter()
            .flat_map(|sum| terms_of(self.library, sum, self.settings))
            .flatten();
        self.other_tests.iter().any(is_lost) || absent.any(|term| term.tested.name == column.corpus)
    }

    /// Reads the training corpora, fetching them if need be.
    pub(crate) fn read_training_corpora(mut self) -> Result<Corpora> {
        let read = self.sums.clone().into_iter().map(|sum| Ok((sum, self.training(sum)?)));
        let read = read.collect::<Result<Vec<_>>>()?;
        let own_tests = self.places[0].clone().into_iter().map(|place| self.test(&place));
        let mut tests = own_tests.collect::<Result<Vec<_>>>()?;
        tests.append(&mut self.other_tests);

        let mut training = Vec::new();
        for (sum, folds) in read {
            let mut of_sum = Vec::new();
            for (fold, (data, [train, dev])) in folds.into_iter().enumerate() {
                self.warnings.check_overlap(&data, [&train, &dev], fold);
                of_sum.push(data);
            }
            training.push((sum.name.clone(), of_sum));
        }
        self.warnings.check_saved_models(self.rows.iter().flat_map(Row::files));
        Ok(Corpora {
            name: portable_sum(&self.choice.corpus.name),
            passed_over: self.choice.passed_over.iter().map(|it| portable_sum(&it.name)).collect(),
            training,
            tests,
            downloads: self.listed,
            warnings: self.warnings.notes,
        })
    }

    /// The training data of each fold (one without cross-validation), with its training and dev
    /// documents. Empty if a dry run only lists the corpus's download.
    fn training(&mut self, sum: &Named) -> Result<Vec<(TrainingData, [Corpus; 2])>> {
        let terms = terms_of(self.library, sum, self.settings)?;
        let mut is_listed = false;
        for term in &terms {
            let [train, dev, test] = &term.splits[0];
            let found = self.library.availability(&train.corpus)?;
            is_listed |= self.only_lists(train, &found);
            if is_listed {
                continue;
            }
            if let Availability::Download { size, .. } = found {
                tracing::warn!(
                    "the training corpus {} needs a download of {size}, once. To skip it, press Ctrl-C \
                     and pass `--mirror DIR`, or `--set data.corpus=sample` to try only the pipeline. \
                     A download that is stopped continues where it left off.",
                    sum.name
                );
            }
            for Place { name, .. } in [dev, test].into_iter().filter(|place| place.is_held_out()) {
                self.warnings
                    .add(format!("{name} is a seeded tenth of a corpus that has no such split."));
            }
        }
        let folds = if is_listed { 0 } else { self.settings.folds.unwrap_or(1) };
        (0..folds)
            .map(|fold| TrainingData::read(&terms, fold, self.library, self.settings))
            .collect()
    }

    fn test(&mut self, place: &Place) -> Result<Test> {
        let name = place.name.clone();
        let unavailable = |reason: &str| {
            let data = ColumnData::Unavailable { reason: reason.to_owned() };
            let column = Column { corpus: name.clone(), data, folds: Vec::new() };
            Ok(Test { slice: None, folds: Vec::new(), column })
        };
        let found = self.library.availability(&place.corpus)?;
        if let Availability::Missing { reason } = &found {
            return unavailable(reason);
        }
        if self.only_lists(place, &found) {
            return unavailable(NOT_DOWNLOADED);
        }
        let fold_places = place.folds();
        // Cross-validation tests every document, so it takes no sample.
        let part = match fold_places.is_empty() {
            true => Part::Sample {
                documents: self.settings.test_documents,
                sentences: self.settings.test_sentences,
            },
            false => Part::First(None),
        };
        let (slice, (corpus, sampled_from)) = match Slice::take(self.library, place, part) {
            Err(error) if !is_at_hand(&found) => {
                tracing::warn!("{name} is left out: {error}");
                return unavailable("not in the mirror, and it could not be downloaded");
            }
            taken => taken?,
        };
        let data = ColumnData::Present { test_set: self.add_test_set(&corpus)?, sampled_from };
        let column = Column { corpus: name.clone(), data, folds: Vec::new() };
        let mut test = Test { slice: Some(slice), folds: Vec::new(), column };
        let mut fold_corpora = Vec::new();
        for [.., tested] in fold_places {
            let (slice, (corpus, _)) = Slice::take(self.library, &tested, part)?;
            test.column.folds.push(self.add_test_set(&corpus)?);
            test.folds.push(slice);
            fold_corpora.push((tested.name, corpus));
        }
        self.warnings.add_test_set((name, corpus), fold_corpora);
        Ok(test)
    }

    fn add_test_set(&self, corpus: &Corpus) -> Result<Id> {
        Ok(match self.downloads {
            Downloads::Allowed => self.store.add_test_set(&corpus.load()?)?.id,
            Downloads::Listed => TestSet::of(&corpus.load()?).id,
        })
    }

    /// In a dry run, lists the download that `place` needs and returns true. Otherwise returns
    /// false.
    fn only_lists(&mut self, place: &Place, found: &Availability) -> bool {
        let (Downloads::Listed, Availability::Download { addresses, size }) =
            (self.downloads, found)
        else {
            return false;
        };
        let name = place.corpus.split('/').next().unwrap_or_default();
        let urls = Vec::from_iter(addresses.iter().map(|address| address.url.as_str()));
        let line = format!("{name} ({size}) from {}", urls.join(" or "));
        if !self.listed.contains(&line) {
            self.listed.push(line);
        }
        true
    }
}

/// Adds a test set, unless it is there already. Refuses a second one with the same heading.
fn add_column(places: &mut Vec<Place>, place: Place, origin: &str) -> Result<()> {
    let heading = Column::heading_of(&place.name);
    match places.iter().find(|earlier| Column::heading_of(&earlier.name) == heading) {
        Some(earlier) if *earlier == place => {}
        Some(earlier) => {
            let (earlier, name) = (&earlier.corpus, &place.corpus);
            let cause = format!(
                "the test sets {earlier} and {name} would both be headed `{heading}`; rename one"
            );
            return Err(Error::config(origin, cause));
        }
        None => places.push(place),
    }
    Ok(())
}
