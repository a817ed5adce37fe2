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
    lengths: Option<Segmentation>,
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

/// `None` if the text is not JSON, or is a WikiSection corpus.
pub(crate) fn parse(text: &str) -> Option<Result<Vec<Named>, String>> {
    let start = text.trim_start();
    let first = Deserializer::from_str(text).into_iter::<Value>().next()?;
    let is_record = |value: &Value| {
        ["lengths", "segments"].iter().any(|key| value.get(key).is_some())
            && value.as_object().is_some_and(|fields| !fields.values().all(Value::is_array))
    };
    let records: Result<Vec<Record>, _> = match &first {
        Ok(Value::Array(list)) if list.first().is_some_and(is_record) => serde_json::from_str(text),
        Ok(value) if is_record(value) => Deserializer::from_str(text).into_iter().collect(),
        _ if start.starts_with('{') => {
            let lengths = serde_json::from_str::<BTreeMap<String, Segmentation>>(text);
            let named = |(name, lengths)| (String::new(), name, Segments::Lengths(lengths));
            return Some(
                lengths
                    .map(|all| all.into_iter().map(named).collect())
                    .map_err(|it| it.to_string()),
            );
        }
        _ => return None,
    };
    Some(records.map_err(|it| it.to_string()).and_then(|all| (1..).zip(all).map(named).collect()))
}

/// As [`parse`], leaving out each record or line that is not valid.
pub(crate) fn parse_valid(text: &str) -> Vec<Named> {
    if let Some(Ok(all)) = parse(text) {
        return all;
    }
    // One invalid line makes parsing the whole text fail, so fall back to parsing each line alone.
    let values: Vec<Value> = (Deserializer::from_str(text).into_iter().collect::<Result<_, _>>())
        .unwrap_or_else(|_| text.lines().filter_map(|line| line.parse().ok()).collect());
    let record = |value: &Value| named((0, Record::deserialize(value).ok()?)).ok();
    let lengths = |(name, lengths): (&String, &Value)| {
        Some((
            String::new(),
            name.clone(),
            Segments::Lengths(Segmentation::deserialize(lengths).ok()?),
        ))
    };
    match &values[..] {
        [Value::Array(records)] => records.iter().filter_map(record).collect(),
        [only @ Value::Object(documents)] if record(only).is_none() => {
            documents.iter().filter_map(lengths).collect()
        }
        records => records.iter().filter_map(record).collect(),
    }
}

fn named(
    (number, Record { own, lengths, segments, source, record }): (usize, Record),
) -> Result<Named, String> {
    let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let name = own.document.or(record.document).or(own.id).or(record.id).map(text).or(source);
    let texts = segments.map(|all| Segments::Texts(all.into_iter().map(|it| it.text).collect()));
    Ok((
        own.dataset.or(record.dataset).map(text).unwrap_or_default(),
        name.ok_or(format!("record {number} has no `document`"))?,
        lengths
            .map(Segments::Lengths)
            .or(texts)
            .ok_or(format!("record {number} has no `lengths`"))?,
    ))
}
