//! JSON records that each hold a text: JSON Lines, read as they arrive, and JSON arrays.

use std::fmt;
use std::io::{self, BufRead};

use anyhow::{anyhow, bail};
use dsgseg_io::MAX_TEXT_BYTES;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

/// A record's fields in their order, with each value as it was typed.
pub(super) struct Fields(Vec<(String, Box<RawValue>)>);

/// The text in `field`, and the record's other fields.
pub(super) fn parse(json: &str, field: &str) -> anyhow::Result<(String, Fields)> {
    let Fields(mut fields) = serde_json::from_str(json).map_err(|error| explain(json, &error))?;
    let Some(place) = fields.iter().rposition(|(name, _)| name == field) else {
        let names: Vec<_> = fields.iter().map(|(name, _)| name.as_str()).collect();
        bail!("no field `{field}`; --field can name one of: {}", names.join(", "))
    };
    let value = fields.remove(place).1;
    match serde_json::from_str(value.get()) {
        Ok(text) => Ok((text, Fields(fields))),
        Err(_) if value.get().starts_with('"') => {
            bail!(
                "the field `{field}` holds a lone surrogate escape, such as \\ud83d, which is half of a character"
            )
        }
        Err(_) => bail!("the field `{field}` is not a string"),
    }
}

fn explain(json: &str, error: &serde_json::Error) -> anyhow::Error {
    let line = json.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let rest = &line[line.floor_char_boundary(error.column().saturating_sub(1))..];
    match error.column() {
        _ if error.is_data() => anyhow!("not a JSON object"),
        column if rest.starts_with("NaN") || rest.starts_with("Infinity") => {
            anyhow!(
                "not valid JSON, from column {column}: Python writes NaN and Infinity, but JSON has neither; write null"
            )
        }
        column => anyhow!("not valid JSON, from column {column}"),
    }
}

/// Each element of a JSON array, with the line on which it starts.
pub(super) fn elements(
    json: &str,
) -> Result<impl Iterator<Item = (usize, &str)>, serde_json::Error> {
    let (mut line, mut counted) = (1, 0);
    Ok(serde_json::from_str::<Vec<&RawValue>>(json)?.into_iter().map(move |element| {
        let start = element.get().as_ptr().addr() - json.as_ptr().addr();
        line += json[std::mem::replace(&mut counted, start)..start].matches('\n').count();
        (line, element.get())
    }))
}

/// Lines with any line ends. It never waits for a byte past the end of a line.
pub(super) struct Lines<R> {
    reader: R,
    is_after_return: bool,
}

impl<R: BufRead> Lines<R> {
    pub(super) fn new(reader: R) -> Self {
        Self { reader, is_after_return: false }
    }

    pub(super) fn next(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        loop {
            let bytes = self.reader.fill_buf()?;
            if std::mem::take(&mut self.is_after_return) && bytes.starts_with(b"\n") {
                self.reader.consume(1);
                continue;
            }
            let (end, length) = (bytes.iter().position(|byte| b"\r\n".contains(byte)), bytes.len());
            line.extend(&bytes[..end.unwrap_or(length)]);
            self.is_after_return = end.is_some_and(|end| bytes[end] == b'\r');
            self.reader.consume(end.map_or(length, |end| end + 1));
            if line.len() as u64 > MAX_TEXT_BYTES {
                return Err(io::Error::other("a line is longer than the limit of 1024 MiB"));
            }
            if end.is_some() || length == 0 {
                return Ok((length > 0 || !line.is_empty()).then_some(line));
            }
        }
    }
}

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Fields {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = map.next_entry::<String, &RawValue>()? {
            // A value from an indented array must still fit on one line of JSON Lines.
            let value = RawValue::from_string(value.get().replace(['\n', '\r', '\t'], ""));
            self.0.push((name, value.map_err(serde::de::Error::custom)?));
        }
        Ok(self)
    }
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}
