//! The SVD rows of `latent-sr`.

use dsgseg_embeddings::svd::latent_rows;
use serde::Deserialize;

#[track_caller]
fn assert_close(found: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    let worst = found.iter().zip(expected).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp);
    assert!(worst.unwrap() <= tolerance, "found {found:?}, expected {expected:?}");
}

#[derive(Deserialize)]
struct Case {
    counts: Vec<Vec<(u32, f32)>>,
    width: usize,
    rows: Vec<f32>,
}

#[test]
fn wide_tall_and_rank_deficient_counts_match_numpy() {
    let cases: [Case; 5] = serde_json::from_str(include_str!("../fixtures/latent.json")).unwrap();
    for case in cases {
        assert_close(&latent_rows(&case.counts, case.width), &case.rows, 2e-5);
    }
}

#[test]
fn the_smallest_documents_have_their_right_rows() {
    assert!(latent_rows(&[], 3).is_empty());
    assert_eq!(latent_rows(&[vec![], vec![]], 2), [0.0; 4]);
    assert_eq!(latent_rows(&[vec![(9, 3.0), (2, 4.0)]], 2), [5.0, 0.0]);
}

#[test]
fn all_components_together_keep_the_inner_products_of_a_long_document() {
    let count = |i: u32, j: u32| ((i * i + 3 * i * j + j * j * j) % 211 / 200) as f32;
    let row = |i| (0..200).map(move |j| (j, count(i, j)));
    let counts: Vec<Vec<_>> = (0..1500).map(|i| row(i).filter(|x| x.1 > 0.0).collect()).collect();
    let rows = latent_rows(&counts, 300);
    let rows: Vec<&[f32]> = rows.chunks(300).collect();
    for (a, b) in (0..1500).step_by(13).flat_map(|a| [(a, a), (a, 1499 - a)]) {
        let expected = (0..200).map(|j| count(a, j) * count(b, j)).sum();
        let products = rows[a as usize].iter().zip(rows[b as usize]);
        assert_close(&[products.map(|(x, y)| x * y).sum()], &[expected], 1e-3);
    }
}
