//! Table 5: what each model costs to train.

use std::collections::{BTreeMap, BTreeSet};

use dsgseg_metrics::Summary;
use dsgseg_train::{StateCache, Training};

use crate::records::Machine;
use crate::report::results::{ModelRow, Results};
use crate::report::run::Part;
use crate::report::table::{Cell, Line, MISSING, Table, field, grouped, is_least, listed, strings};
use crate::report::{notes, paper};

const HEADER: [&str; 7] =
    ["Model", "Seeds", "Documents", "Batch", "Seconds an epoch", "Parameters", "Peak memory (MB)"];
const FIELDS: [&str; 8] =
    ["model", "seconds", "std", "seeds", "documents", "batch_size", "parameters", "peak_memory_mb"];

/// One trained model's costs, measured on the table's machine.
struct Cost<'a> {
    model: &'a ModelRow<'a>,
    /// Any finished run's training, for what is the same in all of them.
    training: Option<&'a Training>,
    timed_seeds: usize,
    seconds: Option<Summary>,
    memory: Option<f64>,
    state_cache: Option<&'a StateCache>,
}

pub(super) fn table(results: &Results) -> Table {
    let models: Vec<_> = (results.models.iter().filter(|model| needs_training(model))).collect();
    let machine = common_machine(&models);
    let costs: Vec<_> = (models.iter().map(|model| Cost::of(model, machine))).collect();
    let mut table = Table {
        title: "Table 5. Training time, parameters and memory".to_owned(),
        setup: notes::setup(results, &models),
        header: strings(HEADER),
        text_columns: 1,
        data: vec![strings(FIELDS)],
        ..Table::default()
    };
    for cost in &costs {
        table.lines.push(cost.line(&costs));
        table.lines.extend(paper_line(cost.model));
        table.data.push(cost.record());
    }
    table.notes = match machine {
        Some(machine) => explain(machine, &costs),
        None => strings(["No trained model has finished."]),
    };
    if table.lines.iter().any(|line| line.is_paper) {
        table.notes.push(
            "Lines labelled \"paper\" are not our measurements: Xu, Jiang and Li (2021) report \
             them for full-size models on a Tesla M40 GPU."
                .to_owned(),
        );
    }
    table.advice.extend(notes::unfinished(&models));
    table.notes.extend(notes::dsg_plus(&models));
    table
}

/// A row with no finished run is taken to need training unless it is a known baseline.
fn needs_training(model: &ModelRow) -> bool {
    match model.runs.first() {
        _ if model.is_choice || model.row.external.is_some() => false,
        Some(_) => model.trainings().next().is_some(),
        None => !model.is_seedless() && model.row.model != "random",
    }
}

/// The trainings to take times from: those that other work on the machine did not slow down, or all
/// of them if every one was slowed.
fn fit_to_time<'m, 'a>(
    model: &'m ModelRow<'a>,
) -> impl Iterator<Item = (&'m Part<'a>, &'a Training)> {
    let only_held_up = is_only_held_up(model);
    model.trainings().filter(move |(run, _)| only_held_up || !run.record.was_held_up())
}

fn is_only_held_up(model: &ModelRow) -> bool {
    model.trainings().all(|(run, _)| run.record.was_held_up())
}

/// The machine that ran the most models. A tie goes to the one with the most runs.
fn common_machine<'a>(models: &[&ModelRow<'a>]) -> Option<&'a Machine> {
    let mut labels = BTreeMap::<_, Vec<_>>::new();
    for model in models {
        for (run, _) in fit_to_time(model) {
            if let Some(machine) = run.record.only_machine() {
                labels.entry(machine).or_default().push(&model.row.label);
            }
        }
    }
    let most =
        (labels.into_iter()).max_by_key(|(_, runs)| (BTreeSet::from_iter(runs).len(), runs.len()));
    most.map(|(machine, _)| machine)
}

impl<'a> Cost<'a> {
    fn of(model: &'a ModelRow<'a>, machine: Option<&Machine>) -> Self {
        let timed = || {
            fit_to_time(model)
                .filter(|(run, _)| machine.is_some() && run.record.only_machine() == machine)
        };
        // The median ignores an epoch that other work on the machine slowed down.
        let typical_epoch = |training: &Training| {
            Summary::of(training.epochs.iter().map(|epoch| epoch.seconds)).map(|of| of.median)
        };
        Self {
            model,
            training: model.trainings().next().map(|(_, training)| training),
            timed_seeds: BTreeSet::from_iter(timed().map(|(run, _)| run.record.key.seed)).len(),
            seconds: Summary::of(timed().filter_map(|(_, training)| typical_epoch(training))),
            memory: (timed().filter_map(|(run, _)| run.record.peak_memory_mb)).reduce(f64::max),
            state_cache: timed().find_map(|(_, training)| training.state_cache.as_ref()),
        }
    }

    fn line(&self, all: &[Self]) -> Line {
        let count = |of: fn(&Training) -> usize| {
            (self.training).map_or(MISSING.into(), |training| grouped(of(training)).into())
        };
        let batch_size = |cost: &Self| cost.training.map(|training| training.batch_size);
        let seconds = |cost: &Self| cost.seconds.map(|seconds| seconds.mean);
        let parameters = |cost: &Self| cost.training.map(|training| training.parameters);
        let same_batch = all.iter().filter(|cost| batch_size(cost) == batch_size(self));
        let seeds = if self.timed_seeds == self.model.runs.len() {
            self.model.seeds()
        } else {
            format!("{} of {}", self.timed_seeds, self.model.planned_seeds())
        };
        let memory = self.memory.map(|mb| grouped(mb.round() as usize));
        Line::ours([
            self.model.row.label.as_str().into(),
            seeds.into(),
            count(|training| training.documents),
            count(|training| training.batch_size),
            Cell {
                is_best: is_least(seconds(self), same_batch.map(seconds)),
                ..Cell::summary(self.seconds)
            },
            Cell {
                is_best: is_least(parameters(self), all.iter().map(parameters)),
                ..count(|training| training.parameters)
            },
            memory.unwrap_or(MISSING.into()).into(),
        ])
    }

    fn record(&self) -> Vec<String> {
        let count = |of: fn(&Training) -> usize| {
            (self.training).map_or_else(String::new, |training| of(training).to_string())
        };
        vec![
            self.model.row.label.clone(),
            field(self.seconds.map(|of| of.mean)),
            field(self.seconds.and_then(|of| of.deviation)),
            self.timed_seeds.to_string(),
            count(|training| training.documents),
            count(|training| training.batch_size),
            count(|training| training.parameters),
            field(self.memory),
        ]
    }
}

fn paper_line(model: &ModelRow) -> Option<Line> {
    let (seconds, parameters) = paper::cost(model.preset()?)?;
    let (documents, batch) = (paper::TRAINING_DOCUMENTS, paper::BATCH_SIZE);
    let mut cells = strings(["paper", ""]);
    cells.extend([documents, batch, seconds, parameters].map(grouped));
    cells.push(String::new());
    Some(Line::paper(cells))
}

fn explain(machine: &Machine, costs: &[Cost]) -> Vec<String> {
    let mut notes = vec![format!(
        "Time and memory are from one machine: {}. A run's time is its median training pass, \
         without dev scoring; the table gives mean ± standard deviation over seeds, and the most \
         memory that any of them held. The least time and the fewest parameters are in bold.",
        notes::machine(machine)
    )];
    let elsewhere = (costs.iter())
        .filter(|cost| cost.model.records().any(|record| record.only_machine() != Some(machine)));
    let elsewhere = listed(elsewhere.map(|cost| &cost.model.row.label));
    if !elsewhere.is_empty() {
        notes.push(format!(
            "Runs of {elsewhere} on other hardware, backends or thread counts are left out of \
             time and memory."
        ));
    }
    let held_up = costs.iter().filter(|cost| {
        cost.model.records().any(|record| record.machine == *machine && record.was_held_up())
    });
    let held_up = listed(held_up.map(|cost| &cost.model.row.label));
    if !held_up.is_empty() {
        notes.push(format!(
            "Other work on the machine held up runs of {held_up}. They are left out of time and \
             memory, unless the model has no other run."
        ));
    }
    let timed = costs.iter().filter(|cost| cost.seconds.is_some());
    let sizes = BTreeSet::from_iter(timed.filter_map(|cost| Some(cost.training?.batch_size)));
    if sizes.len() > 1 {
        notes.push(format!(
            "Batch sizes differ ({}), so times are compared, and marked, only within one size.",
            listed(sizes.iter().map(usize::to_string))
        ));
    }
    notes.extend(costs.iter().filter_map(|cost| {
        let cache = cost.state_cache?;
        Some(format!(
            "{} read its frozen states from a cache, so its epochs leave out the encoder. Filling \
             the cache took {:.1} seconds and {} MB of disk, once.",
            cost.model.row.label,
            cache.fill_seconds,
            grouped(cache.bytes.div_ceil(1_000_000) as usize)
        ))
    }));
    notes
}
