//! Which of an experiment's training corpora is used.

use dsgseg_datasets::{Availability, Library, SAMPLE};

use crate::config::Named;
use crate::{Downloads, Error, Result};

pub(super) struct Choice<'a> {
    pub(super) corpus: &'a Named,
    /// The candidates that the experiment prefers to it.
    pub(super) passed_over: &'a [Named],
    /// The other candidates that are neither on disk nor in the mirror.
    pub(super) absent: Vec<&'a Named>,
}

impl<'a> Choice<'a> {
    /// The first real corpus that is at hand, which spares a download of gigabytes; else the first
    /// whose address answers; else the bundled sample, if it is a candidate.
    pub(super) fn among(
        candidates: &'a [Named],
        library: &Library,
        downloads: Downloads,
    ) -> Result<Self> {
        let found = candidates.iter().map(|corpus| look_up(library, corpus, "/train"));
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

/// Why a corpus cannot be downloaded. A plan that only lists its downloads asks no address.
fn why_not(found: &Availability, downloads: Downloads) -> Option<String> {
    match found {
        Availability::Missing { reason } => Some(reason.clone()),
        Availability::Download { addresses, .. } if downloads == Downloads::Allowed => {
            dsgseg_fetch::first_that_answers(addresses).err().map(|error| error.to_string())
        }
        _ => None,
    }
}

pub(super) fn look_up(library: &Library, corpus: &Named, part: &str) -> Result<Availability> {
    library.availability(&format!("{}{part}", corpus.name)).map_err(|error| match error {
        dsgseg_datasets::Error::Unknown { .. } => Error::config(&corpus.origin, error),
        _ => error.into(),
    })
}

pub(super) fn is_at_hand(found: &Availability) -> bool {
    matches!(found, Availability::OnDisk | Availability::InMirror)
}
