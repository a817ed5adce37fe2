//! From a model's cuts to segments that keep the caller's limits.
//!
//! The text is first divided into fragments: its sentences, and the parts of any that is too long by
//! itself. One search then groups them. It takes a segment's tokens for the sum of its fragments', which
//! is nearly always so. Each segment is counted whole afterwards, and the search is repeated if one is over.

use std::ops::Range;

use dsgseg_corpus::Segmentation;
use dsgseg_metrics::decode::{Limits, Minimum, choose};
use dsgseg_prose::{Fragment, Prose};
use rayon::prelude::*;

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
    pub(crate) fragments: Vec<Fragment>,
    /// Each size limit, with the fragments' sizes.
    budgets: Vec<Budget>,
}

struct Budget {
    /// The size of all the fragments before each.
    totals: Vec<usize>,
    most: usize,
    /// The size of the table's header that a segment starting at each fragment repeats. It is empty if
    /// headers do not count.
    headers: Vec<usize>,
}

/// One segment.
pub(crate) struct Chunk {
    pub(crate) fragments: Range<usize>,
    pub(crate) content: String,
    pub(crate) tokens: Option<usize>,
}

impl<'a> Chunker<'a> {
    pub(crate) fn new(
        prose: &'a Prose<'a>,
        options: &'a Options,
        counter: Option<&'a TokenCounter>,
    ) -> Result<Self, Error> {
        let mut fragments = prose.fragments(options.max_chars);
        let mut budgets = Vec::new();
        if let Some((counter, most)) = counter.zip(options.max_tokens) {
            let limit = TokenLimit { prose, counter, most };
            let fitted = fragments.into_par_iter().map(|fragment| limit.fit(fragment));
            let fitted = fitted.collect::<Result<Vec<_>, _>>()?;
            let sizes: Vec<_>;
            (fragments, sizes) = fitted.into_iter().flatten().unzip();
            let headers = fragments
                .par_iter()
                .map(|it| limit.header(it.bytes.start).map_or(0, |(_, tokens)| tokens));
            budgets.push(Budget {
                totals: totals(sizes.into_iter()),
                most: most - counter.added(),
                headers: headers.collect(),
            });
        }
        if let Some(most) = options.max_chars {
            budgets.push(Budget {
                totals: totals(fragments.iter().map(|it| it.chars)),
                most,
                headers: Vec::new(),
            });
        }
        Ok(Self { prose, options, counter, fragments, budgets })
    }

    /// The segments nearest to `wanted`, which like `scores` is about the gaps between sentences.
    pub(crate) fn chunks(
        &self,
        scores: &[f32],
        wanted: &Segmentation,
        notes: &mut Vec<Note>,
    ) -> Vec<Chunk> {
        let is_wanted = wanted.gaps();
        let gaps = self.fragments[1..].iter().map(|fragment| fragment.gap);
        let wanted =
            Segmentation::from_gaps(gaps.clone().map(|gap| gap.is_some_and(|gap| is_wanted[gap])));
        // A cut inside a sentence scores 0, and even the least likely gap must beat that.
        let scores = Vec::from_iter(gaps.map(|gap| gap.map_or(0.0, |gap| scores[gap].max(1e-12))));

        let (mut reach, minimums) = (self.reach(), &self.minimums());
        let min_sentences = self.options.min_sentences.unwrap_or(1);
        for search in 0.. {
            let cut = |segments| {
                choose(
                    &wanted,
                    &scores,
                    Limits { reach: reach.as_deref(), min_sentences, minimums, segments },
                )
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
            let chunks: Vec<_> = Vec::from_iter(chosen.ranges())
                .into_par_iter()
                .map(|range| self.chunk(range))
                .collect();

            let over = Vec::from_iter(
                chunks.iter().filter(|it| self.is_over(it.tokens) && it.fragments.len() > 1),
            );
            let Some(reach) = reach.as_mut().filter(|_| !over.is_empty()) else {
                let given = chunks.len();
                notes.extend(
                    asked
                        .filter(|&asked| asked != given)
                        .map(|asked| Note::SegmentCount { asked, given }),
                );
                let is_short = |range: Range<usize>| {
                    range.len() < min_sentences
                        || minimums.iter().any(|it| it.shortfall(range.clone()) > 0)
                };
                notes.extend(chosen.ranges().any(is_short).then_some(Note::ShortSegment));
                return chunks;
            };
            for &Chunk { fragments: Range { start, end }, .. } in over {
                let (from, to) = if search < CAREFUL_SEARCHES {
                    (start, end - 1)
                } else {
                    (start.midpoint(end) - 1, start.midpoint(end))
                };
                reach[from] = to;
            }
            keep_rising(reach);
        }
        unreachable!("each search shortens a reach, and a single fragment always fits")
    }

    /// For each fragment, the furthest end of a segment that starts there; `None` if nothing limits it.
    fn reach(&self) -> Option<Vec<usize>> {
        let (count, level) = (self.fragments.len(), self.options.at_headings);
        if self.budgets.is_empty() && level.is_none() {
            return None;
        }
        let furthest = |start: usize| {
            let next_gap = self.fragments.get(start + 1).and_then(|next| next.gap);
            if next_gap.zip(level).is_some_and(|(gap, level)| self.prose.has_heading(gap, level)) {
                return start + 1;
            }
            let first = self.overlap_start(start);
            self.budgets
                .iter()
                .map(|budget| budget.end_from(first))
                .min()
                .unwrap_or(count)
                .max(start + 1)
        };
        let mut reach = Vec::from_iter((0..count).map(furthest));
        keep_rising(&mut reach);
        Some(reach)
    }

    /// The first fragment of the overlap before `start`. It leaves room for that fragment.
    fn overlap_start(&self, start: usize) -> usize {
        let fits =
            |&first: &usize| self.budgets.iter().all(|budget| budget.end_from(first) > start);
        (start.saturating_sub(self.options.overlap)..start).find(fits).unwrap_or(start)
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
        let limit = self.counter.zip(self.options.max_tokens).map(|(counter, most)| TokenLimit {
            prose: self.prose,
            counter,
            most,
        });
        let mut first = self.overlap_start(fragments.start);
        loop {
            let bytes =
                self.fragments[first].bytes.start..self.fragments[fragments.end - 1].bytes.end;
            let content = match &limit {
                Some(limit) => limit.content(bytes),
                None => content(self.prose, self.prose.table_header(bytes.start), bytes),
            };
            let tokens = self.counter.map(|counter| counter.added() + counter.count(&content));
            // Only the overlap can give way in a segment of one fragment.
            if !(self.is_over(tokens) && fragments.len() == 1 && first < fragments.start) {
                return Chunk { fragments, content, tokens };
            }
            first += 1;
        }
    }

    fn is_over(&self, tokens: Option<usize>) -> bool {
        self.options.max_tokens.is_some_and(|most| tokens > Some(most))
    }
}

impl Budget {
    /// The end of the most fragments that fit, from `first` on.
    fn end_from(&self, first: usize) -> usize {
        let room = self.most.saturating_sub(self.headers.get(first).copied().unwrap_or(0));
        self.totals.partition_point(|&total| total <= self.totals[first].saturating_add(room)) - 1
    }
}

struct TokenLimit<'a> {
    prose: &'a Prose<'a>,
    counter: &'a TokenCounter,
    most: usize,
}

impl TokenLimit<'_> {
    /// The fragment, or parts of it that each fit alone, with the tokens that each adds to a segment.
    fn fit(&self, fragment: Fragment) -> Result<Vec<(Fragment, usize)>, Error> {
        let own = self.counter.count(&format!(" {}", self.prose.content(fragment.bytes.clone())));
        // Counting it alone would give nearly the same, so that is done only near the limit.
        let tokens = self.counter.added()
            + match 4 * (own + self.counter.added()) + 32 < self.most {
                true => own,
                false => self.counter.count(&self.content(fragment.bytes.clone())),
            };
        if tokens <= self.most {
            return Ok(vec![(fragment, own)]);
        }
        if fragment.chars <= 1 {
            let most = self.most;
            return Err(Error::InvalidOption(format!(
                "a limit of {most} tokens is too low: one character of this text takes {tokens}"
            )));
        }
        // Parts of half the limit let the search fill a segment, and seldom need dividing again.
        let max_chars = (fragment.chars * self.most / tokens / 2).clamp(1, fragment.chars - 1);
        let parts = self.prose.divide(&fragment, max_chars).into_iter().map(|part| self.fit(part));
        Ok(parts.collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// The header to repeat at `at`, and its tokens. One that would take over half the room is left out.
    fn header(&self, at: usize) -> Option<(&str, usize)> {
        let header = self.prose.table_header(at)?;
        let tokens = self.counter.count(header) + 1;
        (2 * (tokens + self.counter.added()) <= self.most).then_some((header, tokens))
    }

    fn content(&self, bytes: Range<usize>) -> String {
        content(self.prose, self.header(bytes.start).map(|(header, _)| header), bytes)
    }
}

fn content(prose: &Prose, header: Option<&str>, bytes: Range<usize>) -> String {
    let own = prose.content(bytes);
    match header {
        Some(header) => format!("{header}\n{own}"),
        None => own,
    }
}

fn totals(sizes: impl Iterator<Item = usize>) -> Vec<usize> {
    let sums = sizes.scan(0, |total, size| {
        *total += size;
        Some(*total)
    });
    [0].into_iter().chain(sums).collect()
}

/// The search needs a later start never to reach less far than an earlier one.
fn keep_rising(reach: &mut [usize]) {
    for start in (1..reach.len()).rev() {
        reach[start - 1] = reach[start - 1].min(reach[start]);
    }
}
