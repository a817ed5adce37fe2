//! The three encoders that dsg-seg-plus adds. Any of them can stand beside a model's main encoder.

mod cohesion;
mod config;
mod cue_words;
mod pooled_words;

pub(super) use cohesion::Cohesion;
pub(super) use config::PlusConfig;
pub(super) use cue_words::CueWords;
pub(super) use pooled_words::PooledWords;
