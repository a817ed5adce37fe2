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
pub(super) struct Grid {
    pub(super) axes: Vec<Axis>,
}

impl Axis {
    /// Reads and checks `KEY = [VALUE, …]`.
    pub(super) fn of(entry: &Entry) -> Result<Self> {
        let values = entry.items()?;
        let mut labels = BTreeSet::new();
        for value in &values {
            value.check()?;
            if !labels.insert(value.to_string()) {
                let cause = format!("two values would both be labelled `{value}`; rename one");
                return Err(entry.refuse(cause));
            }
        }
        Ok(Self { key: entry.key.clone(), values })
    }
}

impl Grid {
    /// An axis replaces an earlier one of the same key. One with no values varies nothing.
    pub(super) fn add(&mut self, axis: Axis) {
        self.remove(&axis.key);
        self.axes.push(axis);
    }

    pub(super) fn remove(&mut self, key: &str) {
        self.axes.retain(|axis| axis.key != key);
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &Entry> {
        self.axes.iter().flat_map(|axis| &axis.values)
    }

    pub(super) fn size(&self) -> usize {
        self.axes.iter().fold(1, |size, axis| size.saturating_mul(axis.values.len().max(1)))
    }

    /// Every combination of one value from each axis.
    pub(super) fn points(&self) -> Vec<Vec<&Entry>> {
        let mut points = vec![Vec::new()];
        for axis in self.axes.iter().filter(|axis| !axis.values.is_empty()) {
            let mut longer = Vec::new();
            for point in &points {
                for value in &axis.values {
                    longer.push([&point[..], &[value]].concat());
                }
            }
            points = longer;
        }
        points
    }
}
