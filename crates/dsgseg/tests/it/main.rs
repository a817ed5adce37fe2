//! The library and the command, as their users call them.

mod cases;
mod chapters;
mod chunks;
mod converters;
mod corpus_commands;
mod evaluation;
mod folders;
mod formats;
mod forms;
mod import;
mod included;
mod inputs;
mod limits;
mod markup_cases;
mod mirror;
mod models;
mod nested;
mod own_data;
mod properties;
mod reading_cases;
mod records;
mod settings;
mod support;
mod text_cases;
mod titles;
mod transcript_cases;
