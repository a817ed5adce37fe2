//! Sparse matrices in compressed rows.
//!
//! A [`Csr`] holds a graph's edges, and also any choice or mean of rows: multiplying by
//! [`Csr::selection`] picks rows, and by [`Csr::means`] averages each run of them. This is how
//! sequences of different lengths go through a network without padding.

use std::ops::Range;

/// A sparse matrix, built a row at a time.
#[derive(Clone, Debug, PartialEq)]
pub struct Csr {
    starts: Vec<u32>,
    columns: Vec<u32>,
    weights: Vec<f32>,
    width: usize,
}

impl Csr {
    /// A matrix with `width` columns and no rows yet.
    pub fn new(width: usize) -> Self {
        Self { starts: vec![0], columns: Vec::new(), weights: Vec::new(), width }
    }

    /// Collects `(row, column, weight)` entries. Each row keeps the order of its entries.
    pub fn from_entries(
        rows: usize,
        width: usize,
        entries: impl Iterator<Item = (u32, u32, f32)> + Clone,
    ) -> Self {
        let mut starts = vec![0u32; rows + 1];
        entries.clone().for_each(|(row, ..)| starts[row as usize + 1] += 1);
        for row in 0..rows {
            starts[row + 1] += starts[row];
        }
        let count = starts[rows] as usize;
        let (mut columns, mut weights) = (vec![0; count], vec![0.0; count]);
        let mut next = starts.clone();
        entries.for_each(|(row, column, weight)| {
            let place = &mut next[row as usize];
            columns[*place as usize] = column;
            weights[*place as usize] = weight;
            *place += 1;
        });
        Self { starts, columns, weights, width }
    }

    /// A row for each group, with ones in its columns. Multiplying by it sums each group of rows.
    pub fn groups<G>(width: usize, groups: impl IntoIterator<Item = G>) -> Self
    where
        G: IntoIterator<Item = usize>,
    {
        let mut matrix = Self::new(width);
        for group in groups {
            matrix.push_row(group.into_iter().map(|column| (column as u32, 1.0)));
        }
        matrix
    }

    /// Multiplying by it sums runs of consecutive rows, which have these lengths.
    pub fn runs(lengths: &[usize]) -> Self {
        let mut end = 0;
        let ranges = lengths.iter().map(|length| {
            end += length;
            end - length..end
        });
        Self::groups(lengths.iter().sum(), ranges)
    }

    /// Multiplying by it averages runs of consecutive rows, which have these lengths.
    pub fn means(lengths: &[usize]) -> Self {
        let shares = lengths.iter().flat_map(|&length| vec![(length as f32).recip(); length]);
        Self { weights: shares.collect(), ..Self::runs(lengths) }
    }

    /// Multiplying by it picks these `rows` from a matrix that has `width` of them.
    pub fn selection(width: usize, rows: impl IntoIterator<Item = usize>) -> Self {
        Self::groups(width, rows.into_iter().map(|row| [row]))
    }

    /// Appends a row of `(column, weight)` entries.
    pub fn push_row(&mut self, entries: impl IntoIterator<Item = (u32, f32)>) {
        for (column, weight) in entries {
            self.columns.push(column);
            self.weights.push(weight);
        }
        self.starts.push(self.columns.len() as u32);
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// One row's `(column, weight)` entries.
    #[inline]
    pub fn row(&self, row: usize) -> impl ExactSizeIterator<Item = (u32, f32)> + Clone + use<'_> {
        let span = self.span(row);
        self.columns[span.clone()].iter().copied().zip(self.weights[span].iter().copied())
    }

    /// Every `(row, column, weight)` entry, row by row.
    pub fn entries(&self) -> impl Iterator<Item = (u32, u32, f32)> + Clone {
        (0..self.rows())
            .flat_map(|row| self.row(row).map(move |(column, weight)| (row as u32, column, weight)))
    }

    /// Where each row starts, then every entry's column, then every entry's weight.
    pub fn parts(&self) -> (&[u32], &[u32], &[f32]) {
        (&self.starts, &self.columns, &self.weights)
    }

    /// The transposed matrix.
    pub fn transposed(&self) -> Self {
        let swapped = self.entries().map(|(row, column, weight)| (column, row, weight));
        Self::from_entries(self.width, self.rows(), swapped)
    }

    /// The first `rows` rows, with each weight multiplied by the next `factor()`. Entries that become
    /// zero are removed. This is how dropout is applied to edges.
    pub fn thinned(&self, rows: usize, mut factor: impl FnMut() -> f32) -> Self {
        let mut matrix = Self::new(self.width);
        for row in 0..rows {
            let scaled = self.row(row).map(|(column, weight)| (column, weight * factor()));
            matrix.push_row(scaled.filter(|&(_, weight)| weight != 0.0));
        }
        matrix
    }

    /// Makes this symmetric matrix A into D^-1/2 A D^-1/2, where D holds A's row sums.
    pub fn normalise(&mut self) {
        let scales: Vec<f32> = (0..self.rows())
            .map(|row| self.weights[self.span(row)].iter().sum::<f32>().sqrt().recip())
            .collect();
        for (row, scale) in scales.iter().enumerate() {
            for entry in self.span(row) {
                self.weights[entry] *= scale * scales[self.columns[entry] as usize];
            }
        }
    }

    #[inline]
    fn span(&self, row: usize) -> Range<usize> {
        self.starts[row] as usize..self.starts[row + 1] as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn transposing_swaps_rows_and_columns() {
        let matrix = Csr::from_entries(2, 3, [(1, 0, 3.0), (0, 2, 1.0), (1, 2, 2.0)].into_iter());
        let entries: Vec<_> = matrix.transposed().entries().collect();
        assert_eq!(entries, [(0, 1, 3.0), (2, 0, 1.0), (2, 1, 2.0)]);
    }

    #[test]
    fn thinning_drops_zeros_and_later_rows() {
        let mut factors = [2.0, 0.0, 2.0].into_iter();
        let matrix = Csr::runs(&[2, 1, 4]).thinned(2, || factors.next().unwrap());
        assert_eq!(matrix.entries().collect::<Vec<_>>(), [(0, 0, 2.0), (1, 2, 2.0)]);
        assert_eq!((matrix.rows(), matrix.width()), (2, 7));
    }
}
