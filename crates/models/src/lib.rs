//! Internal to dsgseg: encoders, heads, their settings, saving and scoring.
//!
//! - **Takes in** [`Settings`] or a saved model, and documents.
//! - **Gives out** the probability that each gap between two sentences is a topic boundary.
//! - **Must not know** the training loop or run records.
//!
//! To read the paper's model, start with `network.rs`, `encoders/graph.rs` and
//! `layers/gated_graph.rs`. In this table, a module imports only from the ones below it.
//!
//! | Module | What it holds |
//! |---|---|
//! | `shipped` | [`Shipped`]: the trained models that are compiled in |
//! | `storage` | The file format of models and checkpoints |
//! | `scoring` | [`Model`]: a trained network or a [`Baseline`], ready to score documents |
//! | `pipeline` | [`Pipeline`]: opens the word vectors or the BERT, and makes a network's input |
//! | `network` | [`Network`]: the encoders, a Bi-LSTM or a transformer over their rows, and the heads |
//! | `settings` | [`Settings`]: a model, its training and how it cuts, by dotted keys such as `graph.width` |
//! | `encoders` | One file for each sentence encoder. `example.rs` is the one to copy |
//! | `heads` | What the network predicts, and the loss for each prediction |
//! | `inputs` | Documents as numbered words, batches, and counts from the training set |
//! | `bert` | Pretrained transformers |
//! | `layers` | The burn modules that the others share |

mod bert;
mod encoders;
mod error;
mod heads;
mod inputs;
pub mod layers;
mod network;
mod pipeline;
mod scoring;
mod settings;
mod shipped;
mod storage;

pub use bert::{StateCache, check_bert_config};
pub use dsgseg_kernels::{Backend, Precision, release_buffers};
pub use encoders::EncoderKind;
pub use error::Error;
pub use heads::{Labels, SentenceStates, TopicPrediction};
pub use inputs::{
    Excerpt, Lexicon, NumberedDocument, Resources, Statistics, StatisticsRequest, Window, chunks,
    windows,
};
pub use network::{CollatedBatch, Example, Network};
pub use pipeline::{Context, Pipeline, Prepared};
pub use scoring::{Baseline, GapLogits, GapScores, Model, Prediction, score_batches, sentences_of};
pub use settings::{
    AugmentConfig, BaselineKind, Decay, Decoder, Keys, MODEL_NAMES, ModelConfig, ModelKind,
    SegmentConfig, Select, SettingError, Settings, Subset, TrainConfig, parse_assignment,
};
pub use shipped::Shipped;
pub use storage::{MODEL_FILE, SavedModel, container};
