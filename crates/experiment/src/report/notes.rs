//! What a reader must be told beside the figures.

use std::collections::BTreeSet;

use crate::records::{ColumnData, Machine, Row};
use crate::report::columns::ScoreColumn;
use crate::report::paper;
use crate::report::results::{ModelRow, Results, heading};
use crate::report::table::{UNAVAILABLE, grouped, listed};

/// A failure's message is cut here; its record keeps the rest.
const MAX_MESSAGE_CHARS: usize = 240;

/// The training corpus, vectors, scale, backends and seeds behind these models' figures.
pub(crate) fn setup(results: &Results, models: &[&ModelRow]) -> Vec<(&'static str, String)> {
    let manifest = results.manifest;
    let records = || models.iter().flat_map(|model| model.records());
    let backends = BTreeSet::from_iter(records().map(|record| &record.machine.backend));
    let seeds = BTreeSet::from_iter(records().filter_map(|record| record.key.seed));
    let in_bf16 = models.iter().filter(|model| {
        let mut precisions =
            model.records().filter_map(|record| record.key.settings.get("precision"));
        precisions.any(|precision| precision == "bf16")
    });
    let mut setup = vec![
        ("Experiment", manifest.experiment.clone()),
        ("Training corpus", manifest.corpus.clone()),
        ("Vectors", manifest.vectors.clone()),
        ("Scale", manifest.scale.clone()),
        ("Backend", listed(backends)),
        ("With bf16 products", listed(in_bf16.map(|model| &model.row.label))),
        ("Seeds", listed(seeds.iter().map(u64::to_string))),
    ];
    setup.retain(|(_, value)| !value.is_empty());
    setup
}

/// A machine in a phrase.
pub(crate) fn machine(machine: &Machine) -> String {
    let Machine { backend, hardware, threads } = machine;
    let plural = if *threads == 1 { "" } else { "s" };
    format!("{hardware}, {backend}, {threads} thread{plural}")
}

/// Which test sets each mean covers.
pub(crate) fn means(results: &Results, columns: &[ScoreColumn]) -> Vec<String> {
    let covers = |column: &ScoreColumn| {
        let names = (column.datasets.iter()).map(|&at| results.datasets[at].heading());
        format!("{} is the mean of {}.", column.heading, listed(names))
    };
    let means = columns.iter().filter(|column| column.is_mean);
    means.map(covers).collect()
}

/// Which test sets were sampled, and any warnings about the data.
pub(crate) fn test_sets(results: &Results) -> Vec<String> {
    let sampled = listed(results.datasets.iter().filter_map(|set| {
        let ColumnData::Present { sampled_from, .. } = set.column.data else {
            return None;
        };
        let (scored, whole) = (set.test_set.documents.len(), sampled_from?);
        let name = set.heading();
        (scored < whole).then(|| format!("{} of {} ({name})", grouped(scored), grouped(whole)))
    }));
    let sampled = (!sampled.is_empty())
        .then(|| format!("Only a sample of the documents was scored: {sampled}."));
    sampled.into_iter().chain(results.manifest.warnings.iter().cloned()).collect()
}

/// Why test sets are missing.
pub(crate) fn missing(results: &Results) -> Vec<String> {
    let missing = (results.manifest.columns.iter()).filter_map(|column| match &column.data {
        ColumnData::Unavailable { reason } => Some((heading(column).to_owned(), reason.as_str())),
        ColumnData::Present { .. } => None,
    });
    explain(UNAVAILABLE, missing)
}

/// What the figures labelled "paper" are.
pub(crate) fn paper(results: &Results) -> String {
    let mut note = "Figures labelled \"paper\" are not our measurements: Xu, Jiang and Li (2021) \
        report them, training on WIKI-10K with Google News vectors over 5 seeds. Their means are \
        taken here over the same columns as ours."
        .to_owned();
    if (results.manifest.columns.iter()).any(|column| heading(column) == paper::STAND_IN) {
        note +=
            " For wiki-standin, the paper's figure is for WIKI-10K, a different set of documents.";
    }
    note
}

/// What variants are, and why rows are marked, have a single run, or have fewer than planned.
pub(crate) fn models(models: &[&ModelRow]) -> Vec<String> {
    let mut notes = Vec::new();
    if models.iter().any(|model| model.hardly_cuts()) {
        notes.push(
            "† Hardly cuts: at most a tenth as often as the reference, on every test set."
                .to_owned(),
        );
    }
    if models.iter().any(|model| model.cuts_almost_every_gap()) {
        notes.push("§ Cuts almost every gap: at least nine in ten, on every test set.".to_owned());
    }
    let seedless = models.iter().filter(|model| model.is_seedless());
    let seedless = listed(seedless.map(|model| &model.row.label));
    if !seedless.is_empty() {
        notes
            .push(format!("One run stands for every seed of {seedless}, where nothing is random."));
    }
    for model in models {
        notes.extend(what_it_is(model).filter(|note| !notes.contains(note)));
        notes.extend(invalid_answers(model));
    }
    if models.iter().any(|model| !model.runs.is_empty() && !model.failures.is_empty()) {
        notes.push("‡ Some of the row's runs failed.".to_owned());
    }
    notes.extend(capped(models));
    notes.extend(dsg_plus(models));
    notes
}

/// A sentence on a row that is no built-in model.
fn what_it_is(model: &ModelRow) -> Option<String> {
    let Row { label, model: base, changes, external, init, .. } = &*model.row;
    let with =
        if changes.is_empty() { String::new() } else { format!(" with {}", listed(changes)) };
    if model.is_choice {
        Some(format!(
            "{label} takes, for each seed and fold, the row of its grid with the best dev Pk."
        ))
    } else if let Some(what) = external {
        Some(format!(
            "{label} is {what}. It was not trained here, so it may have seen the test sets."
        ))
    } else if let Some(init) = init {
        Some(format!("{} is {init}, fine-tuned{with}.", label.split(' ').next()?))
    } else {
        (!changes.is_empty()).then(|| format!("{label} is {base}{with}."))
    }
}

/// A note on how often another system gave no valid answer, for `invalid = "never-cut"`.
fn invalid_answers(model: &ModelRow) -> Option<String> {
    let evaluations = || model.runs.iter().flat_map(|run| &run.evaluations);
    let invalid = evaluations().filter_map(|it| it.invalid).reduce(|a, b| a + b)?;
    let all: usize = evaluations().map(|it| it.predicted.len()).sum();
    let seeds = match model.runs.len() {
        1 => String::new(),
        seeds => format!(", counted over its {seeds} seeds"),
    };
    Some(format!(
        "{} has a missing or invalid answer for {} of {} documents{seeds}. Those are scored as never \
         cutting.",
        model.row.label,
        grouped(invalid),
        grouped(all)
    ))
}

/// A note on the rows whose training set `train.documents` capped, unless their labels say so.
fn capped(models: &[&ModelRow]) -> Option<String> {
    let capped = listed(models.iter().filter_map(|model| {
        let (run, training) = model.trainings().next()?;
        run.record
            .key
            .settings
            .get("train.documents")
            .filter(|_| !model.row.label.contains("train.documents="))?;
        Some(format!("{} on {}", model.row.label, grouped(training.documents)))
    }));
    (!capped.is_empty()).then(|| format!("The number of training documents was capped: {capped}."))
}

/// Why rows could not run, and how runs failed.
pub(crate) fn unfinished(models: &[&ModelRow]) -> Vec<String> {
    let unavailable = (models.iter())
        .filter_map(|model| Some((model.row.label.clone(), model.row.unavailable.as_deref()?)));
    let failures = models.iter().flat_map(|model| model.failures.iter().cloned());
    [explain("Not run", unavailable), explain("‡ Failed", failures)].concat()
}

/// The caution that is printed with every table of dsg-plus's or dsg-seg-plus's scores.
pub(crate) fn dsg_plus(models: &[&ModelRow]) -> Option<String> {
    let is_scored =
        |name: &&str| models.iter().any(|model| model.row.model == *name && !model.runs.is_empty());
    let name = ["dsg-seg-plus", "dsg-plus"].into_iter().find(is_scored)?;
    Some(format!(
        "{name} is ours, not the paper's, and its test scores are not blind: its augmentation was \
         designed knowing what Choi, Cities and Elements look like, and five prototype variants \
         were scored on the test sets."
    ))
}

/// One note for each reason, naming everything that it applies to.
fn explain<'a>(state: &str, reasons: impl Iterator<Item = (String, &'a str)>) -> Vec<String> {
    let mut groups: Vec<(&str, Vec<String>)> = Vec::new();
    for (name, reason) in reasons {
        match groups.iter_mut().find(|(known, _)| *known == reason) {
            Some((_, names)) => names.push(name),
            None => groups.push((reason, vec![name])),
        }
    }
    (groups.into_iter())
        .map(|(reason, names)| format!("{state} ({}): {}", listed(names), sentence(reason)))
        .collect()
}

/// A message from elsewhere, made short and given a full stop.
fn sentence(message: &str) -> String {
    let message = message.trim().trim_end_matches('.');
    match message.char_indices().nth(MAX_MESSAGE_CHARS) {
        Some((cut, _)) => format!("{}…", &message[..cut]),
        None => format!("{message}."),
    }
}
