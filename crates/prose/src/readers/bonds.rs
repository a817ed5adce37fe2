//! Blocks that belong together, whatever the markup put between them.

use dsgseg_corpus::text::ends_sentence;

use super::timed::is_bare_timing;
use crate::block::{Blocks, Break, Kind, LINE_ENDS};

/// A list of up to this many bytes is kept whole with its lead-in.
const SHORT_LIST: usize = 600;
/// A line of up to this many bytes that ends in a colon names a speaker, or labels what follows.
const LABEL: usize = 40;
/// A shorter line with no full stop is more often a title than half a sentence.
const HALF_A_SENTENCE: usize = 30;

/// Joins the two halves of a sentence that a page break, or double spacing, has parted.
pub(crate) fn join_interrupted(read: &mut Blocks) {
    let Blocks { visible, blocks, .. } = read;
    blocks.dedup_by(|second, first| {
        let [before, after] =
            [&*first, &*second].map(|block| visible.of(block.range.clone()).trim());
        let is_interrupted = [first.kind, second.kind] == [Kind::Running; 2]
            && second.before >= Break::Paragraph
            && before.ends_with(|c: char| c.is_alphabetic() || c == ',')
            && before.chars().nth(HALF_A_SENTENCE).is_some()
            && before.starts_with(char::is_uppercase)
            && after.starts_with(char::is_lowercase);
        if is_interrupted {
            first.range.end = second.range.end;
        }
        is_interrupted
    });
}

/// Binds a lead-in to its list, formula or code, a speaker's name and time to the words, and a
/// formula to the rest of its sentence.
pub(crate) fn bind(read: &mut Blocks) {
    for place in 1..read.blocks.len() {
        let (first, second) = (&read.blocks[place - 1], &read.blocks[place]);
        let lead = read.seen(first);
        let has_colon = lead.ends_with([':', '：']);
        let opens_turn = lead.len() <= 2 * LABEL && is_bare_timing(&lead.replace(LINE_ENDS, " "));
        let starts_list = first.kind == Kind::Running && second.kind == Kind::Item;
        let is_led_in = first.kind.is_running()
            && (opens_turn
                || has_colon && (starts_list || lead.len() <= LABEL)
                || second.kind == Kind::Whole
                || second.kind.is_set_off() && !ends_sentence(lead));
        let goes_on = first.kind.is_set_off()
            && second.kind == Kind::Running
            && read.seen(second).starts_with(char::is_lowercase);
        if !(is_led_in || goes_on) || second.kind.leads() || second.before == Break::Section {
            continue;
        }
        let items =
            read.blocks[place..].iter().take_while(|block| starts_list && block.kind == Kind::Item);
        let is_short = items.clone().all(|item| item.range.end - second.range.start <= SHORT_LIST);
        let count = if is_short { items.count().max(1) } else { 1 };
        read.blocks[place..place + count].iter_mut().for_each(|block| block.before = Break::Bound);
    }
}
