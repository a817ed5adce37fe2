//! Finds the data in steps, so that the caller can stop before a training corpus is downloaded.

use std::collections::BTreeMap;

use dsgseg_corpus::datasets::{Availability, Library};
use dsgseg_corpus::{Corpus, overlap, overlap_warning};

use super::choice::{self, Term, blame, is_local, terms_of};
use super::slice::{Cap, Slice};
use super::split::DataSplit;
use super::training::{Sum, TrainingData};
use super::{Corpora, Test};
use crate::config::RowConfig;
use crate::names::{Named, glob_prefix, portable_sum, stands_for};
use crate::records::{Column, ColumnData, Id, Store, TestSet};
use crate::{Downloads, Error, Experiment, Result, Setup};

pub(crate) struct Finder<'a> {
    experiment: &'a Experiment,
    library: Library,
    store: Store,
    downloads: Downloads,
    /// The training corpora, each of which may be a sum such as `a+b`: the chosen one first, then
    /// any that rows name for themselves.
    sums: Vec<&'a Named>,
    /// The test splits of the training corpora, and then the test sets in `data.tests`.
    columns: Vec<DataSplit>,
    /// How many of the columns belong to the training corpora.
    own_columns: usize,
    /// The columns whose corpora cannot be had on this machine.
    lacking: Vec<String>,
    /// The documents of each test set and fold by name, to check them for overlap.
    documents: BTreeMap<String, Corpus>,
    found: Corpora,
}

impl<'a> Finder<'a> {
    /// Checks every name, and chooses the training corpus. Downloads nothing.
    pub(crate) fn new(
        experiment: &'a Experiment,
        setup: &Setup,
        downloads: Downloads,
    ) -> Result<Self> {
        let mut finder = Self {
            experiment,
            library: setup.library(experiment.data.level),
            store: Store::new(&setup.store),
            downloads,
            sums: Vec::new(),
            columns: Vec::new(),
            own_columns: 0,
            lacking: Vec::new(),
            documents: BTreeMap::new(),
            found: Corpora::default(),
        };
        for test in experiment.data.tests.iter().filter(|test| glob_prefix(&test.name).is_none()) {
            finder.library.availability(&test.name).map_err(blame(test))?;
        }
        if !experiment.data.corpus.is_empty() {
            finder.choose_corpus(&experiment.data.corpus)?;
        }
        for own in experiment.rows.iter().filter_map(|row| row.corpus.as_ref()) {
            if finder.sums.iter().all(|sum| sum.name != own.name) {
                choice::choose(std::slice::from_ref(own), &finder.library, downloads)?;
                finder.add_sum(own)?;
            }
        }
        finder.own_columns = finder.columns.len();
        Ok(finder)
    }

    fn choose_corpus(&mut self, candidates: &'a [Named]) -> Result<()> {
        let chosen = choice::choose(candidates, &self.library, self.downloads)?;
        self.found.name = portable_sum(&candidates[chosen].name);
        for (position, sum) in candidates.iter().enumerate() {
            if position < chosen {
                self.found.passed_over.push(portable_sum(&sum.name));
            }
            if position != chosen && !is_local(&choice::availability(&self.library, sum)?) {
                self.lacking.extend(self.terms(sum)?.into_iter().map(|term| term.tested.name));
            }
        }
        self.add_sum(&candidates[chosen])
    }

    fn add_sum(&mut self, sum: &'a Named) -> Result<()> {
        self.sums.push(sum);
        for term in self.terms(sum)? {
            self.add_column(term.tested, &sum.origin)?;
        }
        Ok(())
    }

    fn terms(&self, sum: &Named) -> Result<Vec<Term>> {
        terms_of(&self.library, sum, &self.experiment.data)
    }

    /// Adds a test set, unless it is there already. Refuses a second one with the same heading.
    fn add_column(&mut self, split: DataSplit, origin: &str) -> Result<()> {
        let heading = Column::heading_of(&split.name);
        match self.columns.iter().find(|earlier| Column::heading_of(&earlier.name) == heading) {
            Some(earlier) if *earlier == split => {}
            Some(earlier) => {
                let cause = format!(
                    "the test sets {} and {} would both be headed `{heading}`; rename one",
                    earlier.corpus, split.corpus
                );
                return Err(Error::config(origin, cause));
            }
            None => self.columns.push(split),
        }
        Ok(())
    }

    /// Reads the test sets in `data.tests`, fetching them if need be.
    pub(crate) fn read_other_tests(&mut self) -> Result<()> {
        for test in &self.experiment.data.tests {
            for name in self.expand(test)? {
                self.add_column(DataSplit::whole(&name), &test.origin)?;
            }
        }
        for column in self.own_columns..self.columns.len() {
            let test = self.read_test(&self.columns[column].clone())?;
            self.found.tests.push(test);
        }
        Ok(())
    }

    /// The test sets that a name or a glob means. A glob in an unavailable corpus stays one column.
    fn expand(&mut self, test: &Named) -> Result<Vec<String>> {
        if glob_prefix(&test.name).is_none() {
            return Ok(vec![test.name.clone()]);
        }
        let is_named = self.library.availability(&test.name).is_ok();
        if is_named && self.fetch_test(&DataSplit::whole(&test.name))?.is_some() {
            return Ok(vec![test.name.clone()]);
        }
        self.library.expand(&test.name).map_err(blame(test))
    }

    /// Whether the experiment asks for this column's corpus, but the corpus is unavailable.
    pub(crate) fn lacks(&self, column: &Column) -> bool {
        self.lacking.iter().any(|name| stands_for(name, &column.corpus))
    }

    /// Reads the training corpora, fetching them if need be.
    pub(crate) fn read_training_corpora(mut self) -> Result<Corpora> {
        let mut fetched = Vec::new();
        for sum in self.sums.clone() {
            fetched.push((sum, self.fetch_training_corpus(sum)?));
        }
        for column in 0..self.own_columns {
            let test = self.read_test(&self.columns[column].clone())?;
            self.found.tests.insert(column, test);
        }
        for (sum, is_on_disk) in fetched {
            let terms = self.terms(sum)?;
            let mut folds = Vec::new();
            if is_on_disk {
                for fold in 0..terms[0].partitions.len() {
                    folds.push(self.read_training_data(&terms, fold)?);
                }
            }
            self.found.training.push((sum.name.clone(), folds));
        }
        for file in self.experiment.rows.iter().flat_map(RowConfig::files) {
            for name in self.columns.iter().map(|column| &column.name) {
                if let Some(corpus) = self.documents.get(name)
                    && let Some(warning) = file.trained_on.warning(&file.name, name, corpus)
                {
                    self.found.warn(warning);
                }
            }
        }
        Ok(self.found)
    }

    /// Returns false if a dry run only lists the download.
    fn fetch_training_corpus(&mut self, sum: &Named) -> Result<bool> {
        let mut is_on_disk = true;
        for term in self.terms(sum)? {
            let partition = &term.partitions[0];
            let availability = self.library.availability(&partition.train.corpus)?;
            if self.lists_download(&partition.train, &availability) {
                is_on_disk = false;
                continue;
            }
            if let Availability::Download { size, .. } = availability {
                tracing::warn!(
                    "the training corpus {} needs a download of {size}, once. To skip it, press Ctrl-C \
                     and pass `--mirror DIR`, or `--set data.corpus=sample` to try only the pipeline. \
                     A download that is stopped continues where it left off.",
                    sum.name
                );
                self.library.fetch(&partition.train.corpus)?;
            }
            for split in [&partition.dev, &partition.test] {
                if split.is_made_up() {
                    let name = &split.name;
                    self.found.warn(format!(
                        "{name} is a seeded tenth of a corpus that has no such split."
                    ));
                }
            }
        }
        Ok(is_on_disk)
    }

    /// Reads one fold, and notes the dev and test documents that its training set has too.
    fn read_training_data(&mut self, terms: &[Term], fold: usize) -> Result<TrainingData> {
        let (mut train_splits, mut dev_splits) = (Vec::new(), Vec::<(&DataSplit, f64)>::new());
        for term in terms {
            let partition = &term.partitions[fold];
            train_splits.push((&partition.train, term.weight));
            // Two corpora may share a dev set, as wiki-en and wiki-standin do.
            if dev_splits.iter().all(|(earlier, _)| earlier.name != partition.dev.name) {
                dev_splits.push((&partition.dev, 1.0));
            }
        }
        let caps = &self.experiment.data;
        let (train, train_corpus) = Sum::read(&self.library, &train_splits, caps.train_documents)?;
        let (dev, dev_corpus) = Sum::read(&self.library, &dev_splits, caps.dev_documents)?;

        let mut held_out = vec![(dev.source().name, &dev_corpus)];
        for (_, slice) in self.found.tests.iter().filter_map(|test| test.for_fold(Some(fold))) {
            held_out.push((slice.name().to_owned(), &self.documents[slice.name()]));
        }
        for (name, corpus) in held_out {
            let count = overlap(&train_corpus, corpus);
            if count > 0 {
                let all = corpus.entries().len();
                self.found.warn(overlap_warning(count, all, &name, &train.source().name));
            }
        }
        Ok(TrainingData { train, dev, needs_unicode_words: train_corpus.needs_unicode_words() })
    }

    fn read_test(&mut self, split: &DataSplit) -> Result<Test> {
        let column = |data| Column { corpus: split.name.clone(), data, folds: Vec::new() };
        if let Some(reason) = self.fetch_test(split)? {
            return Ok(Test::unavailable(column(ColumnData::Unavailable { reason })));
        }
        let (data, folds) = (&self.experiment.data, split.folds());
        // Cross-validation tests every document, so it takes no sample.
        let cap = if folds.is_empty() {
            Cap::Sample { documents: data.test_documents, sentences: data.test_sentences }
        } else {
            Cap::First(None)
        };
        let (test_set, slice) = self.add_test_set(split, cap)?;
        let column = column(ColumnData::Present { test_set, sampled_from: slice.sampled_from });
        let mut test = Test { slice: Some(slice), folds: Vec::new(), column };
        for fold in folds {
            let (test_set, slice) = self.add_test_set(&fold.test, cap)?;
            test.column.folds.push(test_set);
            test.folds.push(slice);
        }
        Ok(test)
    }

    /// Downloads a test set if need be. Returns the reason if it is still unavailable.
    fn fetch_test(&mut self, split: &DataSplit) -> Result<Option<String>> {
        let availability = self.library.availability(&split.corpus)?;
        if self.lists_download(split, &availability) {
            return Ok(Some("not downloaded yet".to_owned()));
        }
        let reason = match availability {
            Availability::OnDisk | Availability::InMirror => return Ok(None),
            Availability::Missing { reason } => reason,
            Availability::Download { .. } => {
                let Err(error) = self.library.fetch(&split.corpus) else { return Ok(None) };
                tracing::warn!("{} is left out: {error}", split.name);
                "not in the mirror, and it could not be downloaded".to_owned()
            }
        };
        self.lacking.push(split.name.clone());
        Ok(Some(reason))
    }

    fn add_test_set(&mut self, split: &DataSplit, cap: Cap) -> Result<(Id, Slice)> {
        let (slice, corpus) = Slice::read(&self.library, split, cap)?;
        let test_set = match self.downloads {
            Downloads::Allowed => self.store.add_test_set(&corpus.load()?)?,
            Downloads::Listed => TestSet::of(&corpus.load()?),
        };
        self.documents.insert(split.name.clone(), corpus);
        Ok((test_set.id, slice))
    }

    /// In a dry run, lists the download that `split` needs and returns true.
    fn lists_download(&mut self, split: &DataSplit, availability: &Availability) -> bool {
        let (Downloads::Listed, Availability::Download { addresses, size }) =
            (self.downloads, availability)
        else {
            return false;
        };
        let name = split.corpus.split('/').next().unwrap_or_default();
        let urls: Vec<String> = addresses.iter().map(|address| address.url.to_string()).collect();
        self.found.downloads.insert(format!("{name} ({size}) from {}", urls.join(" or ")));
        true
    }
}
