//! Checks that the vectors and BERT are available, before gigabytes are downloaded in vain.

use super::keys;
use crate::pretrained::{Asset, Pretrained, State};
use crate::{Experiment, Result};

/// Fails if a chosen row's vectors are unavailable. An unavailable BERT blocks only the rows that
/// read it, so it gets a warning.
pub(super) fn ask_for_pretrained(
    experiment: &Experiment,
    pretrained: &mut Pretrained,
) -> Result<()> {
    let shared = Vec::from_iter(
        experiment.data.vectors.iter().map(|source| Asset::Vectors(source.name.clone())),
    );
    for row in experiment.chosen_rows() {
        for asset in keys::assets(row) {
            let is_shared =
                matches!(asset, Asset::Vectors(_)) && row.shared_vectors && !shared.is_empty();
            let candidates = if is_shared { &shared[..] } else { std::slice::from_ref(&asset) };
            match last_loss(candidates, pretrained) {
                Some((Asset::Vectors(source), reason)) => {
                    return Err(keys::lost_vectors(source, &reason));
                }
                Some((Asset::Bert(_), reason)) => {
                    tracing::warn!("{} cannot run: {reason}", row.label)
                }
                None => {}
            }
        }
    }
    Ok(())
}

/// If every candidate is unavailable, the last candidate and the reason.
fn last_loss<'a>(
    candidates: &'a [Asset],
    pretrained: &mut Pretrained,
) -> Option<(&'a Asset, String)> {
    let mut loss = None;
    for (place, asset) in candidates.iter().enumerate() {
        let State::Lost(reason) = pretrained.ask(asset) else { return None };
        if place + 1 < candidates.len() {
            pretrained.warn_of_passing_over(asset, &reason);
        }
        loss = Some((asset, reason));
    }
    loss
}
