//! The versions of the models whose files the shipped models were trained on.

use crate::hub::{TABLE, TOKENIZER, WEIGHTS};

/// A model that is always fetched at one commit, so that a change on the hub breaks no installation.
pub(crate) struct Pin {
    pub(crate) model: &'static str,
    pub(crate) commit: &'static str,
    pub(crate) files: &'static [KnownFile],
    /// The digest of the whole weights, for a model whose [`TABLE`] is fetched without them.
    pub(crate) identity: Option<&'static str>,
}

pub(crate) struct KnownFile {
    pub(crate) name: &'static str,
    pub(crate) bytes: u64,
    pub(crate) sha256: &'static str,
}

pub(crate) const PINS: &[Pin] = &[
    Pin {
        model: "sentence-transformers/all-MiniLM-L6-v2",
        commit: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        files: &[
            KnownFile {
                name: WEIGHTS,
                bytes: 90_868_376,
                sha256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
            },
            KnownFile {
                name: TOKENIZER,
                bytes: 466_247,
                sha256: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
            },
        ],
        identity: None,
    },
    Pin {
        model: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        commit: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        files: &[
            KnownFile {
                name: WEIGHTS,
                bytes: 470_641_600,
                sha256: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
            },
            KnownFile {
                name: TOKENIZER,
                bytes: 9_081_518,
                sha256: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
            },
            KnownFile {
                name: TABLE,
                bytes: 384_875_968,
                sha256: "9ec8903e0919030853ca27c99474091a349a4b05185b90d65d6f5b296cae6765",
            },
        ],
        identity: Some("262a9fa26ab056f17be18aeb864e33086afb2f9e4cc7ee6d9a2874be5e97de6b"),
    },
];
