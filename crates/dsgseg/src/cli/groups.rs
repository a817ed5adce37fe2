//! `eval --by`: scores for each group of documents, beside those of never cutting.

use std::collections::BTreeMap;

use comfy_table::{CellAlignment, Table, presets};
use dsgseg_corpus::{Document, Segmentation};
use dsgseg_metrics::{AveragePrecision, Counts, Summary, cut_above};
use serde::Serialize;

use super::summary::printable;

/// The fewest sentences of each group by length but the first. They are fixed, so that two corpora's
/// rows can be compared.
const LENGTHS: [usize; 5] = [25, 50, 100, 200, 400];

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Grouping {
    /// The corpus's top-level folders
    Folder,
    /// Ranges of the number of sentences
    Length,
}

#[derive(Serialize)]
pub(super) struct Groups {
    groups: Vec<Group>,
    /// Every group weighs the same in it, whatever its size.
    mean: Comparison,
}

#[derive(Serialize)]
struct Group {
    name: String,
    documents: usize,
    #[serde(flatten)]
    scores: Comparison,
}

#[derive(Serialize)]
struct Comparison {
    #[serde(flatten)]
    model: Scores,
    never_cut: Scores,
}

/// In percent.
#[derive(Clone, Copy, Serialize)]
struct Scores {
    pk: f64,
    f1: f64,
    ap: f64,
}

impl Grouping {
    /// The document's group, as its place in the order and its name.
    fn group_of(self, document: &Document) -> (usize, String) {
        match self {
            Self::Folder => {
                let folder = document.id.split_once('/').map_or(".", |(folder, _)| folder);
                (0, folder.to_owned())
            }
            Self::Length => {
                let place = LENGTHS.partition_point(|&least| least <= document.sentences.len());
                let name = match place {
                    0 => format!("under {}", LENGTHS[0]),
                    _ if place == LENGTHS.len() => format!("{} or more", LENGTHS[place - 1]),
                    _ => format!("{} to {}", LENGTHS[place - 1], LENGTHS[place] - 1),
                };
                (place, name)
            }
        }
    }
}

impl Groups {
    /// `probabilities` and `counts` have an item for each document.
    pub(super) fn of(
        grouping: Grouping,
        documents: &[Document],
        probabilities: &[Vec<f32>],
        counts: &[Counts],
    ) -> anyhow::Result<Self> {
        let mut members = BTreeMap::<_, Vec<usize>>::new();
        for (index, document) in documents.iter().enumerate() {
            members.entry(grouping.group_of(document)).or_default().push(index);
        }
        let mut groups = Vec::new();
        for ((_, name), members) in members {
            let references: Vec<_> = members.iter().map(|&at| &documents[at].reference).collect();
            let own: Vec<_> = members.iter().map(|&at| probabilities[at].clone()).collect();
            let model = Scores::of(&references, &own, members.iter().map(|&at| counts[at]).sum());
            let scores = Comparison { model, never_cut: Scores::of_never_cutting(&references)? };
            groups.push(Group { name, documents: members.len(), scores });
        }
        let mean = Comparison {
            model: Scores::mean(groups.iter().map(|group| group.scores.model)),
            never_cut: Scores::mean(groups.iter().map(|group| group.scores.never_cut)),
        };
        Ok(Self { groups, mean })
    }

    pub(super) fn table(&self) -> String {
        let mut table = Table::new();
        table.load_style(presets::NOTHING);
        table.add_row(["group", "documents", "Pk", "F1", "AP", "never-cut Pk", "never-cut AP"]);
        for Group { name, documents, scores } in &self.groups {
            table.add_row(scores.row(printable(name), documents.to_string()));
        }
        table.add_row(self.mean.row("mean".to_owned(), String::new()));
        for column in table.column_iter_mut() {
            column.set_padding((0, 2));
            if column.index > 0 {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        table.trim_fmt()
    }
}

impl Comparison {
    fn row(&self, name: String, documents: String) -> Vec<String> {
        let Self { model, never_cut } = self;
        let mut row = vec![name, documents];
        for value in [model.pk, model.f1, model.ap, never_cut.pk, never_cut.ap] {
            row.push(format!("{value:.2}"));
        }
        row
    }
}

impl Scores {
    fn of(references: &[&Segmentation], probabilities: &[Vec<f32>], counts: Counts) -> Self {
        let ap = AveragePrecision::of(references, probabilities).value;
        Self { pk: counts.pk(), f1: counts.f1(), ap }
    }

    fn of_never_cutting(references: &[&Segmentation]) -> anyhow::Result<Self> {
        let (mut probabilities, mut counts) = (Vec::new(), Counts::default());
        for reference in references {
            let zeros = vec![0.0; reference.sentences() - 1];
            counts = counts + Counts::of(reference, &cut_above(&zeros, 0.5))?;
            probabilities.push(zeros);
        }
        Ok(Self::of(references, &probabilities, counts))
    }

    fn mean(groups: impl Iterator<Item = Self> + Clone) -> Self {
        let mean = |field: fn(Self) -> f64| {
            Summary::of(groups.clone().map(field)).map_or(0.0, |summary| summary.mean)
        };
        Self { pk: mean(|group| group.pk), f1: mean(|group| group.f1), ap: mean(|group| group.ap) }
    }
}
