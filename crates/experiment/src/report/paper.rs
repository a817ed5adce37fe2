//! The figures that Xu, Jiang and Li (2021) report. They are shown only on lines labelled "paper".

use crate::records::Manifest;

/// The paper in full.
pub(crate) const CITATION: &str = "Xu Shaoyang, Jiang Feng and Li Peifeng, \"Topic Segmentation \
    via Discourse Structure Graph Network\", Journal of Chinese Information Processing 35(12), 2021";

/// The number of test sets in Tables 2 and 3.
pub(crate) const TEST_SETS: usize = 8;
/// The position of WIKI-SECTION, which MEAN7 leaves out.
pub(crate) const WIKISECTION: usize = 1;
/// The corpus that we use when WIKI-10K is unavailable.
pub(crate) const STAND_IN: &str = "wiki-standin";

/// Whether this is one of the project's reproductions of the paper's tables, trained on Wikipedia.
/// Beside any other experiment the paper's figures would invite a comparison that means nothing.
pub(crate) fn is_reproduced_by(manifest: &Manifest) -> bool {
    let experiments = ["paper", "standin", "quick", "ablations", "timing", "wiki-727k"];
    let is_wikipedia = |corpus: &str| {
        ["wiki-10k", "wiki-727k", STAND_IN].iter().any(|name| corpus.starts_with(name))
    };
    experiments.contains(&manifest.experiment.as_str())
        && manifest.training.iter().all(|split| is_wikipedia(&split.corpus))
}

/// The position of the paper's test set that corresponds to our column `heading`.
pub(crate) fn test_set(heading: &str) -> Option<usize> {
    Some(match heading {
        "wiki-10k" | STAND_IN => 0,
        "wikisection" => WIKISECTION,
        "choi" => 2,
        "clinical" => 3,
        "elements" => 4,
        "cities" => 5,
        "wiki-50" => 6,
        "manifesto" => 7,
        _ => return None,
    })
}

/// Table 1's figures for a test set's corpus: name, documents, segment length, segments per
/// document.
pub(crate) fn corpus(test_set: usize) -> [&'static str; 4] {
    [
        ["all of WIKI-727K", "727,746", "13.6 ± 20.3", "3.48 ± 2.23"],
        ["all of WIKI-SECTION", "21,376", "7.2", "7.9"],
        ["CHOI", "920", "7.4 ± 2.96", "9.98 ± 0.12"],
        ["CLINICAL", "227", "28.0", "5.0"],
        ["ELEMENTS", "118", "3.33 ± 3.05", "6.82 ± 2.57"],
        ["CITIES", "100", "5.15 ± 4.57", "12.2 ± 2.79"],
        ["WIKI-50", "50", "13.6", "3.5"],
        ["MANIFESTO", "5", "8.99 ± 10.8", "127 ± 42.9"],
    ][test_set]
}

/// Table 2: Pk on each test set.
pub(crate) fn pk(model: &str) -> Option<[f64; TEST_SETS]> {
    Some(match model {
        "random" => [49.04, 47.87, 49.54, 47.66, 51.04, 48.96, 49.40, 51.32],
        "latent-sr" => [32.37, 36.16, 47.33, 32.37, 51.34, 41.97, 29.64, 54.13],
        "freq-sr" => [31.38, 34.15, 47.22, 32.69, 51.04, 40.39, 29.10, 54.15],
        "bert-tuned" => [33.05, 39.00, 47.73, 32.41, 51.85, 41.67, 30.00, 54.17],
        "tree-sr-left" => [31.21, 32.67, 47.06, 35.07, 51.11, 40.18, 27.39, 54.06],
        "textseg" => [28.17, 31.12, 45.10, 34.68, 48.92, 37.43, 23.01, 54.16],
        "bert-frozen" => [27.01, 29.40, 43.50, 35.04, 47.28, 38.54, 22.71, 54.13],
        "dsg-seg" => [26.09, 28.29, 38.64, 33.80, 47.49, 32.57, 22.27, 54.10],
        _ => return None,
    })
}

/// Table 3: an ablation's change in Pk from dsg-seg on each test set.
pub(crate) fn ablation(model: &str) -> Option<[f64; TEST_SETS]> {
    Some(match model {
        "no-sentnode" => [0.90, 1.69, 4.65, -0.75, 2.15, 5.72, 0.82, 0.05],
        "no-pmi" => [-0.04, 0.56, 2.47, -1.44, 0.58, 1.94, 0.68, 0.04],
        _ => return None,
    })
}

/// The mean of a row's figures on some test sets, rounded to hundredths as the paper rounds them:
/// halves go up, which printing the nearest `f64` would leave to chance.
pub(crate) fn mean(figures: &[f64; TEST_SETS], test_sets: &[usize]) -> Option<f64> {
    let hundredths: f64 = test_sets.iter().map(|&set| (figures[set] * 100.0).round()).sum();
    (!test_sets.is_empty()).then(|| (hundredths / test_sets.len() as f64).round() / 100.0)
}

/// Table 5's training documents.
pub(crate) const TRAINING_DOCUMENTS: usize = 8_000;
/// Table 5's batch size.
pub(crate) const BATCH_SIZE: usize = 3;

/// Table 5: seconds an epoch on a Tesla M40, and parameters.
pub(crate) fn cost(model: &str) -> Option<(usize, usize)> {
    Some(match model {
        "textseg" => (559, 5_874_690),
        "bert-frozen" => (1_639, 3_679_247),
        "bert-tuned" => (3_522, 111_989_519),
        "dsg-seg" => (356, 3_352_870),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The paper prints each row's mean, which makes a checksum for the figures copied here.
    #[test]
    fn each_row_has_the_papers_mean() {
        for (model, printed) in [
            ("random", 49.35),
            ("latent-sr", 40.66),
            ("freq-sr", 40.02),
            ("bert-tuned", 41.24),
            ("tree-sr-left", 39.84),
            ("textseg", 37.82),
            ("bert-frozen", 37.20),
            ("dsg-seg", 35.41),
            ("no-sentnode", 1.90),
            ("no-pmi", 0.60),
        ] {
            let figures = pk(model).or(ablation(model)).unwrap();
            let all: Vec<usize> = (0..TEST_SETS).collect();
            assert_eq!(mean(&figures, &all), Some(printed), "{model}");
        }
    }
}
