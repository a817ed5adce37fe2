//! Which of an experiment's training corpora is used.

use dsgseg_corpus::datasets::{Availability, Library, SAMPLE, Weighted};

use super::place::Place;
use crate::config::DataSettings;
use crate::names::Named;
use crate::{Downloads, Error, Result};

pub(super) struct Choice<'a> {
    pub(super) corpus: &'a Named,
    /// The candidates that the experiment prefers to it.
    pub(super) passed_over: &'a [Named],
    /// The other candidates that are neither on disk nor in the mirror.
    pub(super) absent: Vec<&'a Named>,
}

impl<'a> Choice<'a> {
    /// Chooses the first real corpus that is on disk or in the mirror, which saves a download of
    /// gigabytes; else the first that can be downloaded; else the bundled sample, if it is a
    /// candidate.
    pub(super) fn among(
        candidates: &'a [Named],
        library: &Library,
        downloads: Downloads,
    ) -> Result<Self> {
        let found = candidates.iter().map(|corpus| hardest_part(library, corpus));
        let found = found.collect::<Result<Vec<_>>>()?;
        let sample = candidates.iter().position(|corpus| corpus.name == SAMPLE);
        let real = &found[..sample.unwrap_or(found.len())];

        let mut reasons = Vec::new();
        let first_that_answers = || {
            real.iter().zip(candidates).position(|(found, corpus)| {
                let reason = why_not(found, downloads);
                let named = reason.map(|reason| format!("{} cannot be had: {reason}", corpus.name));
                named.map(|reason| reasons.push(reason)).is_none()
            })
        };
        let Some(place) = real.iter().position(is_at_hand).or_else(first_that_answers).or(sample)
        else {
            return Err(Error::Data(format!("the training corpus {}", reasons.join("; and "))));
        };
        reasons.iter().for_each(|reason| tracing::warn!("{reason}"));
        let absent = (0..found.len()).filter(|&other| other != place && !is_at_hand(&found[other]));
        Ok(Self {
            corpus: &candidates[place],
            passed_over: &candidates[..place],
            absent: absent.map(|other| &candidates[other]).collect(),
        })
    }
}

/// Why a corpus cannot be downloaded, if it cannot. A dry run does not contact any server.
fn why_not(found: &Availability, downloads: Downloads) -> Option<String> {
    match found {
        Availability::Missing { reason } => Some(reason.clone()),
        Availability::Download { addresses, .. } if downloads == Downloads::Allowed => {
            dsgseg_io::fetch::first_that_answers(addresses).err().map(|error| error.to_string())
        }
        _ => None,
    }
}

/// One corpus of a sum such as `wiki-en+talks:3`.
pub(super) struct Term {
    pub(super) weight: f64,
    /// Its train, dev and test splits: one set for each fold, or a single set without folds.
    pub(super) splits: Vec<[Place; 3]>,
    /// Its column in the tables.
    pub(super) tested: Place,
}

/// The corpora of a sum, divided as `settings` ask.
pub(super) fn terms_of(
    library: &Library,
    sum: &Named,
    settings: &DataSettings,
) -> Result<Vec<Term>> {
    let splits = |Weighted { corpus, weight }| {
        let own = library.splits(&corpus)?;
        Ok(match settings.folds {
            Some(count) => {
                let tested = Place::all_folds(&corpus, &own, count);
                Term { weight, splits: tested.folds(), tested }
            }
            None => {
                let splits = Place::splits(&corpus, &own);
                let tested = splits[if settings.scores_dev { 1 } else { 2 }].clone();
                Term { weight, splits: vec![splits], tested }
            }
        })
    };
    let parts =
        Weighted::parse(&sum.name).and_then(|parts| parts.into_iter().map(splits).collect());
    parts.map_err(|error| blame(&sum.origin, error))
}

/// The availability of the least available corpus in a sum.
fn hardest_part(library: &Library, sum: &Named) -> Result<Availability> {
    let found = terms_of(library, sum, &DataSettings::default())?
        .into_iter()
        .map(|term| library.availability(&term.splits[0][0].corpus));
    let distance =
        |it: &Availability| (matches!(it, Availability::Missing { .. }), !is_at_hand(it));
    Ok(found
        .collect::<dsgseg_corpus::datasets::Result<Vec<_>>>()?
        .into_iter()
        .max_by_key(distance)
        .unwrap_or(Availability::OnDisk))
}

/// Reports a wrong corpus name or weight as a mistake in the experiment, at `origin`.
pub(super) fn blame(origin: &str, error: dsgseg_corpus::datasets::Error) -> Error {
    use dsgseg_corpus::datasets::Error::{UnclearSplits, Unknown, Weight};
    match error {
        Unknown { .. } | UnclearSplits { .. } | Weight { .. } => Error::config(origin, error),
        _ => error.into(),
    }
}

pub(super) fn is_at_hand(found: &Availability) -> bool {
    matches!(found, Availability::OnDisk | Availability::InMirror)
}
