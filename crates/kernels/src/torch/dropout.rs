//! Dropout with the same mask as on ndarray, hashed on the device.

use burn::tensor::Tensor;
use tch::{Kind, Tensor as Aten};

use super::bridge::{call, send};

/// Zeroes each value whose hash is below `cutoff`, and multiplies the others by `scale`. The hash
/// starts from the row's key plus the column. Each of `rounds` gives it a shift and a factor.
pub(crate) fn dropout(
    values: Tensor<2>,
    row_keys: &[i64],
    rounds: &[(u32, u32)],
    cutoff: u32,
    scale: f32,
) -> Tensor<2> {
    const LOW_32: i64 = 0xffff_ffff;
    call([values], |[values]| {
        let device = values.device();
        let columns = Aten::arange(values.size()[1], (Kind::Int64, device));
        let mut bits = send(row_keys, device).unsqueeze(1) + columns;
        for &(shift, factor) in rounds {
            bits = bits.bitwise_and(LOW_32);
            bits = bits
                .bitwise_xor_tensor(&bits.bitwise_right_shift_tensor_scalar(i64::from(shift)))
                * i64::from(factor);
        }
        values * bits.ge(i64::from(cutoff)) * f64::from(scale)
    })
}
