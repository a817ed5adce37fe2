//! HTML. html5gum's tokenizer says where each tag is, and html5ever builds the tree.

mod embedded;
mod menus;
mod tokens;

pub(super) use embedded::Embedded;
pub(super) use tokens::attributes_of;

use super::tree::Tree;
use crate::block::Blocks;

pub(super) fn read(text: &str) -> Blocks {
    let mut tree = Tree::new(text);
    tokens::read(text, 0..text.len(), &mut tree, |_| true);
    tree.finish_after(menus::hide)
}
