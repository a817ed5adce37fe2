//! The named models. Each is a few changes to dsg-seg's settings.

use super::Settings;
use super::keys::SettingError;

/// Every named model. `every-N` works for any N.
pub const MODEL_NAMES: &[&str] = &[
    "random",
    "never-cut",
    "every-5",
    "lexical",
    "freq-sr",
    "latent-sr",
    "textseg",
    "tree-sr-left",
    "tree-sr-right",
    "tree-sr-balanced",
    "bert-frozen",
    "bert-tuned",
    "dsg-seg",
    "no-sentnode",
    "no-pmi",
    "no-messages",
    "dsg-seg-plus",
    "dsg-plus",
    "dsg-deep",
    "cross-segment",
    "cats",
];

/// The recipe of the fast shipped model.
const DSG_PLUS: &str = "
    encoder=plus words=unicode precision=bf16 vectors.width=192 vectors.length=8
    plus.cohesion=96 plus.cue_words=64 plus.pooled_words=128 plus.terms=30000 plus.dropout=0
    plus.long_range=true
    head.hidden=96 head.dropout=0.05 head.both_sides=true head.initial_bias=-2.5
    head.max_sentences=400 head.subsections=true head.topics=100
    train.batch_size=16 train.rate=0.003 train.epochs=8 train.patience=8 train.weight_decay=0.03
    train.warmup_steps=100 train.decay=linear train.clip_norm=1
    augment.mixtures=0.25 augment.paragraphs=0.25 augment.speech=0.1 augment.passages=0.25
    augment.chapters=0.025 decoder=expected-pk save.half=true";

/// What dsg-deep adds to that. The shipped one starts from dsg-plus's weights.
const DSG_DEEP: &str = "
    encoder=sentence-vectors bert.model=sentence-transformers/all-MiniLM-L6-v2 bert.int8=true";

const DSG_SEG_PLUS: &str = "
    vectors.length=6 graph.width=128
    plus.cohesion=64 plus.cue_words=96 plus.pooled_words=128
    head.hidden=128 head.dropout=0.2 head.both_sides=true
    train.batch_size=32 train.rate=0.002 train.epochs=12 train.average=true
    augment.mixtures=0.25 augment.paragraphs=0.25
    decoder=expected-pk save.half=true";

/// The paper's rate wipes out what BERT has learnt, so it is not the default.
const BERT_TUNED: &str = "
    encoder=bert bert.pooling=cls bert.frozen=false bert.rate=0.001 bert.max_words=40
    head.max_sentences=60 train.batch_size=3";

const CROSS_SEGMENT: &str = "
    encoder=windows bert.model=sentence-transformers/all-MiniLM-L6-v2
    bert.layers=3 bert.rank=32 bert.rate=0.0004
    vectors.length=6 plus.cohesion=64
    head.hidden=128 head.dropout=0.1 head.both_sides=true head.initial_bias=-2.5
    head.max_sentences=200
    train.batch_size=4 train.rate=0.002 train.epochs=3 train.weight_decay=0.01
    train.warmup_steps=100 train.decay=linear train.clip_norm=1
    decoder=expected-pk";

const CATS: &str = "
    encoder=transformer vectors.length=6
    head.context=transformer head.hidden=64 head.layers=4 head.dropout=0.1 head.coherence=0.1
    head.initial_bias=-2.5
    train.rate=0.001 train.warmup_steps=200 train.clip_norm=1";

impl Settings {
    /// The settings of a named model.
    pub fn preset(model: &str) -> Result<Self, SettingError> {
        let changes = match model {
            "dsg-seg" => String::new(),
            "dsg-seg-plus" => DSG_SEG_PLUS.into(),
            "dsg-plus" => DSG_PLUS.into(),
            "dsg-deep" => format!("{DSG_PLUS} {DSG_DEEP}"),
            "cross-segment" => CROSS_SEGMENT.into(),
            "cats" => CATS.into(),
            "no-pmi" => "graph.word_edges=uniform".into(),
            "no-messages" => "graph.steps=0".into(),
            "no-sentnode" => "encoder=sentence-graphs".into(),
            "random" | "never-cut" | "lexical" => format!("encoder={model}"),
            "freq-sr" => "encoder=counts".into(),
            "latent-sr" => "encoder=latent".into(),
            "textseg" => "encoder=lstm".into(),
            "tree-sr-left" | "tree-sr-right" | "tree-sr-balanced" => {
                let shape = model.trim_start_matches("tree-sr-");
                format!("encoder=tree tree.shape={shape} head.max_sentences=60")
            }
            "bert-frozen" => "encoder=bert bert.pooling=cls".into(),
            "bert-tuned" => BERT_TUNED.into(),
            _ => match model.strip_prefix("every-").and_then(|n| n.parse::<u32>().ok()) {
                Some(sentences) => format!("encoder=every every.sentences={sentences}"),
                None => {
                    return Err(SettingError::unknown("model", model, MODEL_NAMES.iter().copied()));
                }
            },
        };
        Self::default().with(&changes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Shipped;

    #[test]
    fn every_name_is_a_different_model_that_its_effective_keys_restore() {
        let mut seen = Vec::new();
        for name in MODEL_NAMES {
            let preset = Settings::preset(name).unwrap();
            let restored = Settings::from_effective(&preset.effective()).unwrap();
            assert_eq!(restored.effective(), preset.effective(), "{name}");
            assert_eq!(restored.train, preset.train, "{name}");
            assert!(!seen.contains(&preset.identity()), "{name}");
            seen.push(preset.identity());
        }
    }

    #[test]
    fn the_presets_are_the_recipes_of_the_shipped_files() {
        let [fast, deep] = [Shipped::fast(), Shipped::english()].map(|shipped| {
            (Settings::preset(shipped.name).unwrap(), shipped.open().unwrap().settings)
        });
        assert_eq!(fast.0.effective(), fast.1.effective());
        // dsg-deep starts from dsg-plus's weights, and so has a shorter schedule.
        assert_eq!(deep.0.model, deep.1.model);
    }

    #[test]
    fn only_the_papers_bert_tuned_has_the_rate_that_destroys_bert() {
        let rate = |settings: Settings| settings.model.bert().unwrap().rate;
        assert_eq!(rate(Settings::preset("bert-tuned").unwrap()), 0.001);
        let unfrozen = Settings::preset("bert-frozen").unwrap().with("bert.frozen=false");
        assert_eq!(rate(unfrozen.unwrap()), 2e-5);
    }

    #[test]
    fn the_window_follows_the_chunks_of_training_unless_it_is_set() {
        let window =
            |name, changes| Settings::preset(name).unwrap().with(changes).unwrap().window();
        assert_eq!(window("dsg-seg", ""), 200);
        assert_eq!(window("tree-sr-left", ""), 60);
        assert_eq!(window("dsg-plus", ""), 400);
        assert_eq!(window("dsg-plus", "head.max_sentences=2"), 60);
        assert_eq!(window("dsg-plus", "segment.window=100"), 100);
    }

    #[test]
    fn a_wrong_name_is_refused() {
        let message = |name| Settings::preset(name).unwrap_err().to_string();
        assert_eq!(message("dsgseg"), "unknown model `dsgseg`; did you mean `dsg-seg`?");
        assert!(message("every-0").contains("every.sentences"));
    }
}
