//! From a text's scores to its segments, on one level or on two.

use dsgseg_corpus::Segmentation;
use dsgseg_models::GapScores;
use dsgseg_prose::{Fragment, Prose};
use rustc_hash::FxHashSet;

use crate::chunking::{Chunk, Chunker};
use crate::keywords::describe;
use crate::outline::Outline;
use crate::scores::Scorer;
use crate::tokens::TokenCounter;
use crate::{Error, Gap, Note, Options, Segment};

pub(crate) struct Cutter<'a, 'b> {
    pub(crate) text: &'a str,
    pub(crate) prose: &'b Prose<'b>,
    pub(crate) outline: &'b Outline,
    pub(crate) scorer: &'b Scorer,
    pub(crate) scores: &'b GapScores,
    pub(crate) counter: Option<&'b TokenCounter>,
    pub(crate) notes: &'b mut Vec<Note>,
    /// The hashes of the titles so far.
    pub(crate) titles: FxHashSet<u64>,
}

impl<'a> Cutter<'a, '_> {
    /// The segments, and every gap.
    pub(crate) fn cut(mut self, options: &Options) -> Result<(Vec<Segment<'a>>, Vec<Gap>), Error> {
        let fragments = self.prose.fragments(options.max_chars);
        if options.is_nested() {
            return self.nested(fragments, options);
        }
        let GapScores { probabilities, subsections, .. } = self.scores;
        let wanted = self.scorer.cuts(probabilities, options.threshold);
        let mut ranking = probabilities.clone();
        if options.has_maximum() && options.segments.is_none() {
            // A cut that a limit forces inside a section is best made where a subsection starts.
            for ((score, &finer), is_wanted) in
                ranking.iter_mut().zip(subsections).zip(wanted.gaps())
            {
                if !is_wanted {
                    *score = finer;
                }
            }
        }
        let chunker = Chunker::new(self.text, self.prose, fragments, options, self.counter)?;
        let chunks = chunker.chunks(&ranking, &wanted, self.notes);
        Ok((self.assemble(&chunker.fragments, chunks, probabilities), self.gaps(&chunker)))
    }

    fn nested(
        &mut self,
        fragments: Vec<Fragment>,
        options: &Options,
    ) -> Result<(Vec<Segment<'a>>, Vec<Gap>), Error> {
        let GapScores { probabilities, subsections, .. } = self.scores;
        let (of_parents, of_children) = options.by_level();
        let is_up_to_the_text = options.segments.is_none() && options.threshold.is_none();
        let authors = self.outline.sections().filter(|_| is_up_to_the_text);
        let wanted = authors.unwrap_or_else(|| self.scorer.cuts(probabilities, options.threshold));
        let mut finer = Chunker::new(self.text, self.prose, fragments, &of_children, self.counter)?;
        // A size limit may move white space across a gap, and both levels must agree on where it is.
        let sentences = whole_sentences(&finer.fragments);
        let chunker = Chunker::new(self.text, self.prose, sentences, &of_parents, self.counter)?;
        let chunks = chunker.chunks(probabilities, &wanted, self.notes);

        // A parent's start is a sure cut for the children, which keeps doubtful ones away from it.
        let (mut starts_parent, mut ranking) =
            (vec![false; subsections.len()], subsections.clone());
        for gap in chunks.iter().filter_map(|chunk| chunker.fragments[chunk.fragments.start].gap) {
            (starts_parent[gap], ranking[gap]) = (true, 1.0);
        }
        let sections = Segmentation::from_gaps(starts_parent);
        let mut parents = self.assemble(&chunker.fragments, chunks, probabilities);

        let wanted = self.outline.divide(&sections, &self.scorer.cuts(&ranking, options.threshold));
        finer.keep_within(&sections);
        let chunks = finer.chunks(&ranking, &wanted, self.notes);
        self.notes.dedup();
        let mut children =
            self.assemble(&finer.fragments, chunks, subsections).into_iter().peekable();
        for parent in &mut parents {
            while let Some(child) = children.next_if(|child| child.end <= parent.end) {
                parent.children.push(child);
            }
            settle_titles(parent);
        }
        Ok((parents, self.gaps(&finer)))
    }

    fn gaps(&self, chunker: &Chunker) -> Vec<Gap> {
        let gap_before = |fragment: &Fragment| {
            Some(Gap {
                offset: fragment.bytes.start,
                score: self.scores.probabilities[fragment.gap?],
            })
        };
        chunker.fragments.iter().filter_map(gap_before).collect()
    }

    /// Each segment gets the score, from `scores`, of the gap that opens it.
    fn assemble(
        &mut self,
        fragments: &[Fragment],
        chunks: Vec<Chunk>,
        scores: &[f32],
    ) -> Vec<Segment<'a>> {
        let (text, prose) = (self.text, self.prose);
        let groups: Vec<_> =
            chunks.iter().map(|chunk| &fragments[chunk.fragments.clone()]).collect();
        let bytes_of = |group: &&[Fragment]| group[0].bytes.start..group[group.len() - 1].bytes.end;
        let places = || prose.places(groups.iter().map(bytes_of)).collect::<Vec<_>>();
        let (descriptions, places) =
            rayon::join(|| describe(prose, &groups, &mut self.titles), places);
        let described = descriptions.into_iter().zip(places);

        let mut segments = Vec::with_capacity(groups.len());
        let (mut char_end, mut last_sentence) = (0, 0);
        for ((group, chunk), (words, place)) in groups.iter().zip(chunks).zip(described) {
            let bytes = bytes_of(group);
            let char_start = char_end;
            char_end += group.iter().map(|fragment| fragment.chars).sum::<usize>();
            // The sentence after gap g is number g + 1.
            let first_sentence = group[0].gap.map_or(last_sentence, |gap| gap + 1);
            if let Some(gap) = group.iter().rev().find_map(|fragment| fragment.gap) {
                last_sentence = gap + 1;
            }
            let score = match group[0].gap {
                _ if bytes.start == 0 => 1.0,
                Some(gap) => scores[gap],
                None => 0.0,
            };
            let title = match place.headings.last() {
                Some(heading) if place.has_heading => heading.clone(),
                _ => words.phrase,
            };
            segments.push(Segment {
                start: bytes.start,
                end: bytes.end,
                char_start,
                char_end,
                score,
                keywords: words.keywords,
                title,
                topic: self.scorer.topic(self.scores, first_sentence..last_sentence + 1),
                headings: place.headings,
                line_start: *place.lines.start(),
                line_end: *place.lines.end(),
                page: place.page,
                time_start: place.seconds.as_ref().map(|seconds| seconds.start),
                time_end: place.seconds.map(|seconds| seconds.end),
                tokens: chunk.tokens,
                text: &text[bytes],
                content: chunk.content,
                children: Vec::new(),
                has_heading: place.has_heading,
                has_included_text: false,
            });
        }
        segments
    }
}

/// The fragments, with the parts of each sentence joined again.
fn whole_sentences(fragments: &[Fragment]) -> Vec<Fragment> {
    let join = |parts: &[Fragment]| Fragment {
        bytes: parts[0].bytes.start..parts[parts.len() - 1].bytes.end,
        chars: parts.iter().map(|part| part.chars).sum(),
        gap: parts[0].gap,
    };
    fragments.chunk_by(|_, next| next.gap.is_none()).map(join).collect()
}

/// An only child is named as its parent is. Where a heading has a subheading right below it, the parent is
/// named by the heading, which is the innermost that all its children are under.
fn settle_titles(parent: &mut Segment) {
    if let [only] = &mut parent.children[..] {
        only.title.clone_from(&parent.title);
        return;
    }
    let is_shared = |&(depth, heading): &(usize, &String)| {
        parent.children.iter().all(|child| child.headings.get(depth) == Some(heading))
    };
    let shared = parent.headings.iter().enumerate().take_while(is_shared).last();
    if let Some((_, heading)) = shared.filter(|_| parent.has_heading) {
        parent.title = heading.clone();
    }
}
