//! Chooses an experiment's training corpus and test sets from what can be had here.

mod slice;

use std::collections::BTreeMap;

use dsgseg_corpus::Stats;
use dsgseg_datasets::{Availability, Library};
use dsgseg_records::{Column, ColumnData, Source, Store, TestSet, TrainingSplit};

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
    pub(crate) training: Option<[Split; 2]>,
    pub(crate) tests: Vec<Test>,
    /// Downloads that were listed and not made.
    pub(crate) downloads: Vec<String>,
}

pub(crate) struct Split {
    pub(crate) slice: Slice,
    pub(crate) summary: TrainingSplit,
}

pub(crate) struct Test {
    pub(crate) slice: Option<Slice>,
    pub(crate) column: Column,
}

struct Finder<'a> {
    settings: &'a DataSettings,
    library: &'a Library,
    store: &'a Store,
    downloads: Downloads,
    listed: Vec<String>,
}

impl Corpora {
    pub(crate) fn find(
        settings: &DataSettings,
        library: &Library,
        store: &Store,
        downloads: Downloads,
    ) -> Result<Self> {
        let mut finder = Finder { settings, library, store, downloads, listed: Vec::new() };
        // Every name is checked before anything is read or fetched.
        let candidates = settings.corpus.iter().map(|corpus| finder.look_up(corpus, "/train"));
        let candidates = candidates.collect::<Result<Vec<_>>>()?;
        for test in &settings.tests {
            finder.look_up(test, "")?;
        }

        // A training corpus can run to gigabytes, so only the last resort is ever downloaded.
        let position = candidates.iter().position(is_at_hand).unwrap_or(candidates.len() - 1);
        let corpus = &settings.corpus[position];
        let own_test = format!("{}/test", corpus.name);
        let others = settings.tests.iter().filter(|test| test.name != own_test);
        let tests =
            Vec::from_iter([(corpus, "/test")].into_iter().chain(others.map(|test| (test, ""))));
        refuse_equal_headings(&tests)?;

        let training = finder.training(corpus, &candidates[position])?;
        let tests =
            tests.iter().map(|(test, part)| finder.test(test, part)).collect::<Result<_>>()?;
        Ok(Self {
            name: portable(&corpus.name),
            passed_over: settings.corpus[..position]
                .iter()
                .map(|each| portable(&each.name))
                .collect(),
            training,
            tests,
            downloads: finder.listed,
        })
    }

    /// Whether the experiment asks for the corpus of this column, and it cannot be had here.
    pub(crate) fn lacks(&self, column: &Column) -> bool {
        let is_lost = |test: &Test| {
            test.column.corpus == column.corpus
                && matches!(&test.column.data, ColumnData::Unavailable { reason } if reason != NOT_DOWNLOADED)
        };
        self.tests.iter().any(is_lost)
            || self.passed_over.iter().any(|name| format!("{name}/test") == column.corpus)
    }
}

impl Split {
    pub(crate) fn source(&self) -> Source {
        Source { name: self.summary.corpus.clone(), fingerprint: self.slice.fingerprint.clone() }
    }
}

impl Finder<'_> {
    fn look_up(&self, corpus: &Named, part: &str) -> Result<Availability> {
        let found = self.library.availability(&format!("{}{part}", corpus.name));
        found.map_err(|error| match error {
            dsgseg_datasets::Error::Unknown { .. } => Error::config(&corpus.origin, error),
            _ => error.into(),
        })
    }

    fn training(&mut self, corpus: &Named, found: &Availability) -> Result<Option<[Split; 2]>> {
        if let Availability::Missing { reason } = found {
            let name = &corpus.name;
            return Err(Error::Data(format!("the training corpus {name} cannot be had: {reason}")));
        }
        if self.only_lists(&corpus.name, found) {
            return Ok(None);
        }
        let split = |part: &str, limit| -> Result<Split> {
            let path = format!("{}/{part}", corpus.name);
            let (slice, (documents, _)) = Slice::take(self.library, &path, Part::First(limit))?;
            let corpus = format!("{}/{part}", portable(&corpus.name));
            Ok(Split { slice, summary: TrainingSplit { corpus, stats: Stats::of(&documents) } })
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
        let found = self.look_up(corpus, part)?;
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
        let (Downloads::Listed, Availability::Download { url, size }) = (self.downloads, found)
        else {
            return false;
        };
        let line = format!("{name} ({size}) from {url}");
        if !self.listed.contains(&line) {
            self.listed.push(line);
        }
        true
    }
}

fn column_name(corpus: &Named, part: &str) -> String {
    format!("{}{part}", portable(&corpus.name))
}

fn refuse_equal_headings(tests: &[(&Named, &str)]) -> Result<()> {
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

fn is_at_hand(found: &Availability) -> bool {
    matches!(found, Availability::OnDisk | Availability::InMirror)
}
