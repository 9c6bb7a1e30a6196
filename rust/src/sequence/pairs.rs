//! Each pair's count beside its counts in the twins, with every twin's largest |z| for Westfall and Young's correction.
//!
//! The observed arrangement is treated as one more twin throughout, so the test is exact. The twins are drawn three
//! times over: to choose the pairs, for their means and deviations, and for the largest |z|. Nothing is kept per twin
//! but that one number.

use rustc_hash::FxHashSet;

use super::ensure_span;
use super::pair_table::{Cell, PairTable, key};
use super::tally::Slots;
use crate::corpus::Corpus;
use crate::engine::{Draws, Null, Ranked, Sign, Twins};
use crate::error::Result;
use crate::simd::vectorised;
use crate::work::Work;
use crate::{ensure, with_ranked};

/// A pair is tested if some arrangement has it this often. That keeps the family near the size of the corpus.
pub const LEAST_COUNT: u32 = 3;

pub struct PairTest {
    /// The tested pairs, in the corpus's sign numbers, with their observed counts.
    pub cells: Vec<Cell>,
    pub means: Vec<f64>,
    pub deviations: Vec<f64>,
    pub z: Vec<f64>,
    /// Each twin's largest |z|.
    pub maxima: Vec<f64>,
}

/// z is (count − mean) / √(variance + `damping`), or zero for a count that never varies.
pub fn test(corpus: &Corpus, null: Null, lag: usize, damping: f64, draws: &Draws, work: &Work) -> Result<PairTest> {
    ensure_span(corpus, lag)?;
    ensure!(damping >= 0.0 && damping.is_finite(), "damping must be a number of at least 0");
    with_ranked!(corpus, ranked => Job { ranked, twins: Twins::new(ranked, null), lag, draws, work }.run(damping))
}

/// The tested pairs, numbered from 1. Number 0 stands for all others.
struct Family {
    keys: Vec<u64>,
    slots: Slots,
    numbers: Vec<u32>,
}

impl Family {
    fn new(chosen: FxHashSet<u64>) -> Self {
        let mut keys: Vec<u64> = std::iter::once(0).chain(chosen).collect();
        keys[1..].sort_unstable();
        // So empty a table that the first slot nearly always settles a search.
        let slots = Slots::at_least(8 * keys.len());
        let mut numbers = vec![0; slots.count() + keys.len()];
        for (number, &key) in (0..).zip(&keys).skip(1) {
            *numbers[slots.of(key)..].iter_mut().find(|slot| **slot == 0).expect("there is room at the end") = number;
        }
        Self { keys, slots, numbers }
    }

    fn count<S: Sign>(&self, table: &mut PairTable, signs: &[S], counts: &mut [u32]) {
        let (keys, slots, numbers) = (&self.keys[..], self.slots, &self.numbers[..]);
        counts.fill(0);
        table.for_each_part(signs, |key, count| {
            let mut slot = slots.of(key);
            // One branch for both endings, the pair found and an empty slot, since neither can be predicted alone.
            while u128::from(keys[numbers[slot] as usize] ^ key) * u128::from(numbers[slot]) != 0 {
                slot += 1;
            }
            counts[numbers[slot] as usize] += count;
        });
        counts[0] = 0;
    }
}

/// The sums of each pair's counts and, modulo 2^64, of their squares.
struct Moments {
    sums: Vec<u64>,
    squares: Vec<u64>,
}

impl Moments {
    fn add(&mut self, counts: &[u32]) {
        vectorised(
            #[inline(always)]
            || {
                for ((sum, square), &count) in self.sums.iter_mut().zip(&mut self.squares).zip(counts) {
                    *sum += u64::from(count);
                    *square = square.wrapping_add(u64::from(count) * u64::from(count));
                }
            },
        );
    }

    /// One pair's mean and variance over all the threads' `parts`.
    fn of(parts: &[&Self], number: usize, arrangements: u64) -> (f64, f64) {
        let sum: u64 = parts.iter().map(|part| part.sums[number]).sum();
        let squares = parts.iter().fold(0u64, |squares, part| squares.wrapping_add(part.squares[number]));
        // Around the whole part of the mean, the sum of squares is small enough to come out exactly.
        let (whole, rest) = (sum / arrangements, sum % arrangements);
        let centred = squares.wrapping_sub(whole.wrapping_mul(sum + rest));
        let fraction = rest as f64 / arrangements as f64;
        (whole as f64 + fraction, centred as f64 / arrangements as f64 - fraction * fraction)
    }
}

#[inline(always)]
fn scores<'a>(counts: &'a [u32], means: &'a [f64], scales: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
    // Counts fit 31 bits, and signed integers convert faster.
    counts.iter().zip(means).zip(scales).map(|((&count, mean), scale)| (f64::from(count as i32) - mean) * scale)
}

struct Job<'a, S> {
    ranked: &'a Ranked<'a, S>,
    twins: Twins<'a, S>,
    lag: usize,
    draws: &'a Draws,
    work: &'a Work,
}

impl<S: Sign> Job<'_, S> {
    fn table(&self) -> PairTable {
        PairTable::new(self.ranked.corpus(), self.lag, self.ranked.counts().len())
    }

    /// Shows every twin, and then the observed arrangement, to one of the states.
    fn gather<State: Send>(
        &self,
        new_state: impl Fn() -> State + Sync,
        add: impl Fn(&mut State, &mut PairTable, &[S]) + Sync,
    ) -> Result<Vec<State>> {
        let each = |(state, table): &mut (State, PairTable), twin: &[S]| add(state, table, twin);
        let new_state = || (new_state(), self.table());
        let (_, mut states) =
            self.twins.measure(self.draws, self.work, 1, new_state, |state, twin, _: &mut [()]| each(state, &twin))?;
        each(&mut states[0], &self.ranked.observed());
        Ok(states.into_iter().map(|(state, _)| state).collect())
    }

    fn run(&self, damping: f64) -> Result<PairTest> {
        let chosen = self.gather(FxHashSet::default, |chosen, table, signs| {
            for cell in table.count_from(LEAST_COUNT, signs) {
                chosen.insert(key(cell.first, cell.second));
            }
        })?;
        let family = Family::new(chosen.into_iter().flatten().collect());
        let size = family.keys.len();

        let parts = self.gather(
            || (vec![0; size], Moments { sums: vec![0; size], squares: vec![0; size] }),
            |(counts, moments), table, signs| {
                family.count(table, signs, counts);
                moments.add(counts);
            },
        )?;
        let (parts, arrangements) = (Vec::from_iter(parts.iter().map(|part| &part.1)), self.draws.numbers.len() + 1);
        let (means, variances): (Vec<f64>, Vec<f64>) =
            (0..size).map(|number| Moments::of(&parts, number, arrangements as u64)).unzip();
        let scale = |&variance: &f64| if variance > 0.0 { (variance + damping).sqrt().recip() } else { 0.0 };
        let scales: Vec<f64> = variances.iter().map(scale).collect();

        let new_state = || (vec![0; size], self.table());
        let (maxima, _) = self.twins.measure(self.draws, self.work, 1, new_state, |(counts, table), twin, row| {
            family.count(table, &twin, counts);
            // The bits of positive numbers sort as the numbers do, and integers have a vector maximum.
            let largest = vectorised(
                #[inline(always)]
                || scores(counts, &means, &scales).map(|z| z.abs().to_bits() as i64).fold(0, i64::max),
            );
            row[0] = f64::from_bits(largest as u64);
        })?;

        let (mut counts, mut table) = new_state();
        family.count(&mut table, &self.ranked.observed(), &mut counts);
        let original = |rank: u32| self.ranked.originals()[rank as usize];
        let cells = family.keys.iter().zip(&counts).skip(1).map(|(&key, &count)| Cell::of(key, count));
        Ok(PairTest {
            cells: cells
                .map(|cell| Cell { first: original(cell.first), second: original(cell.second), ..cell })
                .collect(),
            z: scores(&counts, &means, &scales).skip(1).collect(),
            deviations: variances[1..].iter().map(|variance| variance.sqrt()).collect(),
            means: means[1..].to_vec(),
            maxima,
        })
    }
}
