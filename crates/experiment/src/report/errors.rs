//! A run's worst documents, with its missed, false and near cuts among their sentences.

use std::collections::BTreeMap;
use std::path::Path;

use dsgseg_corpus::Document;
use dsgseg_metrics::{Counts, CutKind, classify_cuts};

use crate::records::{Output, Store, TestSet, Text};
use crate::report::Error;
use crate::report::choice::results_of;
use crate::report::render::plain;
use crate::report::results::Dataset;
use crate::report::run::{Run, count};
use crate::report::table::listed;

/// Documents with fewer Pk windows than this rank last. One slip gives them a Pk near 100, so they
/// would crowd out real failures.
const MIN_WINDOWS: usize = 10;

/// Which of a row's errors to show.
pub struct ErrorsOptions<'a> {
    /// By default, the first that has finished.
    pub seed: Option<u64>,
    /// By default, all test sets.
    pub dataset: Option<&'a str>,
    /// How many documents.
    pub limit: usize,
    /// How many sentences on each side of an error.
    pub context: usize,
    /// Where the text is looked for, if the folder does not hold it.
    pub store: &'a Store,
    /// Gives a corpus's document by name, if the store does not hold its text either.
    pub find_document: &'a mut FindDocument<'a>,
}

type FindDocument<'a> = dyn FnMut(&str, &str) -> Option<Document> + 'a;

/// A row's worst documents with its errors in their text, laid out for a terminal.
pub fn errors(folder: &Path, label: &str, options: &mut ErrorsOptions) -> Result<String, Error> {
    let mut output = Output::read(folder)?;
    for id in output.test_sets.keys() {
        if !output.texts.contains_key(id)
            && let Some(text) = options.store.text(id)?
        {
            output.texts.insert(id.clone(), text);
        }
    }
    let results = results_of(&output);
    let model = results.scored(label)?;
    let is_asked =
        |run: &&Run| model.is_seedless() || options.seed.is_none() || run.seed == options.seed;
    let Some(run) = model.runs.iter().find(is_asked) else {
        let seeds = listed(model.runs.iter().map(Run::seed));
        return Err(results.lacks(format!("such run; the finished seeds of `{label}` are {seeds}")));
    };
    let mut datasets = &results.datasets[..];
    if let Some(name) = options.dataset {
        let is_named = |set: &&Dataset| set.heading() == name || set.column.corpus == name;
        let Some(dataset) = datasets.iter().find(is_named) else {
            let known = listed(datasets.iter().map(Dataset::heading));
            return Err(results.lacks(format!("test set `{name}`; they are {known}")));
        };
        datasets = std::slice::from_ref(dataset);
    }

    let seed = run.seed.map(|seed| format!(", seed {seed},")).unwrap_or_default();
    let mut lines =
        vec![format!("The worst documents of {label}{seed} in {}", results.manifest.experiment)];
    let mut cases = worst(datasets, run, options.limit);
    for case in &mut cases {
        if !case.has_text()
            && let Some(document) =
                (options.find_document)(&case.dataset.column.corpus, case.name())
        {
            let documents = [document];
            case.take_text(&TestSet::of(&documents), 0, &Text::of(&documents));
        }
        lines.extend([String::new(), case.title()]);
        for step in case.steps(options.context, usize::MAX) {
            lines.push(match step {
                Step::Sentence(number, text) => format!("{number:>6}  {text}"),
                Step::Cut(_, label) => format!("        ──── {label} ────"),
                Step::Heading(heading) => format!("        [{heading}]"),
                Step::Omission => "     ⋮".to_owned(),
            });
        }
    }
    if cases.is_empty() {
        lines.push("It made no error.".to_owned());
    } else if !cases.iter().all(Case::has_text) {
        lines
            .extend([String::new(), "Some text is not on this machine; pass --mirror DIR.".into()]);
    }
    Ok(lines.iter().map(|line| plain(line.trim_end()) + "\n").collect())
}

/// One run's errors in one document.
pub(crate) struct Case<'a> {
    dataset: &'a Dataset<'a>,
    document: usize,
    counts: Counts,
    /// Each gap where either side cuts, in order.
    cuts: Vec<(usize, CutKind)>,
    text: Option<Vec<String>>,
    /// The level and the words of each heading, by its gap.
    headings: BTreeMap<usize, String>,
}

/// One line of a document as it is shown.
pub(crate) enum Step<'a> {
    /// Its number, counting from 1, and its text, which is empty if unavailable.
    Sentence(usize, &'a str),
    /// The kind, and what to call it.
    Cut(CutKind, &'static str),
    Heading(&'a str),
    Omission,
}

/// Up to `limit` documents with an error, highest Pk first.
pub(crate) fn worst<'a>(datasets: &'a [Dataset], run: &Run, limit: usize) -> Vec<Case<'a>> {
    let mut cases = Vec::new();
    for dataset in datasets {
        let predicted = &dataset.evaluation(run).predicted;
        for (document, counts) in count(dataset.test_set, predicted).into_iter().enumerate() {
            if predicted[document] != dataset.test_set.references[document] {
                cases.push(Case {
                    dataset,
                    document,
                    counts,
                    cuts: Vec::new(),
                    text: None,
                    headings: BTreeMap::new(),
                });
            }
        }
    }
    let badness = |Case { counts, .. }: &Case| {
        (counts.windows() >= MIN_WINDOWS, counts.pk(), counts.pk_errors())
    };
    cases.sort_by(|a, b| badness(b).partial_cmp(&badness(a)).expect("Pk is a number"));
    cases.truncate(limit);
    for case in &mut cases {
        let reference = &case.dataset.test_set.references[case.document];
        let predicted = &case.dataset.evaluation(run).predicted[case.document];
        case.cuts = classify_cuts(&reference.gaps(), &predicted.gaps());
        let no_text = Text::default();
        case.take_text(case.dataset.test_set, case.document, case.dataset.text.unwrap_or(&no_text));
    }
    cases
}

impl Case<'_> {
    /// Takes the sentences and the headings of one of a test set's documents. A heading whose words
    /// are unknown still has its level.
    fn take_text(&mut self, test_set: &TestSet, document: usize, text: &Text) {
        let name = &test_set.documents[document];
        self.text = text.documents.get(name).cloned();
        for gap in 0..self.sentences() {
            let Some(level) = test_set.level(document, gap) else { continue };
            let mut heading = format!("level {level} heading");
            if let Some(words) = text.headings.get(name).and_then(|headings| headings.get(&gap)) {
                heading += &format!(": {words}");
            }
            self.headings.insert(gap, heading);
        }
    }

    fn name(&self) -> &str {
        &self.dataset.test_set.documents[self.document]
    }

    fn sentences(&self) -> usize {
        self.dataset.test_set.references[self.document].sentences()
    }

    pub(crate) fn title(&self) -> String {
        let (corpus, name) = (self.dataset.heading(), self.name());
        let (pk, sentences) = (self.counts.pk(), self.sentences());
        let [right, near, missed, wrong] = self.counts.cuts();
        format!(
            "{corpus}: {name}. Pk {pk:.1} on {sentences} sentences; cuts: {missed} missed, \
             {wrong} false, {near} near, {right} right"
        )
    }

    pub(crate) fn has_text(&self) -> bool {
        self.text.as_ref().is_some_and(|text| text.len() == self.sentences())
    }

    /// The first `most` errors, with `context` sentences on each side.
    pub(crate) fn steps(&self, context: usize, most: usize) -> Vec<Step<'_>> {
        let text = self.text.as_ref().filter(|_| self.has_text());
        let (mut steps, mut next, sentences) = (Vec::new(), 0, self.sentences());
        for &(gap, _) in self.cuts.iter().filter(|(_, kind)| *kind != CutKind::Right).take(most) {
            let start = (gap + 1).saturating_sub(context).max(next);
            if start > next {
                steps.push(Step::Omission);
            }
            next = (gap + 1).saturating_add(context).min(sentences);
            for sentence in start..next {
                if let Ok(cut) = self.cuts.binary_search_by_key(&sentence, |(gap, _)| gap + 1) {
                    let (_, kind) = self.cuts[cut];
                    steps.push(Step::Cut(kind, label(kind)));
                }
                if sentence > 0
                    && let Some(heading) = self.headings.get(&(sentence - 1))
                {
                    steps.push(Step::Heading(heading));
                }
                steps.push(Step::Sentence(sentence + 1, text.map_or("", |text| &text[sentence])));
            }
        }
        if next < sentences {
            steps.push(Step::Omission);
        }
        steps
    }
}

fn label(kind: CutKind) -> &'static str {
    match kind {
        CutKind::Right => "right cut",
        CutKind::Missed => "missed cut",
        CutKind::False => "false cut",
        CutKind::Near => "near cut",
        CutKind::NearlyFound => "the boundary that it is near",
    }
}
