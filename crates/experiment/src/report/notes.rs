//! What a reader must be told beside the figures.

use std::collections::BTreeSet;

use dsgseg_metrics::Metric;
use serde_json::Value;

use crate::records::{ColumnData, Machine, Record, Row};
use crate::report::columns::ScoreColumn;
use crate::report::paper;
use crate::report::results::{ModelRow, Results, heading};
use crate::report::table::{UNAVAILABLE, grouped, listed};

/// How every note on the paper's figures begins.
pub(crate) const NOT_OURS: &str =
    "Figures labelled \"paper\" are not our measurements: Xu, Jiang and Li (2021) report them";

/// A failure's message is cut here; its record keeps the rest.
const MAX_MESSAGE_CHARS: usize = 240;

/// The training corpus, vectors, scale, backends and seeds behind these models' figures.
pub(crate) fn setup(results: &Results, models: &[&ModelRow]) -> Vec<(&'static str, String)> {
    let manifest = results.manifest;
    let records = || models.iter().flat_map(|model| model.records());
    let backends: BTreeSet<_> = records().map(|record| &record.machine.backend).collect();
    let seeds: BTreeSet<_> = records().filter_map(|record| record.key.seed).collect();
    let rows_with = |key: &str, value: Value| {
        let has_it = |record: &Record| record.key.settings.get(key) == Some(&value);
        rows_where(models, |model| model.records().any(has_it)).unwrap_or_default()
    };
    let mut setup = vec![
        ("Experiment", manifest.experiment.clone()),
        ("Training corpus", manifest.corpus.clone()),
        ("Vectors", manifest.vectors.clone()),
        ("Scale", manifest.scale.clone()),
        ("Backend", listed(backends)),
        ("With bf16 products", rows_with("precision", "bf16".into())),
        ("With BERT set to 8 bits", rows_with("bert.int8", true.into())),
        ("Seeds", listed(seeds.iter().map(u64::to_string))),
    ];
    setup.retain(|(_, value)| !value.is_empty());
    setup
}

/// The labels of the rows of which something holds, as a phrase; `None` if there are none.
pub(crate) fn rows_where(
    models: &[&ModelRow],
    holds: impl Fn(&ModelRow) -> bool,
) -> Option<String> {
    phrase(models.iter().filter(|model| holds(model)).map(|model| model.row.label.clone()))
}

fn phrase(items: impl IntoIterator<Item = String>) -> Option<String> {
    Some(listed(items)).filter(|phrase| !phrase.is_empty())
}

/// A machine in a phrase.
pub(crate) fn machine(Machine { backend, hardware, threads }: &Machine) -> String {
    format!("{hardware}, {backend}, {}", crate::names::count(*threads, "thread"))
}

/// Which test sets each mean covers.
pub(crate) fn means(results: &Results, columns: &[ScoreColumn]) -> Vec<String> {
    let covers = |column: &ScoreColumn| {
        let names = column.datasets.iter().map(|&dataset| results.datasets[dataset].heading());
        format!("{} is the mean of {}.", column.heading, listed(names))
    };
    columns.iter().filter(|column| column.is_mean).map(covers).collect()
}

/// Which test sets were sampled, and any warnings about the data.
pub(crate) fn test_sets(results: &Results) -> Vec<String> {
    let mut samples = Vec::new();
    for dataset in &results.datasets {
        let scored = dataset.test_set.documents.len();
        if let ColumnData::Present { sampled_from: Some(whole), .. } = dataset.column.data
            && scored < whole
        {
            samples.push(format!(
                "{} of {} ({})",
                grouped(scored),
                grouped(whole),
                dataset.heading()
            ));
        }
    }
    let note =
        phrase(samples).map(|sets| format!("Only a sample of the documents was scored: {sets}."));
    note.into_iter().chain(results.manifest.warnings.clone()).collect()
}

/// Why test sets are missing.
pub(crate) fn missing(results: &Results) -> Vec<String> {
    let missing = results.manifest.columns.iter().filter_map(|column| match &column.data {
        ColumnData::Unavailable { reason } => Some((heading(column).to_owned(), reason.as_str())),
        ColumnData::Present { .. } => None,
    });
    explain(UNAVAILABLE, missing)
}

/// What the scores labelled "paper" are.
pub(crate) fn paper(results: &Results) -> String {
    let mut note = format!(
        "{NOT_OURS}, training on WIKI-10K with Google News vectors over 5 seeds. Their means are \
         taken here over the same columns as ours."
    );
    if results.manifest.columns.iter().any(|column| heading(column) == paper::STAND_IN) {
        note +=
            " For wiki-standin, the paper's figure is for WIKI-10K, a different set of documents.";
    }
    note
}

/// Why a finished seed has no average precision, and which rows have it from only some.
pub(crate) fn average_precision(models: &[&ModelRow]) -> Option<String> {
    let (mut is_missing, mut partial) = (false, Vec::new());
    for model in models {
        let (measured, finished) =
            (model.runs_with(Metric::AveragePrecision).len(), model.runs.len());
        is_missing |= measured < finished;
        if 0 < measured && measured < finished {
            partial.push(format!("{} (n={measured} of {finished})", model.row.label));
        }
    }
    let mut note =
        "Older records have no average precision, nor has a row that gives only cuts.".to_owned();
    if let Some(rows) = phrase(partial) {
        note += &format!(" It is from only some of the finished seeds of {rows}.");
    }
    is_missing.then_some(note)
}

/// What variants are, and why rows are marked, have a single run, or have fewer than planned.
pub(crate) fn models(results: &Results, models: &[&ModelRow]) -> Vec<String> {
    let mut notes: Vec<String> = Vec::new();
    if models.iter().any(|model| model.hardly_cuts()) {
        notes.push(
            "† Hardly cuts: at most a tenth as often as the reference, on every test set.".into(),
        );
    }
    if models.iter().any(|model| model.cuts_almost_every_gap()) {
        notes.push("§ Cuts almost every gap: at least nine in ten, on every test set.".into());
    }
    if let Some(rows) = rows_where(models, |model| model.is_seedless()) {
        notes.push(format!("One run stands for every seed of {rows}, where nothing is random."));
    }
    for model in models {
        notes.extend(what_it_is(model).filter(|note| !notes.contains(note)));
        notes.extend(invalid_answers(model));
    }
    if models.iter().any(|model| !model.runs.is_empty() && !model.failures.is_empty()) {
        notes.push("‡ Some of the row's runs failed.".into());
    }
    if let Some(rows) = phrase(models.iter().filter_map(|model| capped(model))) {
        notes.push(format!("The number of training documents was capped: {rows}."));
    }
    notes.extend(not_blind(results, models));
    notes
}

/// A sentence on a row that is no built-in model.
fn what_it_is(model: &ModelRow) -> Option<String> {
    let Row { label, model: base, changes, external, init, .. } = &*model.row;
    let with = phrase(changes.clone()).map(|changes| format!(" with {changes}"));
    Some(if model.is_choice {
        format!("{label} takes, for each seed and fold, the row of its grid with the best dev Pk.")
    } else if let Some(what) = external {
        format!("{label} is {what}. It was not trained here, so it may have seen the test sets.")
    } else if let Some(init) = init {
        format!("{} is {init}, fine-tuned{}.", label.split(' ').next()?, with.unwrap_or_default())
    } else {
        format!("{label} is {base}{}.", with?)
    })
}

/// A note on how often another system gave no valid answer, for `invalid = "never-cut"`.
fn invalid_answers(model: &ModelRow) -> Option<String> {
    let evaluations = || model.runs.iter().flat_map(|run| &run.evaluations);
    let invalid = evaluations().filter_map(|evaluation| evaluation.invalid).reduce(|a, b| a + b)?;
    let all: usize = evaluations().map(|evaluation| evaluation.predicted.len()).sum();
    let (label, invalid, all) = (&model.row.label, grouped(invalid), grouped(all));
    let mut note =
        format!("{label} has a missing or invalid answer for {invalid} of {all} documents");
    if model.runs.len() > 1 {
        note += &format!(", counted over its {} seeds", model.runs.len());
    }
    Some(note + ". Those are scored as never cutting.")
}

/// The row and its training set's size, if `train.documents` capped it and the label does not say so.
fn capped(model: &ModelRow) -> Option<String> {
    let (part, training) = model.trainings().next()?;
    let is_capped = part.record.key.settings.contains_key("train.documents");
    let is_unsaid = is_capped && !model.row.label.contains("train.documents=");
    is_unsaid.then(|| format!("{} on {}", model.row.label, grouped(training.documents)))
}

/// Why rows could not run, and how runs failed.
pub(crate) fn unfinished(models: &[&ModelRow]) -> Vec<String> {
    let rows = models.iter().map(|model| &model.row);
    let unavailable = rows.filter_map(|row| Some((row.label.clone(), row.unavailable.as_deref()?)));
    let failures = models.iter().flat_map(|model| model.failures.iter().cloned());
    [explain("Not run", unavailable), explain("‡ Failed", failures)].concat()
}

/// The caution that goes with our own recipes' scores on the paper's test sets.
pub(crate) fn not_blind(results: &Results, models: &[&ModelRow]) -> Option<String> {
    results.datasets.iter().find_map(|dataset| paper::test_set(dataset.heading()))?;
    let is_scored =
        |name: &&str| models.iter().any(|model| model.row.model == *name && !model.runs.is_empty());
    let names: Vec<&str> =
        ["dsg-seg-plus", "dsg-plus", "dsg-deep"].into_iter().filter(is_scored).collect();
    let subject = match names[..] {
        [] => return None,
        [name] => format!("{name} is ours, not the paper's, and its"),
        _ => format!("{} are ours, not the paper's, and their", listed(names)),
    };
    Some(format!(
        "{subject} test scores are not blind: the augmentation was designed knowing what Choi, \
         Cities and Elements look like, and five prototype variants were scored on the test sets."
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
    let note = |(reason, names)| format!("{state} ({}): {}", listed(names), sentence(reason));
    groups.into_iter().map(note).collect()
}

/// A message from elsewhere, made short and given a full stop.
fn sentence(message: &str) -> String {
    let message = message.trim().trim_end_matches('.');
    match message.char_indices().nth(MAX_MESSAGE_CHARS) {
        Some((cut, _)) => format!("{}…", &message[..cut]),
        None => format!("{message}."),
    }
}
