//! The two decompositions that the models need, both through `faer`.
//!
//! [`latent_rows`] is the SVD of one document's word counts, for `latent-sr`. A [`Projection`] is
//! the PCA that narrows a word-piece table. Each fixes the sign of its axes and the order of its
//! sums, so the result does not depend on the number of threads.

mod eigen;
mod latent;
mod projection;

pub use latent::latent_rows;
pub use projection::Projection;
