//! Word vectors made from the word-piece embeddings of a BERT-type model.

mod checkpoint;
mod projection;
mod table;
mod tokenizer;

pub use checkpoint::Checkpoint;
pub use projection::Projection;
pub(crate) use table::PieceTable;
pub use tokenizer::PieceTokenizer;
