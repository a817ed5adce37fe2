//! From scores to cuts.
//!
//! [`least_expected_pk`] picks the cuts that a model's probabilities make best under Pk, and
//! [`expected_cuts`] those that suit a reader. [`lexical`] and
//! [`lexical_scores`] need no model, and follow the repetition of words. [`choose`] then moves, adds or
//! drops cuts to meet a caller's [`Limits`].
//!
//! A document of n sentences has n − 1 gaps, and gap g follows sentence g. Everything here takes
//! time linear in n, or nearly, and does no I/O.

mod choose;
mod expected_cuts;
mod expected_pk;
mod lexical;

pub use choose::{Limits, Minimum, choose};
pub use expected_cuts::{CutRule, expected_cuts, with_odds_times};
pub use expected_pk::least_expected_pk;
pub use lexical::{lexical, lexical_scores};

#[cfg(test)]
mod testing {
    use proptest::test_runner::{Config, RngSeed};

    /// The same cases on every run.
    pub(crate) fn seeded() -> Config {
        Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(500) }
    }

    /// Every way to cut or keep `gaps` gaps, for checks by brute force.
    pub(crate) fn every_cutting(gaps: usize) -> impl Iterator<Item = Vec<bool>> {
        (0..1_u32 << gaps).map(move |bits| (0..gaps).map(|gap| bits >> gap & 1 == 1).collect())
    }
}
