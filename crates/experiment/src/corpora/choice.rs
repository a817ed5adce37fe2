//! Which of an experiment's training corpora is used.

use dsgseg_corpus::datasets::{self, Availability, Library, SAMPLE, Weighted};

use super::split::{DataSplit, Partition};
use crate::config::DataSettings;
use crate::names::Named;
use crate::{Downloads, Error, Result};

/// One corpus of a sum such as `wiki-en+talks:3`.
pub(super) struct Term {
    pub(super) weight: f64,
    /// One for each fold, or a single one without folds.
    pub(super) partitions: Vec<Partition>,
    /// Its column in the tables.
    pub(super) tested: DataSplit,
}

/// The position of the first real corpus that is on disk or in the mirror, which saves a download
/// of gigabytes; else of the first that can be downloaded; else of the bundled sample, if it is a
/// candidate.
pub(super) fn choose(
    candidates: &[Named],
    library: &Library,
    downloads: Downloads,
) -> Result<usize> {
    let mut found = Vec::new();
    for candidate in candidates {
        found.push(availability(library, candidate)?);
    }
    let sample = candidates.iter().position(|corpus| corpus.name == SAMPLE);
    let real = &found[..sample.unwrap_or(found.len())];
    if let Some(local) = real.iter().position(is_local) {
        return Ok(local);
    }
    let (mut chosen, mut reasons) = (sample, Vec::new());
    for (position, found) in real.iter().enumerate() {
        let Some(reason) = why_not(found, downloads) else {
            chosen = Some(position);
            break;
        };
        reasons.push(format!("{} cannot be had: {reason}", candidates[position].name));
    }
    let Some(chosen) = chosen else {
        return Err(Error::Data(format!("the training corpus {}", reasons.join("; and "))));
    };
    for reason in reasons {
        tracing::warn!("{reason}");
    }
    Ok(chosen)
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

/// The corpora of a sum, divided as `settings` ask.
pub(super) fn terms_of(
    library: &Library,
    sum: &Named,
    settings: &DataSettings,
) -> Result<Vec<Term>> {
    let mut terms = Vec::new();
    for Weighted { corpus, weight } in Weighted::parse(&sum.name).map_err(blame(sum))? {
        let splits = library.splits(&corpus).map_err(blame(sum))?;
        if let Some(count) = settings.folds {
            let tested = DataSplit::all_folds(&corpus, splits, count);
            terms.push(Term { weight, partitions: tested.folds(), tested });
        } else {
            let partition = Partition::of(&corpus, &splits);
            let tested = if settings.scores_dev { &partition.dev } else { &partition.test };
            terms.push(Term { weight, tested: tested.clone(), partitions: vec![partition] });
        }
    }
    Ok(terms)
}

/// The availability of the least available corpus in a sum.
pub(super) fn availability(library: &Library, sum: &Named) -> Result<Availability> {
    let mut least = Availability::OnDisk;
    for term in terms_of(library, sum, &DataSettings::default())? {
        match library.availability(&term.partitions[0].train.corpus)? {
            missing @ Availability::Missing { .. } => return Ok(missing),
            download @ Availability::Download { .. } => least = download,
            Availability::OnDisk | Availability::InMirror => {}
        }
    }
    Ok(least)
}

/// Reports a wrong corpus name or weight as a mistake in the experiment, where it is named.
pub(super) fn blame(corpus: &Named) -> impl Fn(datasets::Error) -> Error {
    use datasets::Error::{UnclearSplits, Unknown, Weight};
    |error| match error {
        Unknown { .. } | UnclearSplits { .. } | Weight { .. } => {
            Error::config(&corpus.origin, error)
        }
        _ => error.into(),
    }
}

pub(super) fn is_local(found: &Availability) -> bool {
    matches!(found, Availability::OnDisk | Availability::InMirror)
}
