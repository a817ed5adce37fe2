//! Table 1: the size and shape of each corpus.

use dsgseg_corpus::Stats;

use crate::report::results::{Results, heading};
use crate::report::table::{Cell, Line, Table, UNAVAILABLE, decimal, field, grouped, strings};
use crate::report::{notes, paper};

const HEADER: [&str; 6] =
    ["Corpus", "Documents", "Sentences", "Words", "Sentences a segment", "Segments a document"];
const FIELDS: &str = "dataset,documents,sentences,segments,words,segment_length,segment_length_std,\
    segments_per_document,segments_per_document_std";

pub(super) fn table(results: &Results) -> Table {
    let mut table = Table::new("Table 1. The corpora, as the models saw them", HEADER);
    table.data.push(strings(FIELDS.split(',')));
    for split in &results.manifest.training {
        add_corpus(&mut table, &split.corpus, &split.stats);
    }
    for column in &results.manifest.columns {
        match results.datasets.iter().find(|dataset| dataset.column == column) {
            Some(dataset) => add_corpus(&mut table, &column.corpus, &dataset.test_set.stats),
            None => {
                let mut record = vec![column.corpus.clone()];
                record.resize(table.data[0].len(), UNAVAILABLE.to_owned());
                table.lines.push(Line::ours(&record[..HEADER.len()]));
                table.data.push(record);
            }
        }
        if paper::is_reproduced_by(results.manifest)
            && let Some(theirs) = paper::test_set(heading(column))
        {
            let [name, documents, length, segments] = paper::corpus(theirs);
            let label = format!("paper ({name})");
            table.lines.push(Line::paper([&label, documents, "", "", length, segments]));
        }
    }
    table.setup = notes::setup(results, &results.all());
    table.notes = strings(["Mean ± standard deviation, over segments and over documents."]);
    if table.has_paper_lines() {
        table.notes.push(format!(
            "{} for the corpus named, whose documents can differ from those above it.",
            notes::NOT_OURS
        ));
    }
    table.notes.extend(notes::test_sets(results));
    table.advice = notes::missing(results);
    table
}

fn add_corpus(table: &mut Table, name: &str, stats: &Stats) {
    let mut line = Line::ours([name]);
    line.cells.extend([stats.documents, stats.sentences, stats.words].map(grouped).map(Cell::from));
    let mut record = vec![name.to_owned()];
    let counts = [stats.documents, stats.sentences, stats.segments, stats.words];
    record.extend(counts.map(|count| count.to_string()));
    for (mean, deviation) in [
        (stats.segment_length_mean, stats.segment_length_std),
        (stats.segments_per_document_mean, stats.segments_per_document_std),
    ] {
        line.cells.push(Cell { spread: Some(decimal(deviation)), ..decimal(mean).into() });
        record.extend([field(Some(mean)), field(Some(deviation))]);
    }
    table.lines.push(line);
    table.data.push(record);
}
