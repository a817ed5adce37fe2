//! A grid: some settings, each with the values to try.

use std::collections::BTreeSet;

use super::entry::Entry;
use crate::Result;

/// One setting of a grid, with an entry for each of its values.
#[derive(Clone, Debug)]
pub(super) struct Axis {
    pub(super) key: String,
    pub(super) values: Vec<Entry>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Grid(Vec<Axis>);

impl Axis {
    /// Reads `KEY = [VALUE, …]`.
    pub(super) fn of(entry: &Entry) -> Result<Self> {
        let values =
            entry.list("values", |value| Some(Entry { value: value.clone(), ..entry.clone() }))?;
        let mut labels = BTreeSet::new();
        match values.iter().find(|value| !labels.insert(value.to_string())) {
            Some(label) => {
                Err(entry
                    .refuse(format!("two values would both be labelled `{label}`; rename one")))
            }
            None => Ok(Self { key: entry.key.clone(), values }),
        }
    }
}

impl Grid {
    /// An axis replaces an earlier one of the same key, and one with no values only removes it.
    pub(super) fn add(&mut self, axis: Axis) {
        self.remove(&axis.key);
        if !axis.values.is_empty() {
            self.0.push(axis);
        }
    }

    pub(super) fn remove(&mut self, key: &str) {
        self.0.retain(|axis| axis.key != key);
    }

    pub(super) fn size(&self) -> usize {
        self.0.iter().fold(1, |size, axis| size.saturating_mul(axis.values.len()))
    }

    /// Every combination of one value from each axis.
    pub(super) fn points(&self) -> Vec<Vec<Entry>> {
        let mut points = vec![Vec::new()];
        for axis in &self.0 {
            let mut longer = Vec::new();
            for point in &points {
                for value in &axis.values {
                    longer.push([&point[..], std::slice::from_ref(value)].concat());
                }
            }
            points = longer;
        }
        points
    }
}
