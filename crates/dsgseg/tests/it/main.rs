//! The library and the command, as their users call them.

mod corpus_commands;
mod formats;
mod import;
mod inputs;
mod limits;
mod mirror;
mod models;
mod own_data;
mod properties;
mod support;
