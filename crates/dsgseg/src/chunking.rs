//! From a model's cuts to segments that keep the caller's limits.
//!
//! The text is first divided into fragments: its sentences, and the parts of any that is too long by
//! itself. One search then groups them. It takes a segment's size for the sum of its fragments', which
//! is nearly always so. Each segment is measured whole afterwards, and the search is repeated if one is over.

mod content;
mod crumbs;
mod seconds;

use std::ops::Range;

use dsgseg_corpus::Segmentation;
use dsgseg_metrics::decode::{Limits, Minimum, choose};
use dsgseg_prose::{Fragment, Prose};
use rayon::prelude::*;

use self::content::{ContentWriter, Measured};
pub(crate) use self::seconds::chapter_lengths;
use crate::tokens::TokenCounter;
use crate::{Error, Note, Options};

/// After so many searches, a segment that is still over the limit is simply halved.
const CAREFUL_SEARCHES: usize = 4;
/// The pace of speech. It decides whether a last turn with no end is long enough for a segment of its
/// own, and never gives a time that is shown.
const BYTES_A_SECOND: f64 = 15.0;

pub(crate) struct Chunker<'a> {
    prose: &'a Prose<'a>,
    options: &'a Options,
    counter: Option<&'a TokenCounter>,
    writer: ContentWriter<'a>,
    pub(crate) fragments: Vec<Fragment>,
    /// One for each size limit. The limit on tokens comes first.
    budgets: Vec<Budget>,
    /// Whether each gap between sentences must be cut. It is empty if none must.
    forced: Vec<bool>,
}

/// A size limit, with the fragments' sizes in its unit.
struct Budget {
    most: usize,
    /// The size of all the fragments before each.
    totals: Vec<usize>,
    /// The same for their content alone. A limit on characters holds for the markup too.
    content_totals: Vec<usize>,
    /// The size of the headings and the table's header that a segment starting at each fragment repeats.
    leads: Vec<usize>,
    /// Less content than this is a crumb.
    crumb: usize,
}

/// One segment.
pub(crate) struct Chunk {
    pub(crate) fragments: Range<usize>,
    pub(crate) content: String,
    pub(crate) tokens: Option<usize>,
}

impl<'a> Chunker<'a> {
    /// `fragments` tile the text. Those that are over a limit are divided further.
    pub(crate) fn new(
        text: &'a str,
        prose: &'a Prose<'a>,
        mut fragments: Vec<Fragment>,
        options: &'a Options,
        counter: Option<&'a TokenCounter>,
    ) -> Result<Self, Error> {
        if let Some(most) = options.max_seconds {
            let divide = |fragment| seconds::divide(prose, fragment, most);
            fragments = fragments.into_iter().flat_map(divide).collect();
        }
        let writer = ContentWriter::new(text, prose, options, counter, &fragments);
        let mut budgets = Vec::new();
        if options.max_tokens.is_some() || options.max_chars.is_some() {
            let fitted = fragments.into_par_iter().map(|fragment| writer.fit(fragment));
            let fitted: Vec<Vec<Measured>> = fitted.collect::<Result<_, _>>()?;
            let measured: Vec<Measured> = fitted.into_iter().flatten().collect();
            if options.max_tokens.is_some() {
                budgets.push(Budget::of_tokens(writer.room.tokens, &measured));
            }
            if options.max_chars.is_some() {
                budgets.push(Budget::of_chars(writer.room.chars, &measured));
            }
            fragments = measured.into_iter().map(|each| each.fragment).collect();
        }
        let mut forced = Vec::new();
        if let Some(level) = options.at_headings {
            forced
                .extend((1..prose.sentence_count()).map(|next| prose.has_heading(next - 1, level)));
        }
        Ok(Self { prose, options, counter, writer, fragments, budgets, forced })
    }

    /// Makes every segment lie within one of these.
    pub(crate) fn keep_within(&mut self, parents: &Segmentation) {
        let mut forced = parents.gaps();
        for (is_forced, &was_forced) in forced.iter_mut().zip(&self.forced) {
            *is_forced |= was_forced;
        }
        self.forced = forced;
    }

    /// The segments nearest to `wanted`, which like `scores` is about the gaps between sentences.
    pub(crate) fn chunks(
        &self,
        scores: &[f32],
        wanted: &Segmentation,
        notes: &mut Vec<Note>,
    ) -> Vec<Chunk> {
        let (wanted, scores) = self.between_fragments(wanted, scores);
        let (mut reach, minimums) = (self.reach(), &self.minimums());
        let min_sentences = self.options.min_sentences.unwrap_or(1);
        for search in 0.. {
            let cut = |segments| {
                let limits = Limits { reach: reach.as_deref(), min_sentences, minimums, segments };
                choose(&wanted, &scores, limits)
            };
            // With a threshold, the number of segments is only a ceiling.
            let asked = self
                .options
                .segments
                .filter(|&most| self.options.threshold.is_none() || cut(None).segments() > most);
            let mut chosen = cut(asked);
            if chosen.segments() < self.options.fewest_segments {
                chosen = cut(Some(self.options.fewest_segments));
            }
            let ranges: Vec<_> = chosen.ranges().collect();
            let mut chunks: Vec<_> =
                ranges.into_par_iter().map(|range| self.chunk(range)).collect();

            let is_divisible = |chunk: &&Chunk| chunk.fragments.len() > 1 && self.is_over(chunk);
            let over: Vec<_> = chunks.iter().filter(is_divisible).collect();
            if let Some(reach) = &mut reach
                && !over.is_empty()
            {
                for &Chunk { fragments: Range { start, end }, .. } in over {
                    if search < CAREFUL_SEARCHES {
                        reach[start] = end - 1;
                    } else {
                        reach[start.midpoint(end) - 1] = start.midpoint(end);
                    }
                }
                keep_rising(reach);
                continue;
            }

            if let Some(asked) = asked.filter(|&asked| asked != chunks.len()) {
                notes.push(Note::SegmentCount { asked, given: chunks.len() });
            }
            let is_short = |range: Range<usize>| {
                range.len() < min_sentences
                    || minimums.iter().any(|minimum| minimum.shortfall(range.clone()) > 0)
            };
            if chosen.ranges().any(is_short) {
                notes.push(Note::ShortSegment);
            }
            if let Some(most) = self.options.max_seconds
                && self.fragments.iter().any(|each| seconds::is_too_long(self.prose, each, most))
            {
                notes.push(Note::LongSegment);
            }
            for chunk in chunks.iter_mut().filter(|chunk| self.is_over(chunk)) {
                self.clip(chunk, notes);
            }
            return chunks;
        }
        unreachable!("each search shortens a reach, and a single fragment is never divided")
    }

    /// The wanted cuts and the scores, moved from the gaps between sentences to those between fragments.
    fn between_fragments(&self, wanted: &Segmentation, scores: &[f32]) -> (Segmentation, Vec<f32>) {
        let is_wanted = wanted.gaps();
        let gaps = self.fragments[1..].iter().map(|fragment| fragment.gap);
        let mut wanted: Vec<_> =
            gaps.clone().map(|gap| gap.is_some_and(|gap| is_wanted[gap])).collect();
        // A cut inside a sentence scores 0, and even the least likely gap must beat that.
        let mut scores: Vec<_> =
            gaps.map(|gap| gap.map_or(0.0, |gap| scores[gap].max(1e-12))).collect();

        let is_up_to_the_model =
            self.options.segments.is_none() && self.options.threshold.is_none();
        if let Some(budget) = self.budgets.first().filter(|_| is_up_to_the_model) {
            let mut opens_section: Vec<_> =
                (0..self.fragments.len()).map(|index| self.has_heading(index)).collect();
            let mut first = self.prose.places([self.fragments[0].bytes.clone()].into_iter());
            opens_section[0] = first.next().is_some_and(|place| place.has_heading);
            let totals = &budget.content_totals;
            crumbs::avoid(budget.crumb, totals, &opens_section, &mut wanted, &mut scores);
        }
        (Segmentation::from_gaps(wanted), scores)
    }

    /// The gap between sentences at which this fragment starts, if it starts at one.
    fn gap_before(&self, fragment: usize) -> Option<usize> {
        self.fragments.get(fragment)?.gap
    }

    fn has_heading(&self, fragment: usize) -> bool {
        self.gap_before(fragment).is_some_and(|gap| self.prose.has_heading(gap, usize::MAX))
    }

    /// For each fragment, the furthest end of a segment that starts there; `None` if nothing limits it.
    fn reach(&self) -> Option<Vec<usize>> {
        let count = self.fragments.len();
        let by_time = self
            .options
            .max_seconds
            .and_then(|most| seconds::reach(self.prose, &self.fragments, most));
        if self.budgets.is_empty() && self.forced.is_empty() && by_time.is_none() {
            return None;
        }
        let furthest = |start: usize| {
            if self.gap_before(start + 1).is_some_and(|gap| self.forced.get(gap) == Some(&true)) {
                return start + 1;
            }
            let first = self.overlap_start(start);
            let ends = self.budgets.iter().map(|budget| budget.end_from(first));
            let ends = ends.chain(by_time.as_ref().map(|ends| ends[start]));
            ends.min().unwrap_or(count).max(start + 1)
        };
        let mut reach: Vec<_> = (0..count).map(furthest).collect();
        keep_rising(&mut reach);
        Some(reach)
    }

    /// The first fragment of the overlap before `start`. The overlap crosses no heading, and leaves room
    /// for the fragment at `start`.
    fn overlap_start(&self, start: usize) -> usize {
        let mut earliest = start;
        while earliest > start.saturating_sub(self.options.overlap) && !self.has_heading(earliest) {
            earliest -= 1;
        }
        let fits =
            |&first: &usize| self.budgets.iter().all(|budget| budget.end_from(first) > start);
        (earliest..start).find(fits).unwrap_or(start)
    }

    fn minimums(&self) -> Vec<Minimum> {
        let chars = self.options.min_chars.map(|least| {
            let totals = totals(self.fragments.iter().map(|fragment| fragment.chars));
            let places = totals.windows(2).map(|pair| [pair[0] as u64, pair[1] as u64]);
            Minimum { places: places.collect(), least: least as u64 }
        });
        let seconds = self.options.min_seconds.and_then(|least| {
            // The cap, of over a month, keeps absurd times from overflowing the search's sums.
            let milliseconds = |seconds: f64| u64::from((1000.0 * seconds).round() as u32);
            let mut latest = [0; 2];
            let places = self.fragments.iter().map(|fragment| {
                let Range { start, end } = self.prose.seconds(fragment.bytes.clone())?;
                latest = [latest[0].max(milliseconds(start)), latest[1].max(milliseconds(end))];
                Some(latest)
            });
            let mut places: Vec<_> = places.collect::<Option<_>>()?;
            places.last_mut()?[1] += milliseconds(self.prose.open_end() as f64 / BYTES_A_SECOND);
            Some(Minimum { places, least: milliseconds(least) })
        });
        chars.into_iter().chain(seconds).collect()
    }

    fn chunk(&self, fragments: Range<usize>) -> Chunk {
        let end = self.fragments[fragments.end - 1].bytes.end;
        let mut first = self.overlap_start(fragments.start);
        loop {
            let content = self.writer.content(self.fragments[first].bytes.start..end);
            let chunk =
                Chunk { fragments: fragments.clone(), tokens: self.tokens(&content), content };
            // Only the overlap can give way in a segment of one fragment.
            if fragments.len() > 1 || first == fragments.start || !self.is_over(&chunk) {
                return chunk;
            }
            first += 1;
        }
    }

    /// Brings the content of one character within the limits. Its lead goes first, and then the start of
    /// what the character stands for, such as a bullet or a macro's text.
    fn clip(&self, chunk: &mut Chunk, notes: &mut Vec<Note>) {
        let own = self.prose.content(self.fragments[chunk.fragments.start].bytes.clone());
        let excess = self.writer.chars(&own).saturating_sub(self.writer.room.chars);
        if excess > 0 && !notes.contains(&Note::ContentClipped) {
            notes.push(Note::ContentClipped);
        }
        chunk.content = own.chars().skip(excess).collect();
        chunk.tokens = self.tokens(&chunk.content);
    }

    fn tokens(&self, content: &str) -> Option<usize> {
        self.counter.map(|counter| counter.added() + counter.count(content))
    }

    fn is_over(&self, chunk: &Chunk) -> bool {
        self.options.max_tokens.is_some_and(|most| chunk.tokens > Some(most))
            || self.writer.chars(&chunk.content) > self.writer.room.chars
    }
}

impl Budget {
    fn of_tokens(most: usize, fragments: &[Measured]) -> Self {
        let totals = totals(fragments.iter().map(|each| each.own.tokens));
        Self {
            most,
            content_totals: totals.clone(),
            totals,
            leads: fragments.iter().map(|each| each.lead.tokens).collect(),
            crumb: crumbs::CRUMB_TOKENS.min(most / 4),
        }
    }

    fn of_chars(most: usize, fragments: &[Measured]) -> Self {
        Self {
            most,
            totals: totals(fragments.iter().map(|each| each.own.chars.max(each.fragment.chars))),
            content_totals: totals(fragments.iter().map(|each| each.own.chars)),
            leads: fragments.iter().map(|each| each.lead.chars).collect(),
            crumb: crumbs::CRUMB_CHARS.min(most / 4),
        }
    }

    /// The end of the most fragments that fit, from `first` on.
    fn end_from(&self, first: usize) -> usize {
        let room = self.most.saturating_sub(self.leads[first]);
        self.totals.partition_point(|&total| total <= self.totals[first].saturating_add(room)) - 1
    }
}

/// The sum of the sizes before each, and then of all.
fn totals(sizes: impl Iterator<Item = usize>) -> Vec<usize> {
    let (mut totals, mut total) = (vec![0], 0);
    for size in sizes {
        total += size;
        totals.push(total);
    }
    totals
}

/// The search needs a later start never to reach less far than an earlier one.
fn keep_rising(reach: &mut [usize]) {
    for start in (1..reach.len()).rev() {
        reach[start - 1] = reach[start - 1].min(reach[start]);
    }
}
