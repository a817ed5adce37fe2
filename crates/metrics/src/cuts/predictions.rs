//! Cuts as CSV, with a line for each gap.

use dsgseg_corpus::{Document, Segmentation};
use serde::Deserialize;

use crate::cuts::{Named, Segments};

#[derive(Deserialize)]
struct Line {
    #[serde(default)]
    dataset: String,
    document: String,
    gap: usize,
    predicted: u8,
}

/// Each document with its gaps' probabilities and its predicted cuts. Gap 1 follows the first sentence.
pub fn predictions_csv<'a>(
    documents: impl Iterator<Item = (&'a Document, &'a [f32], &'a Segmentation)>,
) -> Vec<u8> {
    let header = ["document", "gap", "probability", "predicted", "reference"].map(String::from);
    let lines = documents.flat_map(|(document, probabilities, predicted)| {
        let gaps = (1..).zip(probabilities).zip(predicted.gaps()).zip(document.reference.gaps());
        gaps.map(|(((gap, probability), predicted), reference): (((usize, _), _), _)| {
            let [predicted, reference] =
                [predicted, reference].map(|cut| u8::from(cut).to_string());
            [document.id.clone(), gap.to_string(), probability.to_string(), predicted, reference]
        })
    });
    dsgseg_io::to_csv([header].into_iter().chain(lines))
}

/// `None` if the header lacks `document`, `gap` or `predicted`.
pub(crate) fn parse(text: &str) -> Option<Result<Vec<Named>, String>> {
    let lines: Result<Vec<Line>, _> = reader(text)?.deserialize().collect();
    Some(
        lines.map_err(|it| it.to_string()).and_then(|lines| documents(lines).into_iter().collect()),
    )
}

/// As [`parse`], leaving out each document that has a line missing or not valid.
pub(crate) fn parse_valid(text: &str) -> Option<Vec<Named>> {
    let lines = reader(text)?.deserialize().flatten().collect();
    Some(documents(lines).into_iter().flatten().collect())
}

fn reader(text: &str) -> Option<csv::Reader<&[u8]>> {
    // Spreadsheets in many countries save with semicolons.
    b",;\t".iter().find_map(|&delimiter| {
        let mut reader =
            csv::ReaderBuilder::new().delimiter(delimiter).from_reader(text.as_bytes());
        let header = reader.headers().ok()?;
        let has = |name: &&str| header.iter().any(|field| field == *name);
        ["document", "gap", "predicted"].iter().all(has).then_some(reader)
    })
}

fn documents(mut lines: Vec<Line>) -> Vec<Result<Named, String>> {
    lines.sort_by(|a, b| (&a.dataset, &a.document, a.gap).cmp(&(&b.dataset, &b.document, b.gap)));
    let named = |lines: &[Line]| {
        let Line { dataset, document, .. } = &lines[0];
        if let Some((gap, _)) =
            (1..).zip(lines).find(|(gap, line)| line.gap != *gap || line.predicted > 1)
        {
            return Err(format!(
                "document {document} needs one line for gap {gap}, with `predicted` 0 or 1"
            ));
        }
        let lengths = Segmentation::from_gaps(lines.iter().map(|line| line.predicted == 1));
        Ok((dataset.clone(), document.clone(), Segments::Lengths(lengths)))
    };
    lines
        .chunk_by(|a, b| (&a.dataset, &a.document) == (&b.dataset, &b.document))
        .map(named)
        .collect()
}
