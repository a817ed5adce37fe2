//! Table 1: the size and shape of each corpus.

use dsgseg_corpus::Stats;

use crate::report::results::{Results, heading};
use crate::report::table::{Cell, Line, Table, UNAVAILABLE, decimal, field, grouped, strings};
use crate::report::{notes, paper};

const HEADER: [&str; 6] =
    ["Corpus", "Documents", "Sentences", "Words", "Sentences a segment", "Segments a document"];
const FIELDS: [&str; 9] = [
    "dataset",
    "documents",
    "sentences",
    "segments",
    "words",
    "segment_length",
    "segment_length_std",
    "segments_per_document",
    "segments_per_document_std",
];

pub(super) fn table(results: &Results) -> Table {
    let mut table = Table {
        title: "Table 1. The corpora, as the models saw them".to_owned(),
        setup: notes::setup(results, &Vec::from_iter(&results.models)),
        header: strings(HEADER),
        text_columns: 1,
        notes: strings(["Mean ± standard deviation, over segments and over documents."]),
        data: vec![strings(FIELDS)],
        ..Table::default()
    };
    for split in &results.manifest.training {
        add_corpus(&mut table, &split.corpus, Some(&split.stats));
    }
    for column in &results.manifest.columns {
        let dataset = results.datasets.iter().find(|set| set.column == column);
        let stats = dataset.map(|set| &set.test_set.stats);
        add_corpus(&mut table, &column.corpus, stats);
        if let Some(theirs) = paper::test_set(heading(column)) {
            let [name, documents, length, segments] = paper::corpus(theirs);
            let label = format!("paper ({name})");
            (table.lines).push(Line::paper([&label, documents, "", "", length, segments]));
        }
    }
    if table.lines.iter().any(|line| line.is_paper) {
        table.notes.push(
            "Lines labelled \"paper\" are not our measurements: Xu, Jiang and Li (2021) report \
             them for the corpus named, whose documents can differ from those above it."
                .to_owned(),
        );
    }
    table.notes.extend(notes::test_sets(results));
    table.advice = notes::missing(results);
    table
}

fn add_corpus(table: &mut Table, name: &str, stats: Option<&Stats>) {
    let Some(stats) = stats else {
        let missing = |width| std::iter::once(name).chain(vec![UNAVAILABLE; width - 1]);
        table.lines.push(Line::ours(missing(HEADER.len())));
        table.data.push(strings(missing(FIELDS.len())));
        return;
    };
    let shapes = [
        [stats.segment_length_mean, stats.segment_length_std],
        [stats.segments_per_document_mean, stats.segments_per_document_std],
    ];
    let mut cells = vec![Cell::from(name)];
    cells.extend([stats.documents, stats.sentences, stats.words].map(|n| grouped(n).into()));
    cells.extend(shapes.map(|[mean, deviation]| Cell {
        spread: Some(decimal(deviation)),
        ..decimal(mean).into()
    }));
    table.lines.push(Line::ours(cells));

    let counts = [stats.documents, stats.sentences, stats.segments, stats.words];
    let mut record = vec![name.to_owned()];
    record.extend(counts.map(|count| count.to_string()));
    record.extend(shapes.as_flattened().iter().map(|&at| field(Some(at))));
    table.data.push(record);
}
