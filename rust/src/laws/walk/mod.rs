//! The fluctuations of a walk and of its shuffled twins: F(l) and detrended fluctuation analysis (DFA).
//!
//! A walk is never held whole. It is made a tile at a time, and every lag is measured while the tile is in cache.

mod detrend;
mod steps;
mod sweep;

pub use steps::{Bits, Numbers, Steps};

use crate::ensure;
use crate::error::Result;
use crate::random::Stream;
use crate::work::Work;

pub const MAX_DEGREE: usize = 4;
pub const MAX_LAGS: usize = 200;
pub const MAX_TWINS: usize = 100_000;

/// What to measure.
pub struct Plan {
    /// In steps, ascending.
    pub lags: Vec<usize>,
    /// Of the polynomial that DFA takes out of each window.
    pub degree: usize,
    /// How many items stay together in a shuffle.
    pub block: usize,
    pub twins: usize,
    pub seed: u64,
}

/// A row for the walk of `items` and one for each twin: F at every lag, then DFA at every lag.
///
/// A fluctuation that cannot be told from rounding is 0, as is DFA in windows that the polynomial fills.
pub fn fluctuations<S: Steps>(steps: &S, items: &[S::Item], plan: &Plan, work: &Work) -> Result<Vec<f64>> {
    let Plan { lags, degree, block, twins, seed } = plan;
    ensure!(items.len() <= crate::corpus::MAX_SIGNS, "the walk is too long");
    ensure!((1..=MAX_LAGS).contains(&lags.len()), "a walk needs 1 to {MAX_LAGS} lags");
    ensure!(
        lags[0] > 0 && lags.is_sorted_by(|a, b| a < b) && lags[lags.len() - 1] <= items.len() * steps.width(),
        "lags must ascend from 1 to at most the length of the walk"
    );
    ensure!((1..=items.len()).contains(block), "a block holds from one sign to all of them");
    ensure!(*twins <= MAX_TWINS, "a walk has at most {MAX_TWINS} twins");
    ensure!((1..=MAX_DEGREE).contains(degree), "the degree must be from 1 to {MAX_DEGREE}");
    let measure = [sweep::measure::<S, 2>, sweep::measure::<S, 3>, sweep::measure::<S, 4>, sweep::measure::<S, 5>];

    let mut rows = vec![0.0; (twins + 1) * 2 * lags.len()];
    work.fill(&mut rows, 2 * lags.len(), <(Vec<_>, Vec<_>)>::default, |(twin, heights), index, row| {
        if index > 0 {
            shuffle(items, *block, &mut Stream::new(*seed, index as u64 - 1), twin);
        }
        measure[degree - 1](steps, if index > 0 { twin } else { items }, lags, heights, row);
    })?;
    Ok(rows)
}

fn shuffle<T: Copy>(items: &[T], block: usize, stream: &mut Stream, twin: &mut Vec<T>) {
    twin.clear();
    if block == 1 {
        twin.extend_from_slice(items);
        return stream.shuffle(twin);
    }
    let mut starts: Vec<u32> = (0..items.len() as u32).step_by(block).collect();
    stream.shuffle(&mut starts);
    for start in starts {
        twin.extend_from_slice(&items[start as usize..items.len().min(start as usize + block)]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_shuffle_keeps_blocks_whole_and_moves_the_short_one_too() {
        let items: Vec<u32> = (0..11).collect();
        let mut twin = Vec::new();
        let mut starts = std::collections::BTreeSet::new();
        for index in 0..200 {
            shuffle(&items, 3, &mut Stream::new(1, index), &mut twin);
            assert!(twin.windows(2).all(|pair| pair[1] % 3 == 0 || pair[1] == pair[0] + 1));
            starts.insert(twin[0]);
            twin.sort_unstable();
            assert_eq!(twin, items);
        }
        assert_eq!(Vec::from_iter(starts), [0, 3, 6, 9]);
    }
}
