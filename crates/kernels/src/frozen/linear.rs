//! A linear layer whose weight is packed once, straight from PyTorch's layout.

use std::fmt;

#[cfg(target_arch = "x86_64")]
use super::int8::{Quantised, Vnni};
use crate::cpu::{Packed, View, ViewMut};
use crate::ops::gelu_in_place;
use crate::precision::Precision;

/// The number format in which frozen layers multiply.
#[derive(Clone, Copy, Debug)]
pub struct Products {
    #[cfg(target_arch = "x86_64")]
    int8: Option<Vnni>,
    precision: Precision,
}

impl Products {
    /// 8-bit integers if they are wanted and this processor can multiply them, and else `precision`.
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
    pub fn new(wants_int8: bool, precision: Precision) -> Self {
        Self {
            #[cfg(target_arch = "x86_64")]
            int8: Vnni::detect().filter(|_| wants_int8),
            precision,
        }
    }
}

impl fmt::Display for Products {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        #[cfg(target_arch = "x86_64")]
        if self.int8.is_some() {
            return f.pad("int8");
        }
        self.precision.fmt(f)
    }
}

/// A linear layer with a bias.
pub struct FrozenLinear {
    weight: Weight,
    bias: Vec<f32>,
}

enum Weight {
    Float(Packed),
    #[cfg(target_arch = "x86_64")]
    Int8(Quantised),
}

impl FrozenLinear {
    /// `weight` is `[outputs, inputs]`, and `bias` has a value for each output.
    pub fn new(weight: &[f32], bias: Vec<f32>, products: Products) -> Self {
        let weight = View::new(weight, bias.len(), weight.len() / bias.len());
        #[cfg(target_arch = "x86_64")]
        if let Some(instructions) = products.int8 {
            return Self { weight: Weight::Int8(Quantised::new(instructions, weight)), bias };
        }
        Self { weight: Weight::Float(Packed::transposed(weight, products.precision)), bias }
    }

    pub(super) fn outputs(&self) -> usize {
        self.bias.len()
    }

    /// `out = input × weightᵀ + bias`, or its GELU.
    pub(super) fn forward<const GELU: bool>(&self, input: View<'_>, mut out: ViewMut<'_>) {
        match &self.weight {
            Weight::Float(packed) => {
                out.fill_rows(&self.bias);
                packed.multiply_add(input, out.reborrow());
                if GELU {
                    (0..out.height()).for_each(|row| gelu_in_place(out.row_mut(row)));
                }
            }
            #[cfg(target_arch = "x86_64")]
            Weight::Int8(quantised) => quantised.multiply::<GELU>(input, &self.bias, out),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::{Matrix, dot};
    use crate::frozen::noise;

    #[test]
    fn every_format_is_close_to_the_exact_layer_at_awkward_sizes() {
        let formats = [
            (Products::new(false, Precision::F32), 1e-5),
            (Products::new(false, Precision::Bf16), 0.02),
            (Products::new(true, Precision::F32), 0.05),
        ];
        for (rows, inputs, outputs) in [(1, 1, 1), (7, 21, 17), (32, 384, 128), (13, 300, 150)] {
            let mut input = noise(rows, inputs, (inputs as f32).sqrt().recip());
            // A row of zeros has no scale.
            input.row_mut(rows / 2).fill(0.0);
            // The biases cover the bend of GELU and both of its tails.
            let (weight, bias) = (noise(outputs, inputs, 1.0), noise(1, outputs, 6.0));
            let sums = Matrix::from_rows(rows, outputs, |row, line| {
                for (column, sum) in line.iter_mut().enumerate() {
                    *sum = dot(input.row(row), weight.row(column)) + bias.values()[column];
                }
            });
            let mut activated = sums.clone();
            gelu_in_place(activated.values_mut());
            for (products, tolerance) in formats {
                let layer = FrozenLinear::new(weight.values(), bias.values().to_vec(), products);
                let mut found = [(); 2].map(|()| Matrix::zeros(rows, outputs));
                layer.forward::<false>(input.view(), found[0].view_mut());
                layer.forward::<true>(input.view(), found[1].view_mut());
                for (found, expected) in found.iter().zip([&sums, &activated]) {
                    for (at, (a, b)) in found.values().iter().zip(expected.values()).enumerate() {
                        let limit = if at / outputs == rows / 2 { 4e-4 } else { tolerance };
                        assert!((a - b).abs() < limit, "{products}, {inputs} inputs: {a}, not {b}");
                    }
                }
            }
        }
    }
}
