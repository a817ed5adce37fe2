//! Fitting the weights of paragraph breaks and headings, on documents whose headings are the truth.
//!
//! ```sh
//! DSGSEG_DOCUMENTS=DIR cargo test --release --lib fit_structure -- --ignored --nocapture
//! ```
//!
//! For paragraphs the headings are hidden, and for headings the subheadings stay as false leads. A true
//! boundary is always at a break, so no weight is ever too high here. The one to take is the lowest
//! whose F1 is within a point of the best, which leaves the model the most say in untidier text.

use dsgseg_corpus::Segmentation;
use dsgseg_corpus::text::Language;
use dsgseg_metrics::Counts;
use dsgseg_metrics::decode::with_odds_times;
use dsgseg_prose::{Break, Markup, Prose};

use super::{WEIGHTS, Weights};
use crate::Segmenter;

const CANDIDATES: [f32; 11] =
    [1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0, 500.0, 1000.0, 5000.0];

#[test]
#[ignore = "a measurement, which needs the model hub and a folder of documents"]
fn fit_structure() {
    let folder = std::env::var("DSGSEG_DOCUMENTS").unwrap();
    let segmenter = Segmenter::builder().model("dsg-plus").build().unwrap();
    let scorer = segmenter.scorers.for_language(Language::ENGLISH, "".as_ref()).unwrap();
    let model = scorer.trained().unwrap();
    let mut documents = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten() {
        let Some(markup) = Markup::of_file(entry.path()) else { continue };
        let text = dsgseg_io::read_text(entry.path()).unwrap();
        let prose = Prose::read(&text, markup);
        let cuts = |level| {
            (1..prose.sentence_count())
                .map(move |gap| (gap - 1, level))
                .map(|(gap, level)| prose.has_heading(gap, level))
        };
        if let Some(truth) =
            (1..=6).map(|level| Segmentation::from_gaps(cuts(level))).find(|it| it.segments() > 2)
        {
            let probabilities = scorer.read(&prose).unwrap().probabilities;
            documents.push((Vec::from_iter(prose.breaks()), probabilities, truth));
        }
    }
    let f1 = |weights: Weights, strongest: Break| {
        let counts = documents.iter().map(|(breaks, probabilities, truth)| {
            let factors =
                weights.factors(breaks.iter().map(|&it| it.min(strongest)), probabilities);
            let scores = Vec::from_iter(
                probabilities.iter().zip(factors).map(|(&p, x)| with_odds_times(p, x)),
            );
            Counts::of(truth, &model.decode_for_reader(&scores)).unwrap()
        });
        counts.sum::<Counts>().f1()
    };
    let fit = |name: &str, scores: [f64; 11]| {
        println!(
            "{name}, {} documents: weights {CANDIDATES:?} give F1 {scores:.1?}",
            documents.len()
        );
        let best = scores.into_iter().fold(0.0, f64::max);
        CANDIDATES[scores.iter().position(|&score| score > best - 1.0).unwrap()]
    };
    let paragraph = fit(
        "paragraphs",
        CANDIDATES.map(|paragraph| f1(Weights { paragraph, ..WEIGHTS }, Break::Paragraph)),
    );
    let section = fit(
        "headings",
        CANDIDATES.map(|section| f1(Weights { paragraph, section }, Break::Section)),
    );
    assert_eq!([WEIGHTS.paragraph, WEIGHTS.section], [paragraph, section]);
}
