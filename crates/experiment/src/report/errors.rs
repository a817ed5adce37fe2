//! A run's worst documents, with its missed, false and near cuts among their sentences.

use std::borrow::Cow;

use dsgseg_metrics::{Counts, CutKind, classify_cuts};

use crate::report::render::plain;
use crate::report::results::{Dataset, ModelRow, Results};
use crate::report::run::{Run, count};
use crate::report::table::listed;
use crate::report::{Error, ErrorsOptions};

/// Documents with fewer Pk windows than this rank last. One slip gives them a Pk near 100, so they
/// would crowd out real failures.
const MIN_WINDOWS: usize = 10;

pub(crate) struct Case<'a> {
    dataset: &'a Dataset<'a>,
    name: &'a str,
    counts: Counts,
    sentences: usize,
    cuts: Vec<(usize, CutKind)>,
    text: Option<Cow<'a, [String]>>,
}

/// One line of a document as it is shown.
pub(crate) enum Step<'a> {
    /// Its number, counting from 1, and its text, which is empty if unavailable.
    Sentence(usize, &'a str),
    /// The kind, and what to call it.
    Cut(CutKind, &'static str),
    Omission,
}

/// Up to `limit` documents with an error, highest Pk first.
pub(crate) fn worst<'a>(
    results: &'a Results,
    run: &Run,
    only: Option<&str>,
    limit: usize,
) -> Vec<Case<'a>> {
    let mut all = Vec::new();
    for dataset in &results.datasets {
        if only.is_none_or(|name| [dataset.heading(), &dataset.column.corpus].contains(&name)) {
            let counts = count(dataset.test_set, &dataset.evaluation(run).predicted);
            let wrong = counts.iter().enumerate().filter(|(_, it)| it.cuts()[1..] != [0; 3]);
            all.extend(wrong.map(|(place, counts)| (dataset, place, *counts)));
        }
    }
    all.sort_by(|(.., a), (.., b)| {
        let is_long = |it: &Counts| it.windows() >= MIN_WINDOWS;
        is_long(b)
            .cmp(&is_long(a))
            .then(b.pk().total_cmp(&a.pk()))
            .then(b.pk_errors().cmp(&a.pk_errors()))
    });
    let case = |(dataset, place, counts): (&'a Dataset<'a>, usize, Counts)| {
        let (name, reference) =
            (&dataset.test_set.documents[place], &dataset.test_set.references[place]);
        let cuts =
            classify_cuts(&reference.gaps(), &dataset.evaluation(run).predicted[place].gaps());
        let text = dataset.text.and_then(|text| Some(text.get(name)?.into()));
        Case { dataset, name, counts, sentences: reference.sentences(), cuts, text }
    };
    all.into_iter().take(limit).map(case).collect()
}

impl Case<'_> {
    pub(crate) fn title(&self) -> String {
        let [right, near, missed, wrong] = self.counts.cuts();
        format!(
            "{}: {}. Pk {:.1} on {} sentences; cuts: {missed} missed, {wrong} false, {near} near, {right} right",
            self.dataset.heading(),
            self.name,
            self.counts.pk(),
            self.sentences,
        )
    }

    pub(crate) fn has_text(&self) -> bool {
        self.text.as_ref().is_some_and(|text| text.len() == self.sentences)
    }

    /// The first `most` errors, with `context` sentences on each side.
    pub(crate) fn steps(&self, context: usize, most: usize) -> Vec<Step<'_>> {
        let text = self.text.as_deref().filter(|_| self.has_text());
        let (mut steps, mut next) = (Vec::new(), 0);
        for &(gap, _) in self.cuts.iter().filter(|(_, kind)| *kind != CutKind::Right).take(most) {
            let start = (gap + 1).saturating_sub(context).max(next);
            steps.extend((start > next).then_some(Step::Omission));
            next = (gap + 1).saturating_add(context).min(self.sentences);
            for place in start..next {
                let before = self.cuts.binary_search_by_key(&place, |(gap, _)| gap + 1).ok();
                steps.extend(before.map(|at| Step::Cut(self.cuts[at].1, label(self.cuts[at].1))));
                steps.push(Step::Sentence(place + 1, text.map_or("", |text| &text[place])));
            }
        }
        steps.extend((next < self.sentences).then_some(Step::Omission));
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

/// The worst documents, laid out for a terminal.
pub(crate) fn terminal(
    results: &Results,
    model: &ModelRow,
    options: &mut ErrorsOptions,
) -> Result<String, Error> {
    let label = &model.row.label;
    let is_asked =
        |run: &&Run| model.is_seedless() || options.seed.is_none_or(|it| run.seed == Some(it));
    let run = model.runs.iter().find(is_asked).ok_or_else(|| {
        Error::NotFound(format!(
            "the finished seeds of `{label}` are {}",
            listed(model.runs.iter().map(Run::seed))
        ))
    })?;
    let is_known =
        |name| results.datasets.iter().any(|it| [it.heading(), &it.column.corpus].contains(&name));
    if let Some(name) = options.dataset.filter(|name| !is_known(name)) {
        let known = listed(results.datasets.iter().map(Dataset::heading));
        return Err(Error::NotFound(format!("there is no test set `{name}`; they are {known}")));
    }

    let seed = run.seed.map(|seed| format!(", seed {seed},")).unwrap_or_default();
    let mut lines =
        vec![format!("The worst documents of {label}{seed} in {}", results.manifest.experiment)];
    let mut cases = worst(results, run, options.dataset, options.limit);
    for case in &mut cases {
        if case.text.is_none() {
            case.text = (options.find_text)(&case.dataset.column.corpus, case.name).map(Cow::from);
        }
        lines.extend([String::new(), case.title()]);
        lines.extend(case.steps(options.context, usize::MAX).into_iter().map(|step| match step {
            Step::Sentence(number, text) => format!("{number:>6}  {text}"),
            Step::Cut(_, label) => format!("        ──── {label} ────"),
            Step::Omission => "     ⋮".to_owned(),
        }));
    }
    if cases.is_empty() {
        lines.push("It made no error.".to_owned());
    } else if !cases.iter().all(Case::has_text) {
        lines.extend([
            String::new(),
            "Some text is neither in this folder nor at hand; pass --mirror DIR.".into(),
        ]);
    }
    Ok(lines.iter().map(|line| plain(line.trim_end()) + "\n").collect())
}
