//! HTML. html5gum's tokenizer says where each tag is, and html5ever builds the tree.

mod embedded;
mod menus;
mod tokens;

pub(super) use embedded::Embedded;
pub(super) use tokens::attributes_of;

use super::tree::Tree;
use crate::block::{Blocks, Kind};

pub(super) fn read(text: &str) -> Blocks {
    let mut tree = Tree::new(text);
    tokens::read(text, 0..text.len(), &mut tree, |_| true);
    let title = tree.page_title();
    let read = tree.finish_after(menus::hide);
    // An `<h1>` says the same, without the name of the site.
    let has_own = read.blocks.iter().any(|block| block.kind == Kind::Heading(1));
    Blocks { title: title.filter(|_| !has_own), ..read }
}
