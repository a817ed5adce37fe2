//! Chooses an experiment's training corpora and test sets from what can be had here.

mod choice;
mod slice;
mod training;

use dsgseg_corpus::datasets::{Availability, Library};
use dsgseg_corpus::{Corpus, overlap, overlap_warning};

use self::choice::{Choice, blame, is_at_hand, parts_of};
pub(crate) use self::slice::Slice;
use self::slice::{Part, Place};
pub(crate) use self::training::TrainingData;
use crate::config::{DataSettings, Named, Row};
use crate::records::{Column, ColumnData, Store, TestSet};
use crate::{Downloads, Error, Experiment, Result, portable_sum};

const NOT_DOWNLOADED: &str = "not downloaded yet";

/// What the plan keeps of the data. The documents themselves are read again by each run.
pub(crate) struct Corpora {
    /// The experiment's training corpus, by the name that records give it.
    pub(crate) name: String,
    /// Preferred training corpora that could not be had.
    pub(crate) passed_over: Vec<String>,
    /// That corpus and then any that rows name for themselves, each as the experiment spells it.
    /// The data is `None` while its download is only listed.
    pub(crate) training: Vec<(String, Option<TrainingData>)>,
    pub(crate) tests: Vec<Test>,
    /// Downloads that were listed and not made.
    pub(crate) downloads: Vec<String>,
    /// What a reader of the scores must be told about the data.
    pub(crate) warnings: Vec<String>,
}

pub(crate) struct Test {
    pub(crate) slice: Option<Slice>,
    pub(crate) column: Column,
}

/// Finds the data in steps, so that the caller can stop before a training corpus is downloaded.
pub(crate) struct Finder<'a> {
    settings: &'a DataSettings,
    library: &'a Library,
    store: &'a Store,
    downloads: Downloads,
    choice: Choice<'a>,
    /// The chosen corpus, and then those that rows name.
    sums: Vec<&'a Named>,
    /// The training corpora's own test sets, and the others.
    places: [Vec<Place>; 2],
    other_tests: Vec<Test>,
    /// Each test set that has been read, by name.
    scored: Vec<(String, Corpus)>,
    listed: Vec<String>,
    warnings: Vec<String>,
}

impl Corpora {
    /// What a row trains on, if it trains and that is here.
    pub(crate) fn training_of(&self, row: &Row) -> Option<&TrainingData> {
        let is_its = |(name, _): &&(String, _)| row.corpus_name().is_none_or(|own| own == name);
        self.training.iter().find(is_its)?.1.as_ref().filter(|_| row.settings.is_trained())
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
            for (_, [_, dev, test]) in parts_of(library, sum)? {
                add_column(&mut places, if settings.scores_dev { dev } else { test }, &sum.origin)?;
            }
        }
        let own = places.len();
        for test in &settings.tests {
            add_column(&mut places, Place::whole(&test.name), &test.origin)?;
        }
        let (others, (other_tests, scored, listed, warnings)) =
            (places.split_off(own), Default::default());
        let places = [places, others];
        Ok(Self {
            settings,
            library,
            store,
            downloads,
            choice,
            sums,
            places,
            other_tests,
            scored,
            listed,
            warnings,
        })
    }

    /// Reads the test sets besides the training corpora's own, fetching them if need be.
    pub(crate) fn read_other_tests(&mut self) -> Result<()> {
        let tests = self.places[1].clone().into_iter().map(|place| self.test(&place));
        self.other_tests = tests.collect::<Result<_>>()?;
        Ok(())
    }

    /// Whether the experiment asks for the corpus of this column, and it cannot be had here.
    pub(crate) fn lacks(&self, column: &Column) -> bool {
        let is_lost = |test: &Test| {
            test.column.corpus == column.corpus
                && matches!(&test.column.data, ColumnData::Unavailable { reason } if reason != NOT_DOWNLOADED)
        };
        let mut absent =
            self.choice.absent.iter().flat_map(|sum| parts_of(self.library, sum)).flatten();
        self.other_tests.iter().any(is_lost)
            || absent.any(|(_, [.., test])| test.name == column.corpus)
    }

    /// Reads the training corpora, fetching them if need be.
    pub(crate) fn read_training_corpora(mut self) -> Result<Corpora> {
        let read = self.sums.clone().into_iter().map(|sum| Ok((sum, self.training(sum)?)));
        let read = read.collect::<Result<Vec<_>>>()?;
        let own_tests = self.places[0].clone().into_iter().map(|place| self.test(&place));
        let mut tests = own_tests.collect::<Result<Vec<_>>>()?;
        tests.append(&mut self.other_tests);

        let mut training = Vec::new();
        for (sum, found) in read {
            let (data, corpora) = found.unzip();
            if let Some((data, [train, dev])) = data.as_ref().zip(corpora) {
                let dev = (data.dev.source().name, dev);
                for (name, held_out) in [&dev].into_iter().chain(&self.scored) {
                    if let count @ 1.. = overlap(&train, held_out) {
                        let (all, train) = (held_out.entries().len(), data.train.source().name);
                        self.warnings.push(overlap_warning(count, all, name, &train));
                    }
                }
            }
            training.push((sum.name.clone(), data));
        }
        Ok(Corpora {
            name: portable_sum(&self.choice.corpus.name),
            passed_over: self.choice.passed_over.iter().map(|it| portable_sum(&it.name)).collect(),
            training,
            tests,
            downloads: self.listed,
            warnings: self.warnings,
        })
    }

    /// The data, with its training and dev documents.
    fn training(&mut self, sum: &Named) -> Result<Option<(TrainingData, [Corpus; 2])>> {
        let (mut data, mut corpora) = (TrainingData::default(), [Vec::new(), Vec::new()]);
        let mut is_listed = false;
        for (weight, [train, dev, test]) in parts_of(self.library, sum)? {
            let found = self.library.availability(&train.corpus)?;
            is_listed |= self.only_lists(&train, &found);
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
            for place in [&dev, &test].into_iter().filter(|place| place.is_held_out()) {
                let note =
                    format!("{} is a seeded tenth of a corpus that has no such split.", place.name);
                if !self.warnings.contains(&note) {
                    self.warnings.push(note);
                }
            }
            let (slice, (corpus, _)) =
                Slice::take(self.library, &train, Part::First(self.settings.train_documents))?;
            data.train.0.push((slice, weight, corpus.stats()));
            corpora[0].push((corpus, weight));
            // Two corpora may share a dev set, as wiki-en and wiki-standin do.
            if data.dev.0.iter().all(|(slice, ..)| slice.name() != dev.name) {
                let (slice, (corpus, _)) =
                    Slice::take(self.library, &dev, Part::First(self.settings.dev_documents))?;
                data.dev.0.push((slice, 1.0, corpus.stats()));
                corpora[1].push((corpus, 1.0));
            }
        }
        let corpora = corpora.map(Corpus::join);
        data.needs_unicode_words = corpora[0].needs_unicode_words();
        Ok((!is_listed).then_some((data, corpora)))
    }

    fn test(&mut self, place: &Place) -> Result<Test> {
        let name = place.name.clone();
        let unavailable = |reason: &str| {
            let data = ColumnData::Unavailable { reason: reason.to_owned() };
            Ok(Test { slice: None, column: Column { corpus: name.clone(), data } })
        };
        let found = self.library.availability(&place.corpus)?;
        if let Availability::Missing { reason } = &found {
            return unavailable(reason);
        }
        if self.only_lists(place, &found) {
            return unavailable(NOT_DOWNLOADED);
        }
        let sample = Part::Sample {
            documents: self.settings.test_documents,
            sentences: self.settings.test_sentences,
        };
        let (slice, (corpus, sampled_from)) = match Slice::take(self.library, place, sample) {
            Err(error) if !is_at_hand(&found) => {
                tracing::warn!("{name} is left out: {error}");
                return unavailable("not in the mirror, and it could not be downloaded");
            }
            taken => taken?,
        };
        let TestSet { id: test_set, .. } = match self.downloads {
            Downloads::Allowed => self.store.add_test_set(&corpus.load()?)?,
            Downloads::Listed => TestSet::of(&corpus.load()?),
        };
        self.scored.push((name.clone(), corpus));
        let data = ColumnData::Present { test_set, sampled_from };
        Ok(Test { slice: Some(slice), column: Column { corpus: name, data } })
    }

    /// Notes a download in place of making it, if that is all that this plan may do.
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
