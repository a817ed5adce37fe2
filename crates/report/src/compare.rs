//! Two rows side by side, with the statistics that say whether they differ.

use dsgseg_metrics::{Comparison, Difference, Paired, RESAMPLES};

use crate::columns::ScoreColumn;
use crate::metric::Metric::Pk;
use crate::results::{ModelRow, Results};
use crate::table::{Cell, Line, Table, decimal, grouped, listed, signed, strings};
use crate::{Error, notes};

/// With fewer seeds, the bootstrap sees too little of how training varies.
const MIN_SEEDS: usize = 3;
/// With fewer documents, a percentile interval is much too narrow.
const MIN_DOCUMENTS: usize = 20;
const SIGNIFICANCE: f64 = 0.05;

/// Each seed's scores, and the differences with their verdicts.
pub(crate) fn tables(results: &Results, first: &str, second: &str) -> Result<[Table; 2], Error> {
    let models = [find(results, first)?, find(results, second)?];
    let mut columns = ScoreColumn::standard(results);
    columns.retain(|column| !column.datasets.is_empty());
    let pairs: Vec<_> = (0..results.datasets.len())
        .map(|dataset| {
            let [first, second] = models
                .map(|model| Vec::from_iter(model.runs.iter().map(|run| &run.counts[dataset][..])));
            Paired { first, second }
        })
        .collect();
    let all = Comparison::of(&pairs);
    let difference = |column: &ScoreColumn| match column.datasets[..] {
        [only] => all.corpora[only],
        ref some if some.len() == pairs.len() => all.mean,
        ref some => Comparison::of(&Vec::from_iter(some.iter().map(|&at| pairs[at].clone()))).mean,
    };
    let differences = Table {
        title: format!("{first} less {second}, in points of Pk (below zero, {first} is better)"),
        header: strings(["Corpus", "Verdict", "Documents", "Difference", "95% interval", "p"]),
        text_columns: 2,
        lines: (columns.iter())
            .map(|column| line(results, models, column, difference(column)))
            .collect(),
        notes: explain(results, models, &columns),
        ..Table::default()
    };
    Ok([seeds_table(results, models, &columns), differences])
}

fn find<'a>(results: &'a Results, label: &str) -> Result<&'a ModelRow<'a>, Error> {
    let (experiment, label) = (results.manifest.experiment.clone(), label.to_owned());
    match results.model(&label) {
        Some(model) if !model.runs.is_empty() && !results.datasets.is_empty() => Ok(model),
        Some(_) => Err(Error::NoRuns { experiment, label }),
        None => {
            let labels = || results.models.iter().map(|model| model.row.label.as_str());
            let hint = dsgseg_text::did_you_mean(&label, labels())
                .unwrap_or_else(|| format!("its rows are {}", listed(labels())));
            Err(Error::UnknownRow { experiment, label, hint })
        }
    }
}

fn seeds_table(results: &Results, models: [&ModelRow; 2], columns: &[ScoreColumn]) -> Table {
    let mut lines = Vec::new();
    for model in models {
        let line = |seed: String, cells: Vec<Cell>| {
            let names = [model.marked_label(), seed].map(Cell::from);
            Line::ours(names.into_iter().chain(cells))
        };
        for run in &model.runs {
            let score = |column: &ScoreColumn| column.value(Pk, run).map(decimal);
            let scores = columns.iter().filter_map(score).map(Cell::from);
            lines.push(line(run.seed(), scores.collect()));
        }
        if model.runs.len() > 1 {
            let means = (columns.iter()).map(|column| Cell::summary(column.summary(Pk, model)));
            lines.push(line("mean".to_owned(), means.collect()));
        }
    }
    let headings = columns.iter().map(|column| column.heading.as_str());
    Table {
        title: format!("{} of each seed", Pk.title()),
        setup: notes::setup(results, &models),
        header: strings(["Model", "Seed"].into_iter().chain(headings)),
        text_columns: 1,
        lines,
        ..Table::default()
    }
}

fn line(
    results: &Results,
    models: [&ModelRow; 2],
    column: &ScoreColumn,
    found: Difference,
) -> Line {
    let documents: usize =
        (column.datasets.iter()).map(|&at| results.datasets[at].test_set.documents.len()).sum();
    let (low, high) = found.interval;
    let verdict = if documents < MIN_DOCUMENTS {
        "too few documents to tell".to_owned()
    } else if models.into_iter().any(has_too_few_seeds) {
        "too few seeds to tell".to_owned()
    } else if found.p < SIGNIFICANCE && (high < 0.0 || low > 0.0) {
        format!("{} is better", models[usize::from(low > 0.0)].row.label)
    } else {
        "no clear difference".to_owned()
    };
    Line::ours([
        column.heading.clone(),
        verdict,
        grouped(documents),
        signed(found.estimate),
        format!("{} to {}", signed(low), signed(high)),
        format!("{:.4}", found.p),
    ])
}

fn has_too_few_seeds(model: &ModelRow) -> bool {
    !model.is_seedless() && model.runs.len() < MIN_SEEDS
}

fn explain(results: &Results, models: [&ModelRow; 2], columns: &[ScoreColumn]) -> Vec<String> {
    let mut notes = vec![format!(
        "The interval is from {} bootstrap draws of documents and seeds. p is from a paired \
         permutation test over documents, Holm-corrected for the number of corpora ({}); a mean's \
         p is not corrected. A model is called better when p is below {SIGNIFICANCE} and the \
         interval excludes zero.",
        grouped(RESAMPLES),
        results.datasets.len()
    )];
    for model in models.into_iter().filter(|model| has_too_few_seeds(model)) {
        notes.push(format!(
            "{} has too few seeds: {}, where a verdict takes {MIN_SEEDS}. The interval and p hold \
             for these trained models, but miss how much another seed would differ.",
            model.row.label,
            model.runs.len()
        ));
    }
    let small =
        (results.datasets.iter()).filter(|set| set.test_set.documents.len() < MIN_DOCUMENTS);
    let small = listed(small.map(|set| set.heading()));
    if !small.is_empty() {
        notes.push(format!(
            "A verdict takes {MIN_DOCUMENTS} documents; with fewer, as in {small}, the interval \
             is too narrow."
        ));
    }
    if results.datasets.iter().any(|set| set.is_choi()) {
        notes.push(
            "Choi's documents are not independent: they are assembled from one small pool of \
             passages, so its interval and p overstate certainty."
                .to_owned(),
        );
    }
    notes.extend(notes::means(results, columns));
    notes.extend(notes::test_sets(results));
    notes.extend(notes::models(&models));
    notes
}
