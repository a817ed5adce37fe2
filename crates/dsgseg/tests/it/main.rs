//! The library and the command, as their users call them.

mod corpus_commands;
mod formats;
mod inputs;
mod limits;
mod mirror;
mod models;
mod properties;
mod support;
