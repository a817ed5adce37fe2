//! Latent semantic analysis of one document.

use faer::Mat;
use rustc_hash::FxHashMap;

use crate::svd::eigen;

/// An eigenvalue this far below the largest is rounding error: the counts have no such component.
const RANK_TOLERANCE: f64 = 1e-12;

/// `U·Σ` of the SVD of one document's sparse `(word, count)` rows, as a row-major `[n, width]`
/// matrix.
///
/// Components come largest first, each with its largest entry positive. Columns past the rank are
/// zero. The time is cubic in the smaller of the numbers of sentences and of distinct words.
///
/// # Panics
/// If a count is not finite.
pub fn latent_rows(counts: &[Vec<(u32, f32)>], width: usize) -> Vec<f32> {
    let mut rows = vec![0.0; counts.len() * width];
    for (column, mut component) in components(counts, width).into_iter().enumerate() {
        eigen::fix_sign(&mut component);
        for (row, value) in rows.chunks_mut(width).zip(component) {
            row[column] = value as f32;
        }
    }
    rows
}

/// The leading columns of `U·Σ`, from the Gram matrix of the smaller side of `X`.
fn components(counts: &[Vec<(u32, f32)>], width: usize) -> Vec<Vec<f64>> {
    let mut numbers = FxHashMap::default();
    let mut by_sentence = vec![Vec::new(); counts.len()];
    let mut by_word: Vec<Vec<(usize, f64)>> = Vec::new();
    for (sentence, row) in counts.iter().enumerate() {
        for &(word, count) in row {
            let word = *numbers.entry(word).or_insert_with(|| {
                by_word.push(Vec::new());
                by_word.len() - 1
            });
            by_sentence[sentence].push((word, f64::from(count)));
            by_word[word].push((sentence, f64::from(count)));
        }
    }

    if by_sentence.len() <= by_word.len() {
        // X·Xᵀ = U·Σ²·Uᵀ
        gram_components(&by_word, by_sentence.len(), width)
            .map(|(square, u)| u.iter().map(|x| x * square.sqrt()).collect())
            .collect()
    } else {
        // Xᵀ·X = V·Σ²·Vᵀ, and U·Σ = X·V
        let dot = |row: &[(usize, f64)], v: &[f64]| row.iter().map(|&(i, x)| x * v[i]).sum();
        gram_components(&by_sentence, by_word.len(), width)
            .map(|(_, v)| by_sentence.iter().map(|row| dot(row, &v)).collect())
            .collect()
    }
}

/// The leading non-zero eigenpairs of `Σ x·xᵀ` over sparse vectors `x` of length `size`.
fn gram_components(
    vectors: &[Vec<(usize, f64)>],
    size: usize,
    count: usize,
) -> impl Iterator<Item = (f64, Vec<f64>)> {
    let mut gram = Mat::<f64>::zeros(size, size);
    for vector in vectors {
        for &(j, right) in vector {
            let column = gram.col_as_slice_mut(j);
            vector.iter().for_each(|&(i, left)| column[i] += left * right);
        }
    }
    let pairs = eigen::leading(&gram, count);
    let floor = pairs.first().map_or(0.0, |pair| pair.0 * RANK_TOLERANCE);
    pairs.into_iter().take_while(move |pair| pair.0 > floor)
}
