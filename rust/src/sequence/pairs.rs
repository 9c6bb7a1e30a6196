//! Each pair's count beside its counts in the twins, with every twin's largest |z| for Westfall and Young's correction.
//!
//! The observed arrangement is treated as one more twin throughout, so the test is exact. The twins are drawn three
//! times over: to choose the pairs, for their means and deviations, and for the largest |z|. Nothing is kept per twin
//! but that one number.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, i32x16};
use rustc_hash::FxHashSet;

use super::ensure_span;
use super::family::Family;
use super::pair_table::{Cell, PairTable, Rarer, key};
use crate::corpus::Corpus;
use crate::engine::{Draws, Null, Ranked, Sign, Twins};
use crate::error::Result;
use crate::simd::{vectorised, window};
use crate::work::Work;
use crate::{dispatch, ensure, with_ranked};

/// A pair is tested if some arrangement has it this often. That keeps the family near the size of the corpus.
pub const LEAST_COUNT: u32 = 3;

/// A corpus and its twins, and the pairs to count in them.
pub struct Arrangements {
    pub corpus: Arc<Corpus>,
    pub null: Null,
    pub lag: usize,
    pub draws: Draws,
}

impl Arrangements {
    fn table(&self) -> PairTable {
        let frequent = self.corpus.counts().iter().filter(|&&count| count >= LEAST_COUNT).count();
        PairTable::new(&self.corpus, self.lag, frequent.max(1), Rarer::Dropped)
    }

    /// Shows every twin, and then the observed arrangement, to one of the states. The first state sees the latter.
    fn gather<S: Sign, State: Send>(
        &self,
        ranked: &Ranked<'_, S>,
        work: &Work,
        new_state: impl Fn() -> State + Sync,
        add: impl Fn(&mut State, &mut PairTable, &[S]) + Sync,
    ) -> Result<Vec<State>> {
        let each = |(state, table): &mut (State, PairTable), twin: &[S]| add(state, table, twin);
        let (twins, new_state) = (Twins::new(ranked, self.null), || (new_state(), self.table()));
        let (_, mut states) =
            twins.measure(&self.draws, work, 1, new_state, |state, twin, _: &mut [()]| each(state, &twin))?;
        each(&mut states[0], &ranked.observed());
        Ok(states.into_iter().map(|(state, _)| state).collect())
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
    pub fn new(arrangements: Arrangements, work: &Work) -> Result<Self> {
        ensure_span(&arrangements.corpus, arrangements.lag)?;
        let chosen = with_ranked!(&arrangements.corpus, ranked => {
            arrangements.gather(ranked, work, FxHashSet::default, |chosen, table, signs| {
                for cell in table.count_from(LEAST_COUNT, signs) {
                    chosen.insert(key(cell.first, cell.second));
                }
            })?
        });
        let mut keys: Vec<u64> = chosen.into_iter().flatten().collect();
        keys.sort_unstable();
        keys.dedup();
        Ok(Self { arrangements, family: Family::new(&keys), keys })
    }

    pub fn pairs(&self, work: &Work) -> Result<Vec<Tested>> {
        with_ranked!(&self.arrangements.corpus, ranked => self.pairs_of(ranked, work))
    }

    fn pairs_of<S: Sign>(&self, ranked: &Ranked<'_, S>, work: &Work) -> Result<Vec<Tested>> {
        let slots = self.family.slots();
        let new_state = || Moments { latest: vec![0; slots], sums: vec![0; slots], squares: vec![0; slots] };
        let parts = self.arrangements.gather(ranked, work, new_state, |moments, table, signs| {
            table.count_family(&self.family, signs, &mut moments.latest);
            moments.add_latest();
        })?;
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
        let (Arrangements { corpus, null, draws, .. }, slots) = (&self.arrangements, self.family.slots());
        let [means, scales] = [means, scales].map(|values| {
            let mut by_slot = vec![0.0; slots];
            self.keys.iter().zip(values).for_each(|(&key, &value)| by_slot[self.family.slot(key)] = value);
            by_slot
        });
        with_ranked!(corpus, ranked => Ok(Twins::new(ranked, *null).measure(
            draws,
            work,
            1,
            || (vec![0; slots], self.arrangements.table()),
            |(counts, table), twin, row| {
                table.count_family(&self.family, &twin, counts);
                row[0] = dispatch!(simd => largest_score(simd, bytemuck::cast_slice(counts), &means, &scales));
            },
        )?.0))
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
