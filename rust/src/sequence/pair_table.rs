//! The pair types of an arrangement with their counts, for statistics that must know which pair is which.

use super::tally::Tally;
use crate::corpus::Corpus;
use crate::engine::Sign;
use crate::simd::vectorised;

const BLOCK: usize = 1024;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cell {
    pub first: u32,
    pub second: u32,
    pub count: u32,
}

impl Cell {
    #[inline(always)]
    pub fn of(key: u64, count: u32) -> Self {
        Self { first: (key >> 32) as u32, second: key as u32, count }
    }
}

#[inline(always)]
pub fn key(first: u32, second: u32) -> u64 {
    u64::from(first) << 32 | u64::from(second)
}

/// One thread's tables for the pairs of signs that stand `lag` places apart in a text.
pub struct PairTable {
    lag: usize,
    /// The places whose pair would span two texts. Counting these too, and taking them out, keeps the loops plain.
    ends: Vec<u32>,
    /// Ranks from this one on count as one sign.
    last: u32,
    /// All pairs row by row, or empty if there are too many types for that.
    dense: Vec<u32>,
    keys: Vec<u64>,
    tally: Tally,
    cells: Vec<Cell>,
}

impl PairTable {
    /// Tells apart the `types` commonest signs, the last of which stands for all rarer ones too.
    pub fn new(corpus: &Corpus, lag: usize, types: usize) -> Self {
        let pairs: usize = corpus.spans().map(|span| span.len().saturating_sub(lag)).sum();
        let square = types.saturating_mul(types);
        let ends = corpus.spans().flat_map(|span| span.end - span.len().min(lag)..span.end.min(corpus.len() - lag));
        Self {
            lag,
            ends: ends.map(|place| place as u32).collect(),
            last: types as u32 - 1,
            dense: vec![0; if square <= 2 * pairs { square } else { 0 }],
            keys: Vec::new(),
            tally: Tally::default(),
            cells: vec![Cell::default(); pairs.min(square) + 1],
        }
    }

    /// The pair types that occur, in no fixed order.
    pub fn count<S: Sign>(&mut self, signs: &[S]) -> &[Cell] {
        self.count_from(1, signs)
    }

    /// Those that occur `least` times or more.
    pub fn count_from<S: Sign>(&mut self, least: u32, signs: &[S]) -> &[Cell] {
        let mut found = 0;
        if self.dense.is_empty() {
            self.list_keys(signs);
            let cells = &mut self.cells[..];
            for (&key, &count) in self.keys.iter().zip(self.tally.count(&self.keys).1) {
                cells[found] = Cell::of(key, count);
                found += usize::from(count >= least);
            }
        } else {
            self.fill_dense(signs);
            let cells = &mut self.cells[..];
            for (first, row) in (0..).zip(self.dense.chunks_mut(self.last as usize + 1)) {
                for (second, count) in (0..).zip(row.iter_mut().map(std::mem::take)) {
                    cells[found] = Cell { first, second, count };
                    found += usize::from(count >= least);
                }
            }
        }
        &self.cells[..found]
    }

    /// Calls `each(key, count)` so that each pair type's counts add up to its own, whichever way is quickest.
    #[inline(always)]
    pub fn for_each_part<S: Sign>(&mut self, signs: &[S], mut each: impl FnMut(u64, u32)) {
        if self.dense.is_empty() {
            self.list_keys(signs);
            self.keys.iter().for_each(|&key| each(key, 1));
        } else {
            self.count(signs).iter().for_each(|cell| each(key(cell.first, cell.second), cell.count));
        }
    }

    fn fill_dense<S: Sign>(&mut self, signs: &[S]) {
        let (last, dense, seconds) = (self.last, &mut self.dense[..], &signs[self.lag..]);
        let cell = move |first: S, second: S| first.get().min(last) * (last + 1) + second.get().min(last);
        let mut cells = [0; BLOCK];
        for (firsts, seconds) in signs.chunks(BLOCK).zip(seconds.chunks(BLOCK)) {
            let pairs = cells.iter_mut().zip(firsts).zip(seconds);
            vectorised(
                #[inline(always)]
                move || pairs.for_each(|((index, &first), &second)| *index = cell(first, second)),
            );
            let (eights, rest) = cells[..seconds.len()].as_chunks::<8>();
            eights.iter().for_each(|eight| eight.iter().for_each(|&index| dense[index as usize] += 1));
            rest.iter().for_each(|&index| dense[index as usize] += 1);
        }
        self.ends.iter().for_each(|&end| dense[cell(signs[end as usize], seconds[end as usize]) as usize] -= 1);
    }

    fn list_keys<S: Sign>(&mut self, signs: &[S]) {
        let (last, seconds) = (self.last, &signs[self.lag..]);
        self.keys.resize(seconds.len(), 0);
        let pairs = self.keys.iter_mut().zip(signs).zip(seconds);
        vectorised(
            #[inline(always)]
            move || {
                pairs.for_each(|((slot, first), second)| *slot = key(first.get().min(last), second.get().min(last)))
            },
        );
        for &end in self.ends.iter().rev() {
            self.keys.swap_remove(end as usize);
        }
    }
}
