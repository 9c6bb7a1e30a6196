//! Each pair's count beside its counts in the twins, with every twin's largest |z| for Westfall and Young's correction.
//!
//! The observed arrangement is treated as one more twin throughout, so the test is exact. The twins are visited three
//! times: to choose the pairs, for their means and deviations, and for the largest |z|. Their tables are kept if they are
//! small, and otherwise the twins are drawn anew each time.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, i32x16};
use rustc_hash::FxHashSet;

use super::ensure_span;
use super::family::Family;
use super::pair_table::{Cell, PairTable, Rarer, key};
use crate::corpus::Corpus;
use crate::engine::{Draws, Null, Ranked, Twins};
use crate::error::Result;
use crate::simd::{vectorised, window};
use crate::work::Work;
use crate::{dispatch, ensure, with_ranked};

/// A pair is tested if some arrangement has it this often. That keeps the family near the size of the corpus.
pub const LEAST_COUNT: u32 = 3;

/// The most counts to keep for all twins together.
const MOST_KEPT: usize = 1 << 24;

/// Each thread's state and table.
type States<State> = Vec<(State, PairTable)>;

/// The pairs of a corpus and of its twins.
pub struct Arrangements {
    corpus: Arc<Corpus>,
    null: Null,
    lag: usize,
    draws: Draws,
    /// Each twin's table, end to end, or nothing.
    kept: Vec<u32>,
}

impl Arrangements {
    pub fn new(corpus: Arc<Corpus>, null: Null, lag: usize, draws: Draws) -> Result<Self> {
        ensure_span(&corpus, lag)?;
        Ok(Self { corpus, null, lag, draws, kept: Vec::new() })
    }

    fn table(&self) -> PairTable {
        let frequent = self.corpus.counts().iter().filter(|&&count| count >= LEAST_COUNT).count();
        PairTable::new(&self.corpus, self.lag, frequent.max(1), Rarer::Dropped)
    }

    /// Calls `each(state, table, row)` with each twin loaded, on the terms of [`Work::fill`].
    fn measure<State: Send, T: Clone + Default + Send>(
        &self,
        work: &Work,
        width: usize,
        new_state: impl Fn() -> State + Sync,
        each: impl Fn(&mut State, &mut PairTable, &mut [T]) + Sync,
    ) -> Result<(Vec<T>, States<State>)> {
        let new_state = || (new_state(), self.table());
        if self.kept.is_empty() {
            return with_ranked!(&self.corpus, ranked => {
                Twins::new(ranked, self.null).measure(&self.draws, work, width, new_state, |(state, table), twin, row| {
                    table.load(&twin);
                    each(state, table, row);
                })
            });
        }
        let mut rows = vec![T::default(); self.draws.numbers.len() * width];
        let states = work.fill(&mut rows, width, new_state, |(state, table), index, row| {
            let cells = table.dense().len();
            table.dense().copy_from_slice(&self.kept[index * cells..][..cells]);
            each(state, table, row);
        })?;
        Ok((rows, states))
    }

    /// Shows every twin to one of the states, and then the observed arrangement to the first.
    ///
    /// Returns the states, and the first `saved` cells of each twin's table.
    fn gather<State: Send>(
        &self,
        work: &Work,
        saved: usize,
        new_state: impl Fn() -> State + Sync,
        add: impl Fn(&mut State, &mut PairTable) + Sync,
    ) -> Result<(Vec<State>, Vec<u32>)> {
        let (mut rows, mut states) = self.measure(work, saved.max(1), new_state, |state, table, row| {
            row[..saved].copy_from_slice(&table.dense()[..saved]);
            add(state, table);
        })?;
        rows.truncate(saved * self.draws.numbers.len());
        let (state, table) = &mut states[0];
        with_ranked!(&self.corpus, ranked => table.load(&ranked.observed()));
        add(state, table);
        Ok((states.into_iter().map(|(state, _)| state).collect(), rows))
    }
}

/// A tested pair in the corpus's sign numbers, with its observed count, and its mean and variance over all arrangements.
pub struct Tested {
    pub cell: Cell,
    pub mean: f64,
    pub variance: f64,
}

pub struct PairTest {
    arrangements: Arrangements,
    /// The tested pairs of ranks, in rising order.
    keys: Vec<u64>,
    family: Family,
}

impl PairTest {
    /// Chooses the pairs.
    pub fn new(mut arrangements: Arrangements, work: &Work) -> Result<Self> {
        let cells = arrangements.table().dense().len();
        let small = cells <= arrangements.corpus.len() && cells * arrangements.draws.numbers.len() <= MOST_KEPT;
        let chosen;
        (chosen, arrangements.kept) =
            arrangements.gather(work, if small { cells } else { 0 }, FxHashSet::default, |chosen, table| {
                for cell in table.cells(LEAST_COUNT) {
                    chosen.insert(key(cell.first, cell.second));
                }
            })?;
        let mut keys: Vec<u64> = chosen.into_iter().flatten().collect();
        keys.sort_unstable();
        keys.dedup();
        Ok(Self { arrangements, family: Family::new(&keys), keys })
    }

    pub fn pairs(&self, work: &Work) -> Result<Vec<Tested>> {
        let slots = self.family.slots();
        let new_state = || Moments { latest: vec![0; slots], sums: vec![0; slots], squares: vec![0; slots] };
        let (parts, _) = self.arrangements.gather(work, 0, new_state, |moments, table| {
            table.count_family(&self.family, &mut moments.latest);
            moments.add_latest();
        })?;
        let ranked = Ranked::<u32>::new(&self.arrangements.corpus);
        let original = |rank: u32| ranked.originals()[rank as usize];
        let tested = self.keys.iter().map(|&key| {
            let slot = self.family.slot(key);
            let Cell { first, second, count } = Cell::of(key, parts[0].latest[slot]);
            let (mean, variance) = Moments::of(&parts, slot, self.arrangements.draws.numbers.len() as u64 + 1);
            Tested { cell: Cell { first: original(first), second: original(second), count }, mean, variance }
        });
        Ok(tested.collect())
    }

    /// Each twin's largest |(count − mean) × scale|, given a mean and a scale for each of [`Self::pairs`].
    pub fn maxima(&self, means: &[f64], scales: &[f64], work: &Work) -> Result<Vec<f64>> {
        ensure!([means.len(), scales.len()] == [self.keys.len(); 2], "each pair needs a mean and a scale");
        let slots = self.family.slots();
        let [means, scales] = [means, scales].map(|values| {
            let mut by_slot = vec![0.0; slots];
            self.keys.iter().zip(values).for_each(|(&key, &value)| by_slot[self.family.slot(key)] = value);
            by_slot
        });
        let largest = |counts: &mut Vec<u32>, table: &mut PairTable, row: &mut [f64]| {
            table.count_family(&self.family, counts);
            row[0] = dispatch!(simd => largest_score(simd, bytemuck::cast_slice(counts), &means, &scales));
        };
        Ok(self.arrangements.measure(work, 1, || vec![0; slots], largest)?.0)
    }
}

#[inline(always)]
fn largest_score<V: Simd>(simd: V, counts: &[i32], means: &[f64], scales: &[f64]) -> f64 {
    let mut largest = [f64x8::splat(simd, 0.0); 2];
    for start in (0..counts.len()).step_by(16) {
        let counts = i32x16::load_array(simd, window(counts, start, 0));
        for (half, largest) in largest.iter_mut().enumerate() {
            let count = f64x8::from_fn(simd, |lane| counts[8 * half + lane].into());
            let mean = f64x8::load_array(simd, window(means, start + 8 * half, 0.0));
            let scale = f64x8::load_array(simd, window(scales, start + 8 * half, 0.0));
            *largest = largest.max(((count - mean) * scale).abs());
        }
    }
    largest[0].max(largest[1]).reduce_max()
}

/// The sums of each pair's counts and, modulo 2^64, of their squares.
struct Moments {
    latest: Vec<u32>,
    sums: Vec<u64>,
    squares: Vec<u64>,
}

impl Moments {
    fn add_latest(&mut self) {
        let slots = self.sums.iter_mut().zip(&mut self.squares).zip(&self.latest);
        vectorised(
            #[inline(always)]
            move || {
                for ((sum, square), &count) in slots {
                    *sum += u64::from(count);
                    *square = square.wrapping_add(u64::from(count) * u64::from(count));
                }
            },
        );
    }

    /// One pair's mean and variance over all the threads' `parts`.
    fn of(parts: &[Self], slot: usize, arrangements: u64) -> (f64, f64) {
        let sum: u64 = parts.iter().map(|part| part.sums[slot]).sum();
        let squares = parts.iter().fold(0u64, |squares, part| squares.wrapping_add(part.squares[slot]));
        // Around the whole part of the mean, the sum of squares is small enough to come out exactly.
        let (whole, rest) = (sum / arrangements, sum % arrangements);
        let centred = squares.wrapping_sub(whole.wrapping_mul(sum + rest));
        let fraction = rest as f64 / arrangements as f64;
        (whole as f64 + fraction, centred as f64 / arrangements as f64 - fraction * fraction)
    }
}
