//! Who speaks in a text, by the names that stand before their words.

use std::collections::HashMap;

use crate::Prose;
use crate::block::LINE_ENDS;
use crate::names::label;
use crate::readers::timed_speaker;

/// In a dialogue, at least one sentence in so many follows a name.
const DIALOGUE: usize = 20;

impl Prose<'_> {
    /// The names that open sentences, as in `Ann: …` or `Ann 0:42`, in no order. Outside a dialogue a
    /// name must do so twice, since one such sentence may be a title or a definition.
    pub fn speakers(&self) -> Vec<&str> {
        let mut counts = HashMap::<&str, usize>::new();
        counts.extend(self.read.speakers.iter().map(|name| (&**name, 2)));
        let sentences = self.spans.iter().map(|span| self.read.visible.of(span.body.clone()));
        for line in sentences.flat_map(|sentence| sentence.split(LINE_ENDS)).map(str::trim) {
            if let Some(name) = timed_speaker(line) {
                *counts.entry(name).or_default() += 2;
            } else if let Some((name, _)) = label(line) {
                *counts.entry(name).or_default() += 1;
            }
        }
        let turns: usize = counts.values().filter(|&&count| count > 1).sum();
        let is_dialogue = self.is_timed() || DIALOGUE * turns >= self.spans.len();
        counts
            .into_iter()
            .filter(|&(_, count)| is_dialogue || count > 1)
            .map(|(name, _)| name)
            .collect()
    }
}
