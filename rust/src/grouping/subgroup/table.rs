//! Roots by languages, as bit sets.

use std::ops::Range;

use super::bits::{Span, WORD, fill_sets};
use super::grid::Grid;
use crate::ensure;
use crate::error::Result;
use crate::random::Stream;
use crate::simd::vectorised;

pub const MAX_LANGUAGES: usize = 1000;
pub const MAX_ROOTS: usize = 1_000_000;

/// A root is seldom drawn more often than this, so writing as many copies every time saves a branch.
const COPIES: usize = 4;

/// Roots sorted by slice, with the incomplete ones last. For each run of 64 languages, a word for each root.
pub struct Table {
    languages: usize,
    present: Vec<Vec<u64>>,
    known: Vec<Vec<u64>>,
    /// Where each slice of complete roots starts, then each slice of incomplete ones, then their end.
    starts: Vec<usize>,
}

impl Table {
    /// `cells` has a row for each root: 1 is present, 0 absent and -1 unknown.
    pub fn new(cells: &[i8], languages: usize) -> Result<Self> {
        ensure!((2..=MAX_LANGUAGES).contains(&languages), "a table needs from 2 to {MAX_LANGUAGES} languages");
        ensure!((1..=MAX_ROOTS).contains(&(cells.len() / languages)), "a table needs from 1 to {MAX_ROOTS} roots");
        ensure!(cells.iter().fold(true, |valid, cell| valid & (-1..=1).contains(cell)), "a cell must be 1, 0 or -1");
        let mut roots: Vec<_> = cells.chunks_exact(languages).map(|root| (place(root), root)).collect();
        roots.sort_by_key(|&(slice, _)| slice);
        let words = |lowest: i8| {
            let word =
                |cells: &[i8]| cells.iter().take(WORD).rfold(0, |word, &cell| word << 1 | u64::from(cell >= lowest));
            (0..languages)
                .step_by(WORD)
                .map(|first| roots.iter().map(|(_, root)| word(&root[first..])).collect())
                .collect()
        };
        let starts = (0..2 * languages + 3).map(|next| roots.partition_point(|&(slice, _)| slice < next)).collect();
        Ok(Self { languages, present: words(1), known: words(0), starts })
    }

    pub fn languages(&self) -> usize {
        self.languages
    }

    pub fn roots(&self) -> usize {
        self.starts[2 * self.languages + 2]
    }
}

/// A root's slice, counted on from those of the complete roots if it is incomplete.
///
/// An incomplete root has the frequency that its share of the known languages would give among all. One that a single
/// language has stays in slice 1, since no pair can share it.
fn place(root: &[i8]) -> usize {
    let count = |lowest: i8| root.iter().filter(|&&cell| cell >= lowest).count();
    let (present, known, languages) = (count(1), count(0), root.len());
    let slice = if present < 2 { present } else { (2 * present * languages + known) / (2 * known) };
    if known == languages { slice } else { languages + 1 + slice }
}

/// Roots drawn from a table, in its order. Each language is a bit set over them.
#[derive(Clone)]
pub struct Sample {
    pub(super) present: Grid<u64>,
    /// Filled only where there are incomplete roots.
    pub(super) known: Grid<u64>,
    starts: Vec<usize>,
    /// How often each root of the table was drawn.
    draws: Vec<u32>,
    words: Vec<u64>,
}

impl Sample {
    /// Every root once.
    pub fn of(table: &Table) -> Self {
        let bits = Grid::new(table.roots().div_ceil(WORD), table.languages);
        let (draws, words) = (vec![1; table.roots()], vec![0; table.roots().next_multiple_of(WORD) + COPIES]);
        let mut sample = Self { present: bits.clone(), known: bits, starts: table.starts.clone(), draws, words };
        sample.arrange(table);
        sample
    }

    /// As many roots as the table has, drawn with replacement.
    pub fn redraw(&mut self, table: &Table, stream: &mut Stream) {
        let draws = &mut self.draws[..];
        draws.fill(0);
        for _ in 0..draws.len() {
            draws[stream.below(draws.len() as u32) as usize] += 1;
        }
        for (slice, bounds) in table.starts.windows(2).enumerate() {
            self.starts[slice + 1] = self.starts[slice] + draws[bounds[0]..bounds[1]].iter().sum::<u32>() as usize;
        }
        self.arrange(table);
    }

    fn arrange(&mut self, table: &Table) {
        let (first_incomplete, start) = (table.starts[table.languages + 1], self.incomplete().start);
        let (draws, words) = (&self.draws[..], &mut self.words[..]);
        vectorised(
            #[inline(always)]
            || {
                for (run, (present, known)) in table.present.iter().zip(&table.known).enumerate() {
                    repeat(present, draws, words);
                    fill_sets(&mut self.present, run, words, 0);
                    words[start / WORD * WORD..start].fill(!0);
                    repeat(&known[first_incomplete..], &draws[first_incomplete..], &mut words[start..]);
                    fill_sets(&mut self.known, run, words, start / WORD);
                }
            },
        );
    }

    pub fn languages(&self) -> usize {
        self.present.columns()
    }

    /// The complete roots whose frequency is in the range.
    #[inline(always)]
    pub(super) fn slices(&self, frequencies: Range<usize>) -> Range<usize> {
        self.starts[frequencies.start]..self.starts[frequencies.end]
    }

    #[inline(always)]
    pub(super) fn incomplete(&self) -> Range<usize> {
        self.incomplete_slices(0..self.languages() + 1)
    }

    #[inline(always)]
    pub(super) fn incomplete_slices(&self, frequencies: Range<usize>) -> Range<usize> {
        let first = self.languages() + 1;
        self.slices(first + frequencies.start..first + frequencies.end)
    }

    /// The runs of roots within which languages trade: all roots, or each slice in which a trade can change a level.
    pub fn markets(&self, by_slice: bool) -> Vec<Span> {
        if !by_slice {
            return vec![Span::new(0..self.draws.len())];
        }
        let slices = (2..self.languages()).flat_map(|f| [self.slices(f..f + 1), self.incomplete_slices(f..f + 1)]);
        slices.filter(|roots| roots.len() > 1).map(Span::new).collect()
    }

    /// Pairs the languages at random. In each market, a pair shuffles the roots that one has and the other is known to
    /// lack.
    ///
    /// Roots keep their frequencies, and languages their residues in each market. The step is as likely as its
    /// reverse, so it leads to the uniform distribution on such tables.
    #[inline(always)]
    pub fn trade(&mut self, markets: &[Span], stream: &mut Stream) {
        let mut order: Vec<usize> = (0..self.languages()).collect();
        stream.shuffle(&mut order);
        let (complete, mut offers) = (self.incomplete().start / WORD, vec![0; self.draws.len().div_ceil(WORD)]);
        for &[first, second] in order.as_chunks().0 {
            for (word, offer) in offers.iter_mut().enumerate() {
                let known = if word < complete { !0 } else { self.known[(word, first)] & self.known[(word, second)] };
                *offer = (self.present[(word, first)] ^ self.present[(word, second)]) & known;
            }
            for market in markets {
                let (mut left, mut owed) = (0, 0);
                for (word, offer) in market.within(&offers) {
                    left += offer.count_ones();
                    owed += (offer & self.present[(word, first)]).count_ones();
                }
                for (word, offer) in market.within(&offers) {
                    let (mut rest, mut taken) = (offer, 0);
                    while rest != 0 {
                        let takes = stream.below(left) < owed;
                        taken |= rest & rest.wrapping_neg() & u64::from(takes).wrapping_neg();
                        (rest, left, owed) = (rest & (rest - 1), left - 1, owed - u32::from(takes));
                    }
                    let moved = (self.present[(word, first)] & offer) ^ taken;
                    self.present[(word, first)] ^= moved;
                    self.present[(word, second)] ^= moved;
                }
            }
        }
    }
}

/// Writes each word as often as it was drawn, and zeros after them.
#[inline(always)]
fn repeat(words: &[u64], draws: &[u32], out: &mut [u64]) {
    let mut next = 0;
    for (&word, &times) in words.iter().zip(draws) {
        out[next..next + COPIES].copy_from_slice(&[word; COPIES]);
        if times as usize > COPIES {
            out[next..next + times as usize].fill(word);
        }
        next += times as usize;
    }
    out[next..].fill(0);
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    fn rows(sample: &Sample) -> Vec<Vec<bool>> {
        let has = |root: usize, language| sample.present[(root / WORD, language)] >> (root % WORD) & 1 == 1;
        (0..sample.draws.len()).map(|root| (0..sample.languages()).map(|l| has(root, l)).collect()).collect()
    }

    #[test]
    fn bit_sets_hold_the_drawn_roots_across_word_borders() {
        let (languages, mut stream) = (131, Stream::for_test(0, 0));
        let cells: Vec<i8> = (0..200 * languages).map(|_| stream.below(2) as i8).collect();
        let table = Table::new(&cells, languages).unwrap();
        let mut sample = Sample::of(&table);
        sample.redraw(&table, &mut stream);
        let mut roots: Vec<Vec<bool>> =
            cells.chunks(languages).map(|root| root.iter().map(|&c| c == 1).collect()).collect();
        roots.sort_by_key(|root| root.iter().filter(|&&has| has).count());
        let drawn = roots.iter().zip(&sample.draws).flat_map(|(root, &times)| vec![root.clone(); times as usize]);
        assert_eq!(rows(&sample), drawn.collect::<Vec<_>>());
    }

    fn assert_trades_are_even(cells: &[i8], languages: usize, by_slice: bool, tables: usize) {
        let start = Sample::of(&Table::new(cells, languages).unwrap());
        let (markets, mut seen) = (start.markets(by_slice), HashMap::new());
        for replicate in 0..2000 * tables as u64 {
            let (mut sample, mut stream) = (start.clone(), Stream::for_test(1, replicate));
            (0..60).for_each(|_| sample.trade(&markets, &mut stream));
            *seen.entry(rows(&sample)).or_insert(0) += 1;
        }
        assert_eq!(seen.len(), tables);
        let deviation = (2000.0 * (1.0 - 1.0 / tables as f64)).sqrt();
        assert!(seen.values().all(|&count: &i32| f64::from(count - 2000).abs() < 5.0 * deviation), "{seen:?}");
    }

    #[test]
    fn trades_reach_every_table_with_the_same_margins_equally_often() {
        // Three roots in one language each, and one language that is unknown for the first: 4 of the 6 orders remain.
        assert_trades_are_even(&[1, 0, -1, 0, 1, 0, 0, 0, 1], 3, false, 4);
    }

    #[test]
    fn trades_by_slice_keep_the_margins_of_each_slice() {
        // Two roots part four languages in half, in one of 6 ways. The other roots are alone in their slices.
        assert_trades_are_even(&[1, 1, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 1, 1, 1], 4, true, 6);
    }
}
