//! Cuts as JSON: an object of lengths by document, or records that have `lengths` or `segments`.

use std::collections::BTreeMap;

use dsgseg_corpus::Segmentation;
use serde::Deserialize;
use serde_json::{Deserializer, Value};

use crate::cuts::{Named, Segments};

#[derive(Deserialize)]
struct Record {
    #[serde(flatten)]
    own: Identity,
    lengths: Option<Lengths>,
    /// This field and those below it are the ones that `dsgseg segment` writes.
    segments: Option<Vec<Segment>>,
    source: Option<String>,
    #[serde(default)]
    record: Identity,
}

#[derive(Default, Deserialize)]
struct Identity {
    dataset: Option<Value>,
    document: Option<Value>,
    id: Option<Value>,
}

#[derive(Deserialize)]
struct Segment {
    text: String,
}

/// Segment lengths, which may be written as floats.
#[derive(Deserialize)]
#[serde(try_from = "Vec<f64>")]
struct Lengths(Segmentation);

impl TryFrom<Vec<f64>> for Lengths {
    type Error = String;

    fn try_from(numbers: Vec<f64>) -> Result<Self, String> {
        let mut lengths = Vec::new();
        for number in numbers {
            let not_whole = || format!("{number} is not a number of sentences");
            lengths.push(super::as_count(number).ok_or_else(not_whole)?);
        }
        Segmentation::from_lengths(lengths).map(Self).map_err(|error| error.to_string())
    }
}

impl Lengths {
    fn named(self, name: String) -> Named {
        Named { dataset: String::new(), name, segments: Segments::Lengths(self.0) }
    }
}

/// `None` if the text is not JSON, or is a WikiSection corpus.
pub(crate) fn parse(text: &str) -> Option<Result<Vec<Named>, String>> {
    let first = Deserializer::from_str(text).into_iter::<Value>().next()?;
    let records: Result<Vec<Record>, _> = match &first {
        Ok(Value::Array(list)) if list.first().is_some_and(is_record) => serde_json::from_str(text),
        Ok(value) if is_record(value) => Deserializer::from_str(text).into_iter().collect(),
        _ if text.trim_start().starts_with('{') => return Some(lengths_by_document(text)),
        _ => return None,
    };
    Some(match records {
        Ok(records) => (1..).zip(records).map(|(number, record)| record.named(number)).collect(),
        Err(error) => Err(error.to_string()),
    })
}

fn lengths_by_document(text: &str) -> Result<Vec<Named>, String> {
    let documents: BTreeMap<String, Lengths> =
        serde_json::from_str(text).map_err(|error| error.to_string())?;
    Ok(documents.into_iter().map(|(name, lengths)| lengths.named(name)).collect())
}

fn is_record(value: &Value) -> bool {
    let Some(fields) = value.as_object() else { return false };
    // An object of lengths by document may have a document called `lengths`.
    (fields.contains_key("lengths") || fields.contains_key("segments"))
        && !fields.values().all(Value::is_array)
}

/// As [`parse`], leaving out each record or line that is not valid.
pub(crate) fn parse_valid(text: &str) -> Vec<Named> {
    if let Some(Ok(all)) = parse(text) {
        return all;
    }
    // One invalid line makes parsing the whole text fail, so fall back to parsing each line alone.
    let values: Vec<Value> = (Deserializer::from_str(text).into_iter().collect::<Result<_, _>>())
        .unwrap_or_else(|_| text.lines().filter_map(|line| line.parse().ok()).collect());
    let record = |value: &Value| Record::deserialize(value).ok()?.named(0).ok();
    let lengths = |(name, lengths): (&String, &Value)| {
        Some(Lengths::deserialize(lengths).ok()?.named(name.clone()))
    };
    match &values[..] {
        [Value::Array(records)] => records.iter().filter_map(record).collect(),
        [only @ Value::Object(documents)] if record(only).is_none() => {
            documents.iter().filter_map(lengths).collect()
        }
        records => records.iter().filter_map(record).collect(),
    }
}

impl Record {
    fn named(self, number: usize) -> Result<Named, String> {
        let Self { own, lengths, segments, source, record } = self;
        let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let name = own.document.or(record.document).or(own.id).or(record.id).map(text).or(source);
        let name = name.ok_or_else(|| format!("record {number} has no `document`"))?;
        let segments = match (lengths, segments) {
            (Some(Lengths(lengths)), _) => Segments::Lengths(lengths),
            (None, Some(all)) => Segments::Texts(all.into_iter().map(|each| each.text).collect()),
            (None, None) => return Err(format!("record {number} has no `lengths`")),
        };
        let dataset = own.dataset.or(record.dataset).map(text).unwrap_or_default();
        Ok(Named { dataset, name, segments })
    }
}
