//! One run, from its data to its record.

mod system;

use std::collections::BTreeMap;
use std::path::Path;

use dsgseg_corpus::datasets::Library;
use dsgseg_models::{Context, MODEL_FILE, Model, SavedModel, Settings};
use dsgseg_train::{CHECKPOINT_FILE, TrainingJob};
use serde::{Deserialize, Serialize};

use self::system::{Answers, System};
use crate::config::Content;
use crate::corpora::{Slice, Sum, TrainingData};
use crate::input_file::InputFile;
use crate::pretrained::{self, Asset};
use crate::records::{
    Claim, DevPredictions, Id, PortableCheckpoint, Record, RunKey, Store, TestSet,
};
use crate::{Error, Result, Setup, machine};

/// All that a process needs to carry out one run, without the experiment file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    /// The row, the seed and the fold, for messages.
    pub(crate) title: String,
    pub(crate) preset: String,
    pub(crate) key: RunKey,
    pub(crate) fold: Option<usize>,
    /// The deepest heading that starts a segment.
    pub(crate) level: Option<u32>,
    /// Whether scores that lack `ap` are made again.
    pub(crate) rerun: bool,
    /// Unlike the key's settings, these say where the vectors are on this machine.
    pub(crate) settings: BTreeMap<String, serde_json::Value>,
    pub(crate) source: Source,
    /// The vectors and the BERT whose fingerprints are in `key.vectors`.
    pub(crate) assets: Vec<Asset>,
    pub(crate) tests: Vec<(Id, Slice)>,
    /// An estimate of the bytes that the run needs.
    pub(crate) memory: u64,
    pub(crate) setup: Setup,
}

/// Where a run's predictions come from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Source {
    /// A rule that needs no training.
    Baseline,
    /// A model that is trained here, from scratch or from `init`.
    Trained { data: TrainingData, init: Option<InputFile> },
    /// A model that was trained elsewhere, or another system's answers. Probabilities come with
    /// the dev set if it is to choose their threshold.
    External { file: InputFile, content: Content, dev: Option<Sum> },
}

impl Job {
    /// Trains or resumes, scores each test set and stores the record. Does only what is missing,
    /// and waits if another process is doing the same run.
    pub(crate) fn run(&self) -> Result<()> {
        let (store, id) = (Store::new(&self.setup.store), self.key.id());
        if store.is_running(&id) {
            tracing::info!("{}: waiting for the process that has this run", self.title);
        }
        let claim = store.claim(&id)?;
        let earlier = store.record(&id)?;
        let test_sets = self.tests.iter().map(|(id, _)| id);
        if earlier.as_ref().is_some_and(|record| record.is_finished(test_sets, self.rerun)) {
            return Ok(());
        }
        claim.forget_failure()?;

        let library = self.setup.library(self.level);
        let folder = store.folder(&id);
        self.check_assets()?;
        let (mut system, mut record) = self.system(earlier, &library, &folder)?;
        self.score(&mut system, &mut record, &library, &claim)?;
        // Check again: the vectors or BERT may have been replaced while the run was reading them.
        self.check_assets()?;
        record.peak_memory_mb =
            record.peak_memory_mb.or_else(|| dsgseg_train::peak_memory_mb(std::process::id()));
        claim.finish(&record)?;
        // Removed only now, because a crash before the record is stored must be able to resume.
        let _ = std::fs::remove_file(folder.join(CHECKPOINT_FILE));
        Ok(())
    }

    fn check_assets(&self) -> Result<()> {
        let Some(planned) = &self.key.vectors else { return Ok(()) };
        pretrained::check_unchanged(&self.assets, planned, &self.setup.cache)
    }

    fn context(&self) -> Context {
        Context { backend: self.setup.backend, cache: self.setup.cache.clone() }
    }

    /// The run's model or cuts, and its record so far.
    fn system(
        &self,
        earlier: Option<Record>,
        library: &Library,
        folder: &Path,
    ) -> Result<(System, Record)> {
        let settings = Settings::from_effective(&self.settings)
            .map_err(|error| Error::Worker(error.to_string()))?;
        let system = match &self.source {
            Source::External { file, content, dev } => match content {
                Content::Model => System::Model(file.open_model()?.load(&self.context())?),
                Content::Cuts { invalid } => System::of_cuts(file, *invalid)?,
                Content::Probabilities { select, .. } => System::of_probabilities(
                    file,
                    self.fold,
                    dev.as_ref(),
                    select.metric(),
                    library,
                )?,
            },
            Source::Baseline => {
                let model = Model::baseline(&settings, self.key.seed.unwrap_or_default());
                let untrained = || Error::Worker(format!("{} has no training data", self.title));
                System::Model(model.ok_or_else(untrained)?)
            }
            Source::Trained { data, init } => {
                let finished = earlier.as_ref().map(|_| self.finished_model(&settings, folder));
                match finished.transpose()?.flatten() {
                    Some(model) => System::Model(model),
                    None => return self.train(&settings, data, init.as_ref(), library, folder),
                }
            }
        };
        if let System::Model(model) = &system {
            // Other seeds and rows score the same test sets.
            model.keep_bert_states();
        }
        let record = match earlier {
            // Such a run is only its scores, so the commit and the machine must be those that make them.
            Some(earlier) if self.rerun && earlier.training.is_none() => {
                Record { evaluations: earlier.evaluations, ..self.new_record() }
            }
            Some(earlier) => earlier,
            None => self.new_record(),
        };
        Ok((system, record))
    }

    /// The model of a run that has finished before; `None` if its file is lost or damaged. Any other
    /// fault is an error, since training again would replace a model that may be fine.
    fn finished_model(&self, settings: &Settings, folder: &Path) -> Result<Option<Model>> {
        let path = folder.join(MODEL_FILE);
        if matches!(path.try_exists(), Ok(false)) {
            tracing::warn!("{}: training again, since {} is gone", self.title, path.display());
            return Ok(None);
        }
        let mut saved = match SavedModel::open(dsgseg_io::read(&path)?, &path) {
            Err(error @ dsgseg_models::Error::Damaged { .. }) => {
                tracing::warn!("{}: training again, since {error}", self.title);
                return Ok(None);
            }
            opened => opened?,
        };
        // Use the current paths of the vectors and BERT. Their content is the same as in training,
        // because it is hashed into the run's id.
        saved.settings.model.vectors.source.clone_from(&settings.model.vectors.source);
        saved.settings.model.encoders.bert.model.clone_from(&settings.model.encoders.bert.model);
        Ok(Some(saved.load(&self.context())?))
    }

    fn train(
        &self,
        settings: &Settings,
        data: &TrainingData,
        init: Option<&InputFile>,
        library: &Library,
        folder: &Path,
    ) -> Result<(System, Record)> {
        let (train, dev) = (data.train.open(library)?, data.dev.open(library)?);
        let init = init.map(InputFile::open_model).transpose()?;
        let mut record = self.new_record();
        let portable = PortableCheckpoint::of(&self.setup.out, &self.key.id());
        record.changed_machine = portable.begin(&record.machine)?;
        let job = TrainingJob {
            settings,
            seed: self.key.seed.unwrap_or_default(),
            train: &train,
            dev: &dev,
            init: init.as_ref(),
            folder,
            portable_checkpoint: Some(&portable.file()),
            // The folder is named by the run's id, so anything else in it is damaged.
            replace: true,
        };
        let (fitted, cores_used) =
            machine::with_cores_used(|| dsgseg_train::fit(&job, &self.context()));
        let (model, training) = fitted?;
        Ok((System::Model(model), Record { cores_used, training: Some(training), ..record }))
    }

    fn new_record(&self) -> Record {
        Record {
            model: self.preset.clone(),
            key: self.key.clone(),
            commit: self.setup.commit.clone(),
            machine: machine::describe(self.setup.backend),
            peak_memory_mb: None,
            cores_used: None,
            changed_machine: false,
            training: None,
            evaluations: BTreeMap::new(),
        }
    }

    fn score(
        &self,
        system: &mut System,
        record: &mut Record,
        library: &Library,
        claim: &Claim,
    ) -> Result<()> {
        let is_new = record.evaluations.is_empty();
        if let Source::Trained { data, .. } = &self.source
            && (is_new || self.rerun)
        {
            let mut dev = Vec::new();
            for slice in data.dev.slices() {
                let documents = slice.open(library)?.load()?;
                let Answers { probabilities, predicted, .. } = system.predict(slice, &documents)?;
                let (dataset, test_set) = (slice.name().to_owned(), TestSet::of(&documents));
                dev.push(DevPredictions { dataset, test_set, probabilities, predicted });
            }
            claim.save_dev(dev)?;
        }
        for (id, slice) in &self.tests {
            if record.is_finished([id], self.rerun) {
                continue;
            }
            let documents = slice.open(library)?.load()?;
            let Answers { probabilities, predicted, invalid } =
                system.predict(slice, &documents)?;
            let mut evaluation =
                claim.evaluate(&TestSet::of(&documents), &probabilities, predicted)?;
            evaluation.invalid = invalid;
            if matches!(system, System::Cuts { .. }) {
                evaluation.ap = None;
            }
            record.evaluations.insert(id.clone(), evaluation);
        }
        Ok(())
    }

    /// An error's text without this machine's folders, since failures are committed too.
    pub(crate) fn without_folders(&self, message: &str) -> String {
        let mut message = message.to_owned();
        let Setup { store, cache, out, .. } = &self.setup;
        let mut folders = vec![(store, "STORE"), (cache, "CACHE"), (out, "OUT")];
        folders.extend(self.setup.mirror.iter().map(|mirror| (mirror, "MIRROR")));
        for (folder, name) in folders {
            message = message.replace(&*folder.to_string_lossy(), name);
        }
        for input in self.inputs().into_iter().filter(|input| input.is_absolute()) {
            if let Some(folder) = input.parent().filter(|folder| folder.parent().is_some()) {
                message = message.replace(&*folder.join("").to_string_lossy(), "");
            }
        }
        message
    }

    /// The name or path of each corpus, vector source and file that the run reads.
    fn inputs(&self) -> Vec<&Path> {
        let mut inputs: Vec<&Path> =
            self.assets.iter().map(|asset| Path::new(asset.source())).collect();
        inputs.extend(self.tests.iter().map(|(_, slice)| slice.corpus()));
        match &self.source {
            Source::Baseline => {}
            Source::External { file, dev, .. } => {
                inputs.push(&file.path);
                inputs.extend(dev.iter().flat_map(Sum::slices).map(Slice::corpus));
            }
            Source::Trained { data, init } => {
                inputs.extend(data.train.slices().chain(data.dev.slices()).map(Slice::corpus));
                inputs.extend(init.iter().map(|file| &*file.path));
            }
        }
        inputs
    }
}
