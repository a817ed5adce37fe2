//! A document's graph, and a batch of graphs joined into one.

use crate::edges::{Edges, SentenceEdges};
use crate::pairs::word_pairs;
use crate::sparse::Csr;
use crate::words::Words;

/// A graph whose nodes are sentences and then words, as its normalised adjacency matrix
/// Ã = D^-1/2 A D^-1/2.
#[derive(Clone, Debug)]
pub struct Graph {
    /// How many of the nodes, counted from the first, are sentences.
    pub sentences: usize,
    /// Ã, which is symmetric.
    pub adjacency: Csr,
}

impl Graph {
    /// The graph of DSG-SEG: sentence–word edges, word–word edges and a loop on every node.
    pub fn of_document(words: &Words, edges: Edges) -> Self {
        let sentences = words.sentences().len();
        let nodes = sentences + words.distinct();
        let links = Self::links(words, edges);
        let loops = (0..nodes as u32).map(|node| (node, node, 1.0));
        Self::new(sentences, nodes, loops.chain(both_ways(&links)))
    }

    /// Each edge between two nodes of [`Self::of_document`] once, as `(node, node, weight)`, with
    /// its weight before normalising.
    pub fn links(words: &Words, edges: Edges) -> Vec<(u32, u32, f32)> {
        let sentences = words.sentences().len() as u32;
        let mut links = memberships(words, edges.sentences);
        // Word nodes are numbered after the sentence nodes.
        for (_, word, _) in &mut links {
            *word += sentences;
        }
        let pairs = word_pairs(words, edges.window, edges.words);
        links.extend(pairs.iter().map(|&(a, b, weight)| (a + sentences, b + sentences, weight)));
        links
    }

    /// Word–word edges alone, with no sentence nodes and no loops.
    pub fn of_words(words: &Words, edges: Edges) -> Self {
        Self::new(0, words.distinct(), both_ways(&word_pairs(words, edges.window, edges.words)))
    }

    /// The graphs of a batch as one graph, with no edge between two parts. All sentence nodes come
    /// first, so that the network's last step can compute just those rows.
    pub fn join(parts: &[&Self]) -> Self {
        let sentences = parts.iter().map(|part| part.sentences).sum();
        // The new numbers of each part's first sentence node and of its first word node.
        let mut firsts = Vec::with_capacity(parts.len());
        let (mut next_sentence, mut next_word) = (0, sentences as u32);
        for part in parts {
            firsts.push((next_sentence, next_word));
            next_sentence += part.sentences as u32;
            next_word += (part.adjacency.rows() - part.sentences) as u32;
        }
        let mut adjacency = Csr::new(next_word as usize);
        for word_rows in [false, true] {
            for (part, &(first_sentence, first_word)) in parts.iter().zip(&firsts) {
                let renumbered = |node: u32| match node.checked_sub(part.sentences as u32) {
                    Some(word) => first_word + word,
                    None => first_sentence + node,
                };
                let rows = match word_rows {
                    false => 0..part.sentences,
                    true => part.sentences..part.adjacency.rows(),
                };
                for row in rows {
                    let entries = part.adjacency.row(row);
                    adjacency.push_row(entries.map(|(node, weight)| (renumbered(node), weight)));
                }
            }
        }
        Self { sentences, adjacency }
    }

    fn new(
        sentences: usize,
        nodes: usize,
        entries: impl Iterator<Item = (u32, u32, f32)> + Clone,
    ) -> Self {
        let mut adjacency = Csr::from_entries(nodes, nodes, entries);
        adjacency.normalise();
        Self { sentences, adjacency }
    }
}

fn both_ways(links: &[(u32, u32, f32)]) -> impl Iterator<Item = (u32, u32, f32)> + Clone {
    links.iter().copied().chain(links.iter().map(|&(a, b, weight)| (b, a, weight)))
}

/// `(sentence, word, weight)` for each distinct word of each sentence.
fn memberships(words: &Words, kind: SentenceEdges) -> Vec<(u32, u32, f32)> {
    let mut links: Vec<(u32, u32, f32)> = Vec::new();
    // For each word, the index of its last link, which shows whether this sentence already has one.
    let mut latest_link = vec![usize::MAX; words.distinct()];
    let mut sentence_counts = vec![0.0f32; words.distinct()];
    for (sentence, members) in (0..).zip(words.sentences()) {
        for &word in members {
            match links.get_mut(latest_link[word as usize]) {
                Some(link) if link.0 == sentence => link.2 += 1.0,
                _ => {
                    latest_link[word as usize] = links.len();
                    sentence_counts[word as usize] += 1.0;
                    links.push((sentence, word, 1.0));
                }
            }
        }
    }
    let smoothed = (words.sentences().len() + 1) as f32;
    for (_, word, count) in &mut links {
        *count = match kind {
            SentenceEdges::Uniform => 1.0,
            SentenceEdges::TfIdf => *count * (smoothed / sentence_counts[*word as usize]).ln(),
        };
    }
    links
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::edges::WordEdges;

    const EDGES: Edges =
        Edges { window: 3, words: WordEdges::Pmi, sentences: SentenceEdges::Uniform };

    fn numbered(text: &[&str]) -> Words {
        Words::number(text.iter().map(|sentence| sentence.split(' '))).0
    }

    fn weight(graph: &Graph, row: usize, column: u32) -> f32 {
        graph.adjacency.row(row).filter(|entry| entry.0 == column).map(|entry| entry.1).sum()
    }

    #[test]
    fn weights_are_divided_by_both_degrees() {
        // Nodes: two sentences, then a, b, c, d. Each pair's PMI is ln 2.
        let graph = Graph::of_document(&numbered(&["a b", "c d"]), EDGES);
        let word_degree = 2.0 + 2f32.ln();
        assert!((weight(&graph, 0, 0) - 1.0 / 3.0).abs() < 1e-6);
        assert!((weight(&graph, 0, 2) - (3.0 * word_degree).sqrt().recip()).abs() < 1e-6);
        assert!((weight(&graph, 2, 3) - 2f32.ln() / word_degree).abs() < 1e-6);
        assert_eq!(weight(&graph, 0, 4), 0.0);
    }

    #[test]
    fn tf_idf_counts_repeats_and_discounts_spread() {
        let links = memberships(&numbered(&["a b a", "b"]), SentenceEdges::TfIdf);
        let shared = 1.5f32.ln();
        assert_eq!(links, [(0, 0, 2.0 * 3f32.ln()), (0, 1, shared), (1, 1, shared)]);
    }

    #[test]
    fn an_isolated_word_has_no_edge_at_all() {
        let graph = Graph::of_words(&numbered(&["a b"]), EDGES);
        assert_eq!((graph.adjacency.rows(), graph.adjacency.entries().count()), (2, 0));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

        #[test]
        fn a_joined_graph_is_symmetric_and_linear_in_size(
            documents in vec(vec(vec(0..12u8, 1..9), 1..6), 1..4),
        ) {
            let graphs: Vec<_> = (documents.iter())
                .map(|text| Graph::of_document(&Words::number(text.iter()).0, EDGES))
                .collect();
            let joined = Graph::join(&graphs.iter().collect::<Vec<_>>());
            for (row, column, value) in joined.adjacency.entries() {
                prop_assert!(value > 0.0);
                prop_assert_eq!(value, weight(&joined, column as usize, row));
            }
            let words = documents.iter().flatten().flatten().count();
            prop_assert!(joined.adjacency.entries().count() <= 8 * words);
        }
    }
}
