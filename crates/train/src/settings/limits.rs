//! The values that each setting may take. The upper limits are far above real use, and stop a typo
//! from asking for terabytes.

use serde_json::Value;

/// Checks `value` against the type of the `current` one and the limits of `key`.
pub(super) fn check(key: &str, current: &Value, value: &Value) -> Result<(), String> {
    let (fits, expected) = match current {
        Value::Bool(_) => (value.is_boolean(), "true or false".to_owned()),
        Value::Number(_) if key == "head.max_sentences" => {
            (value.as_u64().is_some_and(|count| count != 1), "0, or at least 2".to_owned())
        }
        Value::Number(number) if number.is_f64() => {
            let (least, most) = real_range(key);
            let fits = value.as_f64().is_some_and(|number| (least..=most).contains(&number));
            (fits, format!("a number from {least} to {most:?}"))
        }
        Value::Number(_) => {
            let (least, most) = whole_range(key);
            let fits = value.as_u64().is_some_and(|number| (least..=most).contains(&number));
            (fits, format!("a whole number from {least} to {most}"))
        }
        _ => (value.as_str().is_some_and(|name| !name.is_empty()), "a name or a path".to_owned()),
    };
    if fits { Ok(()) } else { Err(format!("expected {expected}")) }
}

fn real_range(key: &str) -> (f64, f64) {
    match key.rsplit('.').next() {
        Some("dropout") => (0.0, 0.99),
        Some("rate") => (0.0, 1e38),
        Some("length") => (0.01, 1000.0),
        _ => (0.0, 100.0),
    }
}

fn whole_range(key: &str) -> (u64, u64) {
    match key.split_once('.').unwrap_or_default() {
        ("plus", _) => (0, 4096),
        ("train", "documents") => (0, 1_000_000),
        ("vectors", "width") => (1, 16_384),
        (_, "steps") | ("bert", "layers") => (0, 64),
        (_, "window") => (1, 64),
        (_, "layers") => (1, 16),
        (_, "width" | "hidden" | "attention" | "components" | "max_words") => (1, 4096),
        _ => (1, 1_000_000),
    }
}
