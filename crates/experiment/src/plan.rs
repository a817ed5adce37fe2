//! An experiment joined to the available data: which runs it needs, and which are unfinished.

mod captions;
mod cost;
mod keys;
mod listing;
mod manifest;
mod rows;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub(crate) use self::manifest::publish;
use crate::config::RowConfig;
use crate::corpora::{Corpora, Finder};
use crate::job::Source;
use crate::names::Named;
use crate::pretrained::{Asset, Effort, Obstacle, Pretrained};
use crate::records::{Id, Record, RunKey, Store};
use crate::{Downloads, Error, Experiment, Job, Result, Setup};

/// The runs of an experiment.
pub struct Plan {
    experiment: Experiment,
    pub(crate) setup: Setup,
    corpora: Corpora,
    pretrained: Pretrained,
    /// The source chosen from `data.vectors`.
    vectors: Option<String>,
    /// The runs that the command line chose, in the order in which they should start.
    chosen: Vec<ChosenRun>,
    /// The keys of the output folder's earlier runs, by the id that each would get today.
    earlier_keys: BTreeMap<Id, RunKey>,
}

struct ChosenRun {
    row: RowConfig,
    seed: Option<u64>,
    fold: Option<usize>,
    /// `None` while some of its data is not downloaded.
    key: Option<RunKey>,
    obstacle: Option<Obstacle>,
}

impl ChosenRun {
    fn id(&self) -> Option<Id> {
        self.key.as_ref().map(RunKey::id)
    }

    fn title(&self) -> String {
        crate::names::title(&self.row.label, self.seed, self.fold)
    }
}

impl Plan {
    /// Finds the data and names each run.
    pub fn new(experiment: Experiment, setup: Setup, downloads: Downloads) -> Result<Self> {
        let previous = manifest::previous(&experiment, &setup.out)?;
        match crate::report::refuse_foreign_files(&setup.out) {
            Err(foreign @ crate::report::Error::Foreign(_)) => {
                return Err(crate::Error::Config(foreign.to_string()));
            }
            checked => checked?,
        }
        let copies = Store::new(&setup.out);
        let mut records = Vec::new();
        for run in previous.runs() {
            records.extend(copies.record(&run.id)?);
        }
        let mut pretrained = Pretrained::new(&setup.cache, &experiment.data.vectors, &records);
        for source in experiment.data.vectors.iter().cloned().chain(own_vectors(&experiment)) {
            dsgseg_embeddings::availability(&source.name, &setup.cache)
                .map_err(|error| Error::config(&source.origin, error))?;
        }

        // Check everything that could stop the experiment, or leave a gap in its tables, before any
        // large download.
        let mut finder = Finder::new(&experiment, &setup, downloads)?;
        if downloads == Downloads::Allowed {
            ask_for_pretrained(&experiment, &mut pretrained)?;
        }
        finder.read_other_tests()?;
        manifest::refuse_lost_columns(&previous, &records, &setup.out, |column| {
            finder.lacks(column)
        })?;
        let corpora = finder.read_training_corpora()?;
        for warning in &corpora.warnings {
            tracing::warn!("{warning}");
        }

        let earlier_keys = keys::by_current_id(&records);
        let mut plan = Self {
            experiment,
            setup,
            corpora,
            pretrained,
            vectors: None,
            chosen: Vec::new(),
            earlier_keys,
        };
        plan.choose_runs(downloads)?;
        plan.keep_columns_unavailable(&previous, &records)?;
        Ok(plan)
    }

    /// The chosen runs that can start and are not finished, in the order to start them.
    pub fn jobs(&self) -> Result<Vec<Job>> {
        let mut seen = BTreeSet::new();
        let mut jobs = Vec::new();
        for run in self.chosen.iter().filter(|run| run.obstacle.is_none()) {
            if let Some(key) = &run.key
                && seen.insert(key.id())
                && self.finished_record(run)?.is_none()
            {
                jobs.push(self.job(run, key));
            }
        }
        Ok(jobs)
    }

    /// How many of the chosen runs are finished already, by the commit that made them.
    pub fn reused(&self) -> Result<BTreeMap<String, usize>> {
        let (mut commits, mut seen) = (BTreeMap::new(), BTreeSet::new());
        for run in self.chosen.iter().filter(|run| seen.insert(run.id())) {
            if let Some(commit) = self.finished_record(run)?.and_then(|record| record.commit) {
                *commits.entry(commit).or_default() += 1;
            }
        }
        Ok(commits)
    }

    /// Whether the bundled sample is used because no real corpus was available.
    pub fn lacks_real_data(&self) -> bool {
        self.corpora.name == dsgseg_corpus::datasets::SAMPLE && !self.corpora.passed_over.is_empty()
    }

    /// The folder for the tables.
    pub fn out(&self) -> &Path {
        &self.setup.out
    }

    fn choose_runs(&mut self, downloads: Downloads) -> Result<()> {
        let effort = if downloads == Downloads::Allowed { Effort::Download } else { Effort::Look };
        self.vectors = if self.experiment.chosen_rows().any(|row| row.shared_vectors) {
            self.pretrained.choose_vectors(effort)
        } else {
            self.pretrained.recall_vectors()
        };

        let seeds = self.experiment.chosen_seeds();
        self.warn_of_high_caps();
        let mut rows = self.rows()?;
        rows.retain(|row| self.experiment.is_chosen(row));
        for row in &rows {
            let obstacle = self.pretrained.obstacle(&keys::assets(row), effort)?;
            for seed in keys::seeds(row, &seeds) {
                for fold in self.folds(row) {
                    let (key, obstacle) = (self.key(row, seed, fold), obstacle.clone());
                    self.chosen.push(ChosenRun { row: row.clone(), seed, fold, key, obstacle });
                }
            }
        }
        // Every row gets its first seed before any gets a second, so the tables fill early.
        self.chosen.sort_by_cached_key(|run| {
            let round = seeds.iter().position(|&seed| Some(seed) == run.seed).unwrap_or(0);
            (run.row.settings.is_trained(), round, cost::rank(&run.row.preset, &run.row.settings))
        });
        Ok(())
    }

    /// The record of a chosen run, if nothing is left to do for it.
    fn finished_record(&self, run: &ChosenRun) -> Result<Option<Record>> {
        let Some(id) = run.id() else { return Ok(None) };
        self.find_record(&id, run.fold, self.experiment.selection.rerun)
    }

    fn find_record(&self, id: &Id, fold: Option<usize>, needs_ap: bool) -> Result<Option<Record>> {
        let columns = self.corpora.tests.iter().map(|test| &test.column);
        let test_sets: Vec<&Id> = columns.filter_map(|column| column.test_set_for(fold)).collect();
        crate::status::find_record(&self.setup.store, &self.setup.out, id, &test_sets, needs_ap)
    }

    fn job(&self, run: &ChosenRun, key: &RunKey) -> Job {
        let ChosenRun { row, seed, fold, .. } = run;
        let training = self.corpora.training_of(row, *fold);
        let source = if let Some(external) = &row.external
            && let Some(file) = external.file(*seed)
        {
            let dev = training.map(|data| data.dev.clone());
            Source::External { file: file.clone(), content: external.content, dev }
        } else if let Some(data) = training {
            Source::Trained { data: data.clone(), init: row.init.clone() }
        } else {
            Source::Baseline
        };
        let tests = self.corpora.tests.iter().filter_map(|test| test.for_fold(*fold));
        Job {
            title: run.title(),
            preset: row.preset.clone(),
            key: key.clone(),
            fold: *fold,
            level: self.experiment.data.level,
            rerun: self.experiment.selection.rerun,
            settings: row.settings.effective(),
            source,
            assets: keys::assets_of_run(row, *seed),
            tests: tests.map(|(id, slice)| (id.clone(), slice.clone())).collect(),
            memory: cost::memory(
                &row.settings,
                training.map_or(0, |data| data.train.total(|stats| stats.words)),
            ),
            setup: self.setup.clone(),
        }
    }
}

/// Checks that the chosen rows' vectors and BERTs can be had, before gigabytes are downloaded in vain.
fn ask_for_pretrained(experiment: &Experiment, pretrained: &mut Pretrained) -> Result<()> {
    for row in experiment.chosen_rows() {
        let mut assets = keys::assets(row);
        if row.shared_vectors
            && let Some(source) = pretrained.choose_vectors(Effort::Ask)
        {
            assets.retain(|asset| matches!(asset, Asset::Bert(_)));
            assets.insert(0, Asset::Vectors(source));
        }
        if let Some(Obstacle::Unavailable(reason)) = pretrained.obstacle(&assets, Effort::Ask)? {
            tracing::warn!("{} cannot run: {reason}", row.label);
        }
    }
    Ok(())
}

/// The vector sources that chosen rows name for themselves.
fn own_vectors(experiment: &Experiment) -> impl Iterator<Item = Named> {
    experiment.chosen_rows().filter(|row| !row.shared_vectors).filter_map(|row| {
        let name = row.settings.vector_source()?.to_owned();
        Some(Named { name, origin: format!("vectors.source of {}", row.label) })
    })
}
