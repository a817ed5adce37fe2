//! Table 5: what each model costs to train.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use dsgseg_metrics::Summary;
use dsgseg_train::{StateCache, Training};

use crate::records::{Machine, Manifest, Output, Record};
use crate::report::results::{ModelRow, Results};
use crate::report::table::{Cell, Line, MISSING, Table, field, grouped, is_least, listed, strings};
use crate::report::{Error, notes, paper};

const HEADER: [&str; 7] =
    ["Model", "Seeds", "Documents", "Batch", "Seconds an epoch", "Parameters", "Peak memory (MB)"];
const FIELDS: [&str; 8] =
    ["model", "seconds", "std", "seeds", "documents", "batch_size", "parameters", "peak_memory_mb"];

/// One trained model's costs. Its time and memory are from the table's machine.
struct Cost<'a> {
    model: &'a ModelRow<'a>,
    documents: Option<usize>,
    batch_size: Option<usize>,
    parameters: Option<usize>,
    timed_seeds: usize,
    seconds: Option<Summary>,
    memory: Option<f64>,
    state_cache: Option<&'a StateCache>,
}

/// `standin`'s runs differ in machine and precision, so it takes its times from the experiment
/// `timing`, if that is in the folder beside its own.
pub(crate) fn read_timing(folder: &Path, output: &Output) -> Result<Option<Output>, Error> {
    let timing = folder.join("../timing");
    if output.manifest.experiment != "standin" || Manifest::read(&timing)?.is_none() {
        return Ok(None);
    }
    Ok(Some(Output::read(&timing)?))
}

pub(super) fn table(results: &Results) -> Table {
    let mut models = results.all();
    models.retain(|model| needs_training(model));
    let timing = results.timing.map(Results::of);
    let timed_in = timing.as_ref().unwrap_or(results);
    let timed_row =
        |model: &ModelRow| timed_in.models.iter().find(|row| row.row.label == model.row.label);
    let timed: Vec<&ModelRow> = models.iter().filter_map(|model| timed_row(model)).collect();
    let machine = common_machine(&timed);
    let cost = |model| match timed_row(model) {
        Some(timed) => Cost::of(timed, machine),
        None => Cost { documents: None, batch_size: None, ..Cost::of(model, None) },
    };
    let costs: Vec<Cost> = models.iter().copied().map(cost).collect();
    let mut table = Table::new("Table 5. Training time, parameters and memory", HEADER);
    table.data.push(strings(FIELDS));
    for cost in &costs {
        table.lines.push(cost.line(&costs));
        if paper::is_reproduced_by(results.manifest) {
            table.lines.extend(paper_line(cost.model));
        }
        table.data.push(cost.record());
    }
    table.setup = notes::setup(timed_in, &timed);
    if timing.is_some() {
        table.notes.push(format!(
            "The times are from the experiment timing, as the runs of {} differ in machine and \
             precision. A row that it lacks has only its parameters.",
            results.manifest.experiment
        ));
    }
    if let Some(machine) = machine {
        table.notes.extend(explain(machine, &timed, &costs));
    }
    if table.has_paper_lines() {
        table.notes.push(format!("{} for full-size models on a Tesla M40 GPU.", notes::NOT_OURS));
    }
    table.notes.extend(notes::not_blind(results, &models));
    table.advice = notes::unfinished(&models);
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

/// The runs to take times from: those that other work on the machine did not slow down, or all of
/// them if every one was slowed.
fn fit_to_time<'a>(model: &ModelRow<'a>) -> Vec<&'a Record> {
    let (held_up, others): (Vec<_>, Vec<_>) =
        model.records().partition(|record| record.was_held_up());
    if others.is_empty() { held_up } else { others }
}

/// The machine that ran the most models. A tie goes to the one with the most runs.
fn common_machine<'a>(models: &[&ModelRow<'a>]) -> Option<&'a Machine> {
    let mut runs = BTreeMap::<&Machine, Vec<&str>>::new();
    for model in models {
        for machine in fit_to_time(model).into_iter().filter_map(Record::only_machine) {
            runs.entry(machine).or_default().push(&model.row.label);
        }
    }
    let distinct = |labels: &[&str]| labels.iter().collect::<BTreeSet<_>>().len();
    let (machine, _) =
        runs.into_iter().max_by_key(|(_, labels)| (distinct(labels), labels.len()))?;
    Some(machine)
}

impl<'a> Cost<'a> {
    fn of(model: &'a ModelRow<'a>, machine: Option<&Machine>) -> Self {
        let mut timed = fit_to_time(model);
        timed.retain(|record| machine.is_some() && record.only_machine() == machine);
        let trainings = || timed.iter().filter_map(|record| record.training.as_ref());
        // The median ignores an epoch that other work on the machine slowed down.
        let typical_epoch = |training: &Training| {
            Some(Summary::of(training.epochs.iter().map(|epoch| epoch.seconds))?.median)
        };
        let any_training = model.trainings().next().map(|(_, training)| training);
        Self {
            model,
            documents: any_training.map(|training| training.documents),
            batch_size: any_training.map(|training| training.batch_size),
            parameters: any_training.map(|training| training.parameters),
            timed_seeds: timed.iter().map(|record| record.key.seed).collect::<BTreeSet<_>>().len(),
            seconds: Summary::of(trainings().filter_map(typical_epoch)),
            memory: timed.iter().filter_map(|record| record.peak_memory_mb).reduce(f64::max),
            state_cache: trainings().find_map(|training| training.state_cache.as_ref()),
        }
    }

    fn mean_seconds(&self) -> Option<f64> {
        self.seconds.map(|seconds| seconds.mean)
    }

    fn line(&self, all: &[Self]) -> Line {
        let count = |count: Option<usize>| Cell::from(count.map_or(MISSING.to_owned(), grouped));
        let same_batch = all.iter().filter(|cost| cost.batch_size == self.batch_size);
        let is_fastest = is_least(self.mean_seconds(), same_batch.map(Self::mean_seconds));
        let is_smallest = is_least(self.parameters, all.iter().map(|cost| cost.parameters));
        let is_untimed = self.timed_seeds == 0 && !self.model.runs.is_empty();
        Line::ours([
            self.model.row.label.as_str().into(),
            if is_untimed { "not timed".into() } else { self.model.seeds(self.timed_seeds).into() },
            count(self.documents),
            count(self.batch_size),
            Cell { is_best: is_fastest, ..Cell::summary(self.seconds) },
            Cell { is_best: is_smallest, ..count(self.parameters) },
            count(self.memory.map(|megabytes| megabytes.round() as usize)),
        ])
    }

    fn record(&self) -> Vec<String> {
        let count = |count: Option<usize>| count.map(|count| count.to_string()).unwrap_or_default();
        vec![
            self.model.row.label.clone(),
            field(self.mean_seconds()),
            field(self.seconds.and_then(|seconds| seconds.deviation)),
            self.timed_seeds.to_string(),
            count(self.documents),
            count(self.batch_size),
            count(self.parameters),
            field(self.memory),
        ]
    }
}

fn paper_line(model: &ModelRow) -> Option<Line> {
    let (seconds, parameters) = paper::cost(model.preset()?)?;
    let (documents, batch) = (grouped(paper::TRAINING_DOCUMENTS), grouped(paper::BATCH_SIZE));
    Some(Line::paper([
        "paper",
        "",
        &documents,
        &batch,
        &grouped(seconds),
        &grouped(parameters),
        "",
    ]))
}

fn explain(machine: &Machine, models: &[&ModelRow], costs: &[Cost]) -> Vec<String> {
    let mut notes = vec![format!(
        "Time and memory are from one machine: {}. A run's time is its median training pass, \
         without dev scoring; the table gives mean ± standard deviation over seeds, and the most \
         memory that any of them held. The least time and the fewest parameters are in bold.",
        notes::machine(machine)
    )];
    let ran_elsewhere = |record: &Record| record.only_machine() != Some(machine);
    if let Some(rows) = notes::rows_where(models, |model| model.records().any(ran_elsewhere)) {
        notes.push(format!(
            "Runs of {rows} on other hardware, backends or thread counts are left out of time and \
             memory."
        ));
    }
    let was_held_up = |record: &Record| record.machine == *machine && record.was_held_up();
    if let Some(rows) = notes::rows_where(models, |model| model.records().any(was_held_up)) {
        notes.push(format!(
            "Other work on the machine held up runs of {rows}. They are left out of time and \
             memory, unless the model has no other run."
        ));
    }
    let timed = costs.iter().filter(|cost| cost.seconds.is_some());
    let sizes: BTreeSet<usize> = timed.filter_map(|cost| cost.batch_size).collect();
    if sizes.len() > 1 {
        let sizes = listed(sizes.iter().map(usize::to_string));
        notes.push(format!(
            "Batch sizes differ ({sizes}), so times are compared, and marked, only within one size."
        ));
    }
    for cost in costs {
        let Some(cache) = cost.state_cache else { continue };
        notes.push(format!(
            "{} read its frozen states from a cache, so its epochs leave out the encoder. Filling \
             the cache took {:.1} seconds and {} MB of disk, once.",
            cost.model.row.label,
            cache.fill_seconds,
            grouped(cache.bytes.div_ceil(1_000_000) as usize)
        ));
    }
    notes
}
