//! The dynamic programme behind [`choose`](super::choose).
//!
//! A segment's reward is concave in its length, limits included. Two things follow. Once a later
//! start scores better than an earlier one it stays better, so a queue of the leading starts
//! replaces the inner loop. And the best total is concave in the number of segments, so a bonus for
//! each segment can steer the search to any number. Both need exact comparisons, so scores are
//! integers.

use std::collections::VecDeque;

use super::Limits;

/// One nat in the fixed-point units of the search.
const NAT: i128 = 1 << 32;

/// A search's result: 0, the first sentence of each later segment, and the number of sentences.
type Edges = Vec<usize>;

pub(super) struct Search<'a> {
    /// What starting a segment at each sentence earns.
    values: Vec<i128>,
    /// What a segment earns, by its length.
    rewards: Vec<i128>,
    limits: Limits<'a>,
    /// The largest bonus for a segment. It outweighs all `values` together, but not the penalty for
    /// a segment that is one sentence too short.
    max_bonus: i128,
}

impl<'a> Search<'a> {
    pub(super) fn new(
        gap_values: impl Iterator<Item = f64>,
        evenness: f64,
        limits: Limits<'a>,
    ) -> Self {
        let units = |nats: f64| (nats * NAT as f64) as i128;
        let values: Vec<_> = std::iter::once(0).chain(gap_values.map(units)).collect();
        let max_bonus = values.iter().map(|value| value.abs() + NAT).sum();

        let min_sentences = limits.min_sentences.min(values.len());
        let mut rewards = vec![0; values.len() + 1];
        let mut harmonic = 0;
        for (length, reward) in rewards.iter_mut().enumerate().skip(1) {
            *reward = harmonic - 4 * max_bonus * min_sentences.saturating_sub(length) as i128;
            harmonic += units(evenness) / length as i128;
        }
        Self { values, rewards, limits, max_bonus }
    }

    fn reward(&self, start: usize, end: usize) -> i128 {
        let shortfalls =
            self.limits.minimums.iter().map(|minimum| i128::from(minimum.shortfall(start..end)));
        self.rewards[end - start] - 4 * self.max_bonus * shortfalls.sum::<i128>()
    }

    /// The best segmentation into `count` segments, or as near to that as the limits allow.
    pub(super) fn best_with_count(&self, count: usize) -> Edges {
        let (mut low, mut high) = (-self.max_bonus, self.max_bonus);
        let (mut few, mut many) = (self.best(low), self.best(high));
        loop {
            if few.len() > count {
                return few;
            }
            if many.len() - 1 <= count {
                return many;
            }
            if high - low == 1 {
                return splice(&few, &many, count);
            }
            let bonus = low.midpoint(high);
            let edges = self.best(bonus);
            if edges.len() - 1 <= count {
                (low, few) = (bonus, edges);
            } else {
                (high, many) = (bonus, edges);
            }
        }
    }

    /// The best segmentation when each segment earns an extra `bonus`.
    pub(super) fn best(&self, bonus: i128) -> Edges {
        let sentences = self.values.len();
        let reach = |start: usize| self.limits.reach.map_or(sentences, |reach| reach[start]);
        // For each start: the best total of the sentences before it, plus what starting there
        // earns.
        let mut opening = Vec::with_capacity(sentences);
        let mut start_of = vec![0; sentences + 1];
        // The starts that are the best for this end or a later one, each with the first such end.
        let mut leaders: VecDeque<(usize, usize)> = VecDeque::new();
        let mut best_so_far = 0;
        for start in 0..sentences {
            opening.push(best_so_far + self.values[start] + bonus);
            let total = |start: usize, end: usize| opening[start] + self.reward(start, end);
            let overtakes =
                |rival: usize, end| end > reach(rival) || total(start, end) > total(rival, end);

            let end = start + 1;
            while leaders.pop_back_if(|(rival, from)| overtakes(*rival, end.max(*from))).is_some() {
            }
            let from = leaders.back().map_or(end, |&(rival, from)| {
                first_where(end.max(from) + 1, reach(rival) + 1, |end| overtakes(rival, end))
            });
            if from <= sentences {
                leaders.push_back((start, from));
            }
            while leaders.get(1).is_some_and(|&(_, from)| from <= end) {
                leaders.pop_front();
            }
            start_of[end] = leaders[0].0;
            best_so_far = total(start_of[end], end);
        }

        let backwards =
            std::iter::successors(Some(sentences), |&end| (end > 0).then(|| start_of[end]));
        let mut edges: Edges = backwards.collect();
        edges.reverse();
        edges
    }
}

/// The first number in `low..high` that passes `test`, or `high`. All later ones must pass too.
fn first_where(mut low: usize, mut high: usize, test: impl Fn(usize) -> bool) -> usize {
    while low < high {
        let middle = low.midpoint(high);
        if test(middle) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    high
}

/// Joins the head of `many` to the tail of `few` to make `count` segments, for when ties mean that
/// no bonus gives that number. The segment at the joint lies inside a segment of `few` and contains
/// one of `many`, so it meets the limits that both met.
fn splice(few: &[usize], many: &[usize], count: usize) -> Edges {
    let extra = count + 1 - few.len();
    let join = (1..few.len()).take_while(|&edge| many[edge + extra] > few[edge]).count() + 1;
    [&many[..join + extra], &few[join..]].concat()
}
