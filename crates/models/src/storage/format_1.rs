//! The names that parameters have in version 1 of models and checkpoints. Later versions use the
//! path of fields in the module.

/// Pairs of how a name starts today and how it started in version 1. The first that matches is used.
const PREFIXES: [(&str, &str); 11] = [
    ("encoders.graph.network.", "graph."),
    ("encoders.sentence_graphs.network.", "graph."),
    ("encoders.sentence_graphs.", "readout."),
    ("encoders.lstm.words.layers.", "lstm."),
    ("encoders.bert.transformer.", "bert."),
    ("encoders.cohesion.layer.", "cohesion."),
    ("encoders.cue_words.layer.", "cue_words."),
    ("encoders.pooled_words.layer.", "pooled_words."),
    ("encoders.", ""),
    ("context.layers.", "head.lstm."),
    ("heads.boundary.", "head."),
];

/// What version 1 calls the parameter that has this name today.
pub fn format_1_name(name: &str) -> String {
    let renamed =
        PREFIXES.iter().find_map(|(now, then)| Some(format!("{then}{}", name.strip_prefix(now)?)));
    let name = renamed.unwrap_or_else(|| name.to_owned());
    name.replace(".self_attention.", ".self.").replace(".layer_norm.", ".LayerNorm.")
}
