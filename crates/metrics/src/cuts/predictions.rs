//! Cuts as CSV, with a line for each gap.

use csv::{ReaderBuilder, StringRecord, StringRecordsIntoIter, Trim};
use dsgseg_corpus::{Document, Segmentation};

use crate::cuts::{Named, Segments};

/// Each document with its gaps' probabilities and its predicted cuts. Gap 1 follows the first sentence.
pub fn predictions_csv<'a>(
    documents: impl Iterator<Item = (&'a Document, &'a [f32], &'a Segmentation)>,
) -> Vec<u8> {
    let header = ["document", "gap", "probability", "predicted", "reference", "level", "heading"];
    let lines = documents.flat_map(|(document, probabilities, predicted)| {
        let (predicted, reference) = (predicted.gaps(), document.reference.gaps());
        let headings = document.gap_headings();
        (0..reference.len()).map(move |gap| {
            [
                document.id.clone(),
                (gap + 1).to_string(),
                probabilities[gap].to_string(),
                u8::from(predicted[gap]).to_string(),
                u8::from(reference[gap]).to_string(),
                headings[gap].map(|heading| heading.level.to_string()).unwrap_or_default(),
                headings[gap].map(|heading| heading.title.clone()).unwrap_or_default(),
            ]
        })
    });
    dsgseg_io::to_csv([header.map(String::from)].into_iter().chain(lines))
}

/// Where the fields are, according to the header.
pub(super) struct Columns {
    delimiter: u8,
    pub(super) row: Option<usize>,
    pub(super) seed: Option<usize>,
    pub(super) dataset: Option<usize>,
    pub(super) document: usize,
    gap: usize,
    /// `predicted` or `probability`.
    pub(super) value: usize,
}

struct Line {
    number: u64,
    dataset: String,
    document: String,
    gap: usize,
    is_cut: bool,
}

/// `None` if the header lacks `document`, `gap` or `predicted`.
pub(crate) fn parse(text: &str) -> Option<Result<Vec<Named>, String>> {
    let lines: Result<Vec<Line>, String> = lines(text)?.collect();
    Some(lines.and_then(|lines| documents(lines).into_iter().collect()))
}

/// As [`parse`], leaving out each document that has a line missing or not valid.
pub(crate) fn parse_valid(text: &str) -> Option<Vec<Named>> {
    let lines = lines(text)?.flatten().collect();
    Some(documents(lines).into_iter().flatten().collect())
}

pub(crate) fn is_header(line: &str) -> bool {
    // Nearly every line fails this test, which is much quicker than starting a CSV reader.
    line.to_ascii_lowercase().contains("predicted") && Columns::of(line, "predicted").is_some()
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new().delimiter(delimiter).trim(Trim::All).from_reader(text.as_bytes())
}

fn lines(text: &str) -> Option<impl Iterator<Item = Result<Line, String>>> {
    let columns = Columns::of(text, "predicted")?;
    let records = columns.records(text);
    Some(records.map(move |record| columns.line(&record.map_err(|error| error.to_string())?)))
}

impl Columns {
    /// `None` if the header lacks `document`, `gap` or the column `value`.
    pub(super) fn of(text: &str, value: &str) -> Option<Self> {
        // Spreadsheets in many countries save with semicolons.
        b",;\t".iter().find_map(|&delimiter| {
            let mut reader = reader(text, delimiter);
            let header = reader.headers().ok()?;
            let find = |name: &str| header.iter().position(|own| own.eq_ignore_ascii_case(name));
            Some(Self {
                delimiter,
                row: find("row"),
                seed: find("seed"),
                dataset: find("dataset"),
                document: find("document")?,
                gap: find("gap")?,
                value: find(value)?,
            })
        })
    }

    pub(super) fn records<'a>(&self, text: &'a str) -> StringRecordsIntoIter<&'a [u8]> {
        reader(text, self.delimiter).into_records()
    }

    /// The number of a record's line, and of its gap.
    pub(super) fn line_and_gap(&self, record: &StringRecord) -> Result<(u64, usize), String> {
        let (line, gap) = (record.position().map_or(0, csv::Position::line), &record[self.gap]);
        match whole_number(gap) {
            Some(gap) => Ok((line, gap)),
            None => Err(format!("line {line}: `gap` must be a whole number, not {gap:?}")),
        }
    }

    fn line(&self, record: &StringRecord) -> Result<Line, String> {
        let (number, gap) = self.line_and_gap(record)?;
        let predicted = &record[self.value];
        let Some(is_cut) = truth_value(predicted) else {
            return Err(format!("line {number}: `predicted` must be 0 or 1, not {predicted:?}"));
        };
        let dataset = self.dataset.map_or("", |column| &record[column]).to_owned();
        Ok(Line { number, dataset, document: record[self.document].to_owned(), gap, is_cut })
    }
}

fn whole_number(field: &str) -> Option<usize> {
    super::as_count(field.replace(',', ".").parse().ok()?)
}

fn truth_value(field: &str) -> Option<bool> {
    match whole_number(field) {
        Some(0) => Some(false),
        Some(1) => Some(true),
        _ => field.to_ascii_lowercase().parse().ok(),
    }
}

fn documents(mut lines: Vec<Line>) -> Vec<Result<Named, String>> {
    lines.sort_by(|a, b| (&a.dataset, &a.document, a.gap).cmp(&(&b.dataset, &b.document, b.gap)));
    let is_same_document = |a: &Line, b: &Line| a.dataset == b.dataset && a.document == b.document;
    lines.chunk_by(is_same_document).map(document).collect()
}

/// Checks that a document's gaps, each after the number of its line, are 1, 2, 3 and so on.
pub(super) fn check_gaps(
    name: &str,
    gaps: impl Iterator<Item = (u64, usize)>,
) -> Result<(), String> {
    for (expected, (line, gap)) in (1..).zip(gaps) {
        if gap != expected {
            return Err(format!(
                "line {line} is gap {gap}, but document {name} needs one line for gap {expected}; \
                 gaps count from 1"
            ));
        }
    }
    Ok(())
}

fn document(lines: &[Line]) -> Result<Named, String> {
    let Line { dataset, document, .. } = &lines[0];
    check_gaps(document, lines.iter().map(|line| (line.number, line.gap)))?;
    let lengths = Segmentation::from_gaps(lines.iter().map(|line| line.is_cut));
    Ok(Named {
        dataset: dataset.clone(),
        name: document.clone(),
        segments: Segments::Lengths(lengths),
    })
}
