//! One layer of a transformer that normalises after each addition.

use super::attention::attend;
use super::linear::FrozenLinear;
use crate::cpu::{LINE, Matrix, View, ViewMut};
use crate::ops::LayerNorm;

/// A layer norm.
pub struct FrozenNorm {
    /// What each normalised column is multiplied by.
    pub scale: Vec<f32>,
    /// What is then added to it.
    pub shift: Vec<f32>,
    /// This is added to the variance.
    pub epsilon: f32,
}

impl FrozenNorm {
    /// A row for each pair of terms, with the norm of their sum.
    pub fn of_sums(&self, terms: &[[&[f32]; 2]]) -> Matrix {
        let mut out = Matrix::scratch(terms.len(), self.scale.len());
        self.write(|row| terms[row], out.view_mut());
        out
    }

    fn write<'a>(&self, terms_of: impl Fn(usize) -> [&'a [f32]; 2], mut out: ViewMut<'_>) {
        let (norm, width) = (LayerNorm { epsilon: self.epsilon }, out.width());
        let average = vec![1.0 / width as f32; width];
        for row in 0..out.height() {
            let terms = terms_of(row).map(|term| View::new(term, 1, width));
            norm.write_row(&terms, 0, [&average, &self.scale, &self.shift], out.row_mut(row));
        }
    }
}

/// Self-attention and then a feed-forward network, each added to its input and normalised.
pub struct FrozenLayer {
    /// Its outputs are the queries, then the keys, then the values.
    pub joined: FrozenLinear,
    /// The number of attention heads.
    pub heads: usize,
    /// What the heads' results go through.
    pub attention_output: FrozenLinear,
    /// The norm after attention.
    pub attention_norm: FrozenNorm,
    /// The feed-forward network's first layer, which GELU follows.
    pub intermediate: FrozenLinear,
    /// Its second layer.
    pub output: FrozenLinear,
    /// The norm after it.
    pub output_norm: FrozenNorm,
}

impl FrozenLayer {
    /// Replaces the states of sequences of these `lengths`, which lie end to end, by their next states.
    pub fn forward(&self, states: &mut Matrix, lengths: &[usize]) {
        let [rows, width] = states.shape();
        let widest = self.joined.outputs().max(self.intermediate.outputs());
        let mut buffer = Matrix::scratch(1, rows * (2 * width + widest) + LINE);
        // Vectors that straddle two cache lines take twice as long to move.
        let offset = buffer.values().as_ptr().align_offset(LINE * size_of::<f32>()) % LINE;
        let (narrow, wide) = buffer.values_mut()[offset..].split_at_mut(2 * rows * width);
        let (input, change) = narrow.split_at_mut(rows * width);
        let [mut input, mut change] = [input, change].map(|part| ViewMut::new(part, rows, width));

        let mut joined = ViewMut::new(wide, rows, self.joined.outputs());
        self.joined.forward::<false>(states.view(), joined.reborrow());
        let mut start = 0;
        for length in lengths {
            let tokens = start..start + length;
            attend(joined.view().rows(tokens.clone()), self.heads, input.reborrow().rows(tokens));
            start += length;
        }
        self.attention_output.forward::<false>(input.view(), change.reborrow());
        let terms = [change.view(), states.view()];
        self.attention_norm.write(|row| terms.map(|term| term.row(row)), input.reborrow());

        let mut inner = ViewMut::new(wide, rows, self.intermediate.outputs());
        self.intermediate.forward::<true>(input.view(), inner.reborrow());
        self.output.forward::<false>(inner.view(), change.reborrow());
        let terms = [change.view(), input.view()];
        self.output_norm.write(|row| terms.map(|term| term.row(row)), states.view_mut());
    }
}
