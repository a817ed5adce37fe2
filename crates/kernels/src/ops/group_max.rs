//! Maximum pooling over groups of rows.

use burn::tensor::{Int, Tensor, TensorData};

use super::sparse::Sparse;
use crate::cpu::{Matrix, View, vectorised};
use crate::op::{Backward, Op};

/// Row `g` is the element-wise maximum of the rows that `groups` lists in its row `g`. No group may
/// be empty.
pub fn group_max(groups: impl Into<Sparse>, values: Tensor<2>) -> Tensor<2> {
    GroupMax(groups.into()).apply([values])
}

struct GroupMax(Sparse);

impl Op<1> for GroupMax {
    type Saved = ();

    fn forward(&self, [values]: [View<'_>; 1], _: bool) -> (Matrix, ()) {
        let output = Matrix::from_rows(self.0.matrix.rows(), values.width(), |group, best| {
            best.fill(f32::NEG_INFINITY);
            vectorised(
                #[inline(always)]
                || {
                    for (member, _) in self.0.matrix.row(group) {
                        for (best, &value) in best.iter_mut().zip(values.row(member as usize)) {
                            *best = if *best > value { *best } else { value };
                        }
                    }
                },
            );
        });
        (output, ())
    }

    fn backward(&self, pass: Backward<'_, 1>, (): ()) -> [Option<Matrix>; 1] {
        let [values] = pass.inputs;
        let mut d_values = Matrix::zeros(values.height(), values.width());
        for group in 0..self.0.matrix.rows() {
            // The first member that reaches the maximum takes all of its gradient.
            let mut unclaimed = pass.gradient.row(group).to_vec();
            for (member, _) in self.0.matrix.row(group) {
                let compared = values.row(member as usize).iter().zip(pass.output.row(group));
                let shares = d_values.row_mut(member as usize).iter_mut().zip(&mut unclaimed);
                vectorised(
                    #[inline(always)]
                    || {
                        for ((value, best), (sum, unclaimed)) in compared.zip(shares) {
                            let share = if value == best { *unclaimed } else { 0.0 };
                            *sum += share;
                            *unclaimed -= share;
                        }
                    },
                );
            }
        }
        [Some(d_values)]
    }

    fn plain(&self, [values]: [Tensor<2>; 1]) -> Tensor<2> {
        let maxima = (0..self.0.matrix.rows()).map(|group| {
            let members: Vec<i32> =
                self.0.matrix.row(group).map(|(member, _)| member as i32).collect();
            let members = TensorData::from(members.as_slice());
            let members = Tensor::<1, Int>::from_data(members, &values.device());
            values.clone().select(0, members).max_dim(0)
        });
        Tensor::cat(maxima.collect(), 0)
    }

    #[cfg(feature = "tch")]
    fn on_torch(&self, [values]: [Tensor<2>; 1]) -> Tensor<2> {
        self.0.bags(&values.device()).maxima(values)
    }
}

#[cfg(test)]
mod tests {
    use dsgseg_graph::Csr;

    use super::*;

    #[test]
    fn matches_the_plain_version_with_shared_and_repeated_members() {
        let groups = || Csr::groups(6, [vec![0, 1, 1, 2], vec![2], vec![5, 0, 3]]);
        crate::oracle::check(|| GroupMax(groups().into()), [[6, 21]]);
    }
}
