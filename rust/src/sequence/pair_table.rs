//! The pair types of an arrangement with their counts, for statistics that must know which pair is which.

use std::ops::Range;

use super::tally::Tally;
use crate::corpus::Corpus;
use crate::engine::Sign;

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
    /// The places that start a pair.
    starts: Vec<Range<usize>>,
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
        let starts: Vec<_> =
            corpus.spans().filter(|span| span.len() > lag).map(|span| span.start..span.end - lag).collect();
        let (pairs, square) = (starts.iter().map(Range::len).sum::<usize>(), types.saturating_mul(types));
        Self {
            lag,
            starts,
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
            let (last, side, dense, cells) =
                (self.last, self.last as usize + 1, &mut self.dense[..], &mut self.cells[..]);
            for starts in &self.starts {
                for (first, second) in signs[starts.clone()].iter().zip(&signs[starts.start + self.lag..]) {
                    dense[first.get().min(last) as usize * side + second.get().min(last) as usize] += 1;
                }
            }
            for (first, row) in (0..).zip(dense.chunks_mut(side)) {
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

    fn list_keys<S: Sign>(&mut self, signs: &[S]) {
        let last = self.last;
        self.keys.clear();
        for starts in &self.starts {
            let pairs = signs[starts.clone()].iter().zip(&signs[starts.start + self.lag..]);
            self.keys.extend(pairs.map(|(first, second)| key(first.get().min(last), second.get().min(last))));
        }
    }
}
