//! A document's division into segments, as lengths, gaps or ranges.

use std::iter::repeat_n;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A division of a document into segments. Serialises as the list of their lengths in sentences.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<usize>")]
pub struct Segmentation(Vec<usize>);

impl Segmentation {
    /// From each segment's number of sentences, none of which may be 0. An empty list is the
    /// segmentation of an empty document.
    pub fn from_lengths(lengths: Vec<usize>) -> Result<Self> {
        let add = |sum: u32, &length: &usize| sum.checked_add(length.try_into().ok()?);
        if lengths.contains(&0) || lengths.iter().try_fold(0, add).is_none() {
            return Err(Error::Lengths);
        }
        Ok(Self(lengths))
    }

    /// From whether each gap between sentences is cut: n − 1 gaps give n sentences.
    pub fn from_gaps(gaps: impl IntoIterator<Item = bool>) -> Self {
        let mut lengths = Vec::new();
        let mut open = 1;
        for cut in gaps {
            if cut {
                lengths.push(open);
                open = 0;
            }
            open += 1;
        }
        lengths.push(open);
        Self(lengths)
    }

    /// Each segment's number of sentences.
    pub fn lengths(&self) -> &[usize] {
        &self.0
    }

    /// The number of sentences.
    pub fn sentences(&self) -> usize {
        self.0.iter().sum()
    }

    /// The number of segments.
    pub fn segments(&self) -> usize {
        self.0.len()
    }

    /// Whether each of the n − 1 gaps is cut.
    pub fn gaps(&self) -> Vec<bool> {
        let ends = self.0.iter().flat_map(|length| repeat_n(false, length - 1).chain([true]));
        ends.take(self.sentences().saturating_sub(1)).collect()
    }

    /// Each segment's sentences.
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.0.iter().scan(0, |end, length| {
            *end += length;
            Some(*end - length..*end)
        })
    }
}

impl TryFrom<Vec<usize>> for Segmentation {
    type Error = Error;

    fn try_from(lengths: Vec<usize>) -> Result<Self> {
        Self::from_lengths(lengths)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_gaps_and_ranges_agree() {
        let segmentation = Segmentation::from_lengths(vec![2, 1, 3]).unwrap();
        assert_eq!(segmentation.gaps(), [false, true, true, false, false]);
        assert_eq!(Segmentation::from_gaps(segmentation.gaps()), segmentation);
        assert_eq!(segmentation.ranges().collect::<Vec<_>>(), [0..2, 2..3, 3..6]);
        assert_eq!((segmentation.sentences(), segmentation.segments()), (6, 3));
    }

    #[test]
    fn documents_of_no_or_one_sentence_have_no_gaps() {
        assert_eq!(Segmentation::from_gaps([]).lengths(), [1]);
        assert!(Segmentation::from_gaps([]).gaps().is_empty());
        assert!(Segmentation::default().gaps().is_empty());
    }

    #[test]
    fn json_is_the_checked_list_of_lengths() {
        let read = serde_json::from_str::<Segmentation>;
        assert_eq!(serde_json::to_string(&read("[2, 1]").unwrap()).unwrap(), "[2,1]");
        assert!(read("[2, 0]").is_err());
        assert!(read("[18446744073709551615, 2]").is_err());
    }
}
