//! One document of each test set, with every model's cuts.

use dsgseg_corpus::Segmentation;

use super::chart::{Figure, Panel};
use super::figures::Figures;
use super::folded;
use crate::report::render::escape_html;
use crate::report::results::{Dataset, Results};

/// A test set's example: the reference's cuts first, then each model's.
struct Sample<'a> {
    dataset: &'a Dataset<'a>,
    title: String,
    cuts: Vec<(&'a str, &'a Segmentation)>,
}

pub(super) fn render(results: &Results, figures: &mut Figures) -> String {
    let samples: Vec<_> =
        (results.datasets.iter()).filter_map(|dataset| Sample::of(results, dataset)).collect();
    if samples.is_empty() {
        return String::new();
    }
    let mut texts: String = samples.iter().filter_map(Sample::text).collect();
    if texts.is_empty() {
        texts = "<p class=\"notes\">The documents' text belongs to the corpora, and is left out \
            of this copy.</p>\n"
            .to_owned();
    }
    let key = [
        ("tick true", "a true boundary"),
        ("tick", "a cut exactly on one"),
        ("tick wrong", "a cut elsewhere"),
    ];
    let strips = figures.add("examples", &key, samples.iter().map(Sample::strip));
    format!("<h3>A document from each test set, chosen in the same way</h3>\n{strips}{texts}")
}

impl<'a> Sample<'a> {
    fn of(results: &'a Results, dataset: &'a Dataset) -> Option<Self> {
        let document = dataset.test_set.example()?;
        let mut cuts = vec![("reference", &dataset.test_set.references[document])];
        cuts.extend(results.finished().map(|model| {
            let predicted = &dataset.evaluation(&model.runs[0]).predicted[document];
            (model.row.label.as_str(), predicted)
        }));
        let name = &dataset.test_set.documents[document];
        Some(Self { dataset, title: format!("{}: {name}", dataset.heading()), cuts })
    }

    /// A row of ticks for each segmentation.
    fn strip(&self) -> Figure {
        let reference = self.cuts[0].1;
        let labels: Vec<_> = self.cuts.iter().map(|(label, _)| *label).collect();
        let (mut panel, (left, right)) = Panel::with_rows(&labels);
        let sentences = reference.sentences().max(1) as f64;
        let x = |sentence: usize| left + (right - left) * sentence as f64 / sentences;
        for cut in starts(reference) {
            panel.vertical("band", x(cut));
        }
        for (row, (_, cuts)) in self.cuts.iter().enumerate() {
            let y = Panel::row(row);
            panel.path("grid", &[(left, y), (right, y)], "");
            for cut in starts(cuts) {
                let class = match (row, starts(reference).any(|truth| truth == cut)) {
                    (0, _) => "tick true",
                    (_, true) => "tick",
                    (_, false) => "tick wrong",
                };
                panel.path(class, &[(x(cut), y - 5.0), (x(cut), y + 5.0)], "");
            }
        }
        let caption = format!("{} sentences", reference.sentences());
        panel.text("end", (right, Panel::row(labels.len()) + 4.0), &caption);
        panel.figure(&self.title)
    }

    /// The sentences, and between them the labels of the rows that cut there.
    fn text(&self) -> Option<String> {
        let mut items = String::new();
        for (position, sentence) in self.dataset.example_text?.iter().enumerate() {
            let starts_here = |cuts: &Segmentation| starts(cuts).any(|cut| cut == position);
            let tags: String = (self.cuts.iter())
                .filter(|(_, cuts)| starts_here(cuts))
                .map(|(label, _)| format!("<span>{}</span>", escape_html(label)))
                .collect();
            if !tags.is_empty() {
                let class = if starts_here(self.cuts[0].1) { "cut true" } else { "cut" };
                items += &format!("<div class=\"{class}\">{tags}</div>\n");
            }
            items += &format!("<p><b>{position}</b>{}</p>\n", escape_html(sentence));
        }
        let document = format!("<div class=\"document\">\n{items}</div>\n");
        Some(folded(&format!("Read {}", self.title), &document))
    }
}

/// The sentence after each cut.
fn starts(cuts: &Segmentation) -> impl Iterator<Item = usize> {
    cuts.ranges().skip(1).map(|range| range.start)
}
