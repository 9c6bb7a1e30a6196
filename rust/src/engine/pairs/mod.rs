//! Counting the pairs of an arrangement.

mod dense;
mod found;
mod rows;

use self::dense::Dense;
use self::rows::Rows;
use super::{Arrangement, Ranked, Sign};
use crate::dispatch;

enum Kernel<S> {
    Dense(Box<Dense>),
    Rows(Box<Rows<S>>),
}

/// One thread's tables for the pairs of signs that stand `lag` places apart in a text.
pub struct PairCounter<'a, S> {
    counts: &'a [u32],
    pairs: usize,
    /// The places that start no pair.
    ends: Vec<u32>,
    /// Zero between calls.
    at_ends: Vec<u32>,
    kernel: Kernel<S>,
}

impl<'a, S: Sign> PairCounter<'a, S> {
    pub fn new(ranked: &'a Ranked<'a, S>, lag: usize) -> Self {
        assert!(lag > 0);
        let (corpus, counts) = (ranked.corpus(), ranked.counts());
        let ends: Vec<u32> = corpus.pair_ends(lag).collect();
        let kernel = match size_of::<S>() {
            1 => Kernel::Dense(Box::new(Dense::new(counts, &ends, lag))),
            _ => Kernel::Rows(Box::new(Rows::new(counts, corpus.pair_starts(lag), lag))),
        };
        Self { counts, pairs: corpus.len() - ends.len(), ends, at_ends: vec![0; counts.len()], kernel }
    }

    /// The number of pairs, which is the same in every arrangement.
    pub fn pairs(&self) -> usize {
        self.pairs
    }

    /// Folds `add(sum, count, how_many)` over the pair types that occur more than once, in no fixed order or grouping.
    #[inline]
    pub fn fold_repeats<T>(&mut self, signs: Arrangement<'_, S>, sum: T, add: impl Fn(T, u32, u32) -> T) -> T {
        assert!(std::ptr::eq(signs.counts, self.counts), "an arrangement of another corpus");
        match &mut self.kernel {
            Kernel::Dense(dense) => {
                let signs = bytemuck::cast_slice(&signs);
                // SAFETY: the signs are an arrangement of the counts that the kernel was made for.
                dispatch!(simd => unsafe { dense.count(simd, signs) }).fold(sum, add)
            }
            Kernel::Rows(rows) => {
                // SAFETY: as above.
                dispatch!(simd => unsafe { rows.count(simd, &signs) }).fold(sum, add)
            }
        }
    }

    /// Folds `add(sum, count, started)` over signs that start fewer pairs than their count, by standing at a text's
    /// end. Calls with `started == count` may come too.
    #[inline]
    pub fn fold_shortened_rows<T>(&mut self, signs: &[S], sum: T, add: impl Fn(T, u32, u32) -> T) -> T {
        let (at_ends, counts) = (self.at_ends.as_mut_slice(), self.counts);
        for_each_unrolled(&self.ends, |_, end| at_ends[signs[end as usize].index()] += 1);
        let row = |sum, sign: usize| add(sum, counts[sign], counts[sign] - std::mem::take(&mut at_ends[sign]));
        if counts.len() <= self.ends.len() {
            (0..counts.len()).fold(sum, row)
        } else {
            self.ends.iter().map(|&end| signs[end as usize].index()).fold(sum, row)
        }
    }
}

/// Calls `each(index, item)`. The bodies are a few instructions, which the loop's own would otherwise double.
#[inline(always)]
fn for_each_unrolled<T: Copy>(items: &[T], mut each: impl FnMut(usize, T)) {
    let (eights, rest) = items.as_chunks::<8>();
    for (chunk, eight) in eights.iter().enumerate() {
        for (lane, &item) in eight.iter().enumerate() {
            each(8 * chunk + lane, item);
        }
    }
    for (lane, &item) in rest.iter().enumerate() {
        each(8 * eights.len() + lane, item);
    }
}

#[cfg(test)]
mod tests;
