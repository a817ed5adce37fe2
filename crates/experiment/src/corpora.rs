//! Chooses an experiment's training corpus and test sets from what can be had here.

mod choice;
mod slice;

use std::collections::BTreeMap;

use dsgseg_corpus::Stats;
use dsgseg_datasets::{Availability, Library};
use dsgseg_records::{Column, ColumnData, DataSource, Store, TestSet, TrainingSplit};

use self::choice::{Choice, is_at_hand, look_up};
use self::slice::Part;
use crate::config::{DataSettings, Named};
use crate::{Downloads, Error, Result, portable};

pub(crate) use self::slice::Slice;

const NOT_DOWNLOADED: &str = "not downloaded yet";

/// What the plan keeps of the data. The documents themselves are read again by each run.
pub(crate) struct Corpora {
    /// The training corpus, by the name that records give it.
    pub(crate) name: String,
    /// Preferred training corpora that could not be had.
    pub(crate) passed_over: Vec<String>,
    /// The training and dev sets; `None` while their download is only listed.
    pub(crate) training: Option<[TrainingPart; 2]>,
    pub(crate) tests: Vec<Test>,
    /// Downloads that were listed and not made.
    pub(crate) downloads: Vec<String>,
}

pub(crate) struct TrainingPart {
    pub(crate) slice: Slice,
    pub(crate) summary: TrainingSplit,
}

pub(crate) struct Test {
    pub(crate) slice: Option<Slice>,
    pub(crate) column: Column,
}

/// Finds the data in steps, so that the caller can stop before the training corpus is downloaded.
pub(crate) struct Finder<'a> {
    settings: &'a DataSettings,
    library: &'a Library,
    store: &'a Store,
    downloads: Downloads,
    choice: Choice<'a>,
    /// The test sets besides the training corpus's own.
    other_tests: Vec<Test>,
    listed: Vec<String>,
}

impl TrainingPart {
    pub(crate) fn source(&self) -> DataSource {
        DataSource {
            name: self.summary.corpus.clone(),
            fingerprint: self.slice.fingerprint.clone(),
        }
    }
}

impl<'a> Finder<'a> {
    /// Checks every name, and chooses the training corpus. Downloads nothing.
    pub(crate) fn new(
        settings: &'a DataSettings,
        library: &'a Library,
        store: &'a Store,
        downloads: Downloads,
    ) -> Result<Self> {
        for test in &settings.tests {
            look_up(library, test, "")?;
        }
        let choice = Choice::among(&settings.corpus, library, downloads)?;
        let (other_tests, listed) = Default::default();
        let finder = Self { settings, library, store, downloads, choice, other_tests, listed };
        let others = finder.other_test_names().map(|test| (test, ""));
        refuse_equal_headings([(finder.choice.corpus, "/test")].into_iter().chain(others))?;
        Ok(finder)
    }

    /// Reads the test sets besides the training corpus's own, fetching them if need be.
    pub(crate) fn read_other_tests(&mut self) -> Result<()> {
        let tests = self.other_test_names().map(|test| self.test(test, ""));
        self.other_tests = tests.collect::<Result<_>>()?;
        Ok(())
    }

    /// Whether the experiment asks for the corpus of this column, and it cannot be had here.
    pub(crate) fn lacks(&self, column: &Column) -> bool {
        let is_lost = |test: &Test| {
            test.column.corpus == column.corpus
                && matches!(&test.column.data, ColumnData::Unavailable { reason } if reason != NOT_DOWNLOADED)
        };
        let is_its_test = |corpus: &&Named| column_name(corpus, "/test") == column.corpus;
        self.other_tests.iter().any(is_lost) || self.choice.absent.iter().any(is_its_test)
    }

    /// Reads the training corpus, fetching it if need be.
    pub(crate) fn read_training_corpus(mut self) -> Result<Corpora> {
        let corpus = self.choice.corpus;
        let training = self.training(corpus)?;
        let mut tests = vec![self.test(corpus, "/test")?];
        tests.append(&mut self.other_tests);
        let passed_over = self.choice.passed_over.iter().map(|each| portable(&each.name)).collect();
        Ok(Corpora {
            name: portable(&corpus.name),
            passed_over,
            training,
            tests,
            downloads: self.listed,
        })
    }

    fn other_test_names(&self) -> impl Iterator<Item = &'a Named> + use<'a> {
        let own = format!("{}/test", self.choice.corpus.name);
        self.settings.tests.iter().filter(move |test| test.name != own)
    }

    fn training(&mut self, corpus: &Named) -> Result<Option<[TrainingPart; 2]>> {
        let found = look_up(self.library, corpus, "/train")?;
        if self.only_lists(&corpus.name, &found) {
            return Ok(None);
        }
        if let Availability::Download { size, .. } = found {
            tracing::warn!(
                "the training corpus {} needs a download of {size}, once. To skip it, press Ctrl-C \
                 and pass `--mirror DIR`, or `--set data.corpus=sample` to try only the pipeline. \
                 A download that is stopped continues where it left off.",
                corpus.name
            );
        }
        let split = |part: &str, limit| -> Result<TrainingPart> {
            let path = format!("{}/{part}", corpus.name);
            let (slice, (documents, _)) = Slice::take(self.library, &path, Part::First(limit))?;
            let corpus = format!("{}/{part}", portable(&corpus.name));
            Ok(TrainingPart {
                slice,
                summary: TrainingSplit { corpus, stats: Stats::of(&documents) },
            })
        };
        let train = split("train", self.settings.train_documents)?;
        Ok(Some([train, split("dev", self.settings.dev_documents)?]))
    }

    fn test(&mut self, corpus: &Named, part: &str) -> Result<Test> {
        let name = column_name(corpus, part);
        let unavailable = |reason: &str| {
            let data = ColumnData::Unavailable { reason: reason.to_owned() };
            Ok(Test { slice: None, column: Column { corpus: name.clone(), data } })
        };
        let found = look_up(self.library, corpus, part)?;
        if let Availability::Missing { reason } = &found {
            return unavailable(reason);
        }
        if self.only_lists(&corpus.name, &found) {
            return unavailable(NOT_DOWNLOADED);
        }
        let sample = Part::Sample {
            documents: self.settings.test_documents,
            sentences: self.settings.test_sentences,
        };
        let taken = Slice::take(self.library, &format!("{}{part}", corpus.name), sample);
        let (slice, (documents, sampled_from)) = match taken {
            Err(error) if !is_at_hand(&found) => {
                tracing::warn!("{name} is left out: {error}");
                return unavailable("not in the mirror, and it could not be downloaded");
            }
            taken => taken?,
        };
        let TestSet { id: test_set, .. } = match self.downloads {
            Downloads::Allowed => self.store.add_test_set(&documents)?,
            Downloads::Listed => TestSet::of(&documents),
        };
        let data = ColumnData::Present { test_set, sampled_from };
        Ok(Test { slice: Some(slice), column: Column { corpus: name, data } })
    }

    /// Notes a download in place of making it, if that is all that this plan may do.
    fn only_lists(&mut self, name: &str, found: &Availability) -> bool {
        let (Downloads::Listed, Availability::Download { addresses, size }) =
            (self.downloads, found)
        else {
            return false;
        };
        let urls = Vec::from_iter(addresses.iter().map(|address| address.url.as_str()));
        let line = format!("{name} ({size}) from {}", urls.join(" or "));
        if !self.listed.contains(&line) {
            self.listed.push(line);
        }
        true
    }
}

fn column_name(corpus: &Named, part: &str) -> String {
    format!("{}{part}", portable(&corpus.name))
}

fn refuse_equal_headings<'a>(tests: impl Iterator<Item = (&'a Named, &'a str)>) -> Result<()> {
    let mut seen = BTreeMap::new();
    for (test, part) in tests {
        let heading = Column::heading_of(&column_name(test, part)).to_owned();
        let name = format!("{}{part}", test.name);
        if let Some(earlier) = seen.insert(heading.clone(), name.clone()) {
            let cause = format!(
                "the test sets {earlier} and {name} would both be headed `{heading}`; rename one"
            );
            return Err(Error::config(&test.origin, cause));
        }
    }
    Ok(())
}
