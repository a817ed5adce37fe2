//! Choosing cuts: from a model's probabilities, from words alone, and under a caller's limits.
//!
//! A document of n sentences has n − 1 gaps, and gap g follows sentence g. Everything here takes
//! time linear in n, or nearly, and does no I/O.

mod choose;
mod expected_pk;
mod lexical;
mod terms;

pub use choose::{Limits, choose};
pub use expected_pk::least_expected_pk;
pub use lexical::{lexical, lexical_scores};
pub use terms::{is_stop_word, term};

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
