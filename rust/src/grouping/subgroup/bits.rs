//! Population counts of bit sets of roots, and the transposition from a word for each root to a set for each language.

use std::ops::Range;

use super::grid::{Grid, LANES, Lanes, Tile, lanes, turn_by_turn, update};

pub const WORD: usize = 64;

/// A range of roots, as words of a bit set and the bits that count in the first and the last of them.
pub struct Span {
    words: Range<usize>,
    first: u64,
    last: u64,
}

impl Span {
    #[inline(always)]
    pub fn new(roots: Range<usize>) -> Self {
        let words = if roots.is_empty() { 0..0 } else { roots.start / WORD..roots.end.div_ceil(WORD) };
        Self { words, first: !0 << (roots.start % WORD), last: !0 >> (roots.end.wrapping_neg() % WORD) }
    }

    #[inline(always)]
    fn mask(&self, word: usize) -> u64 {
        let first = if word == self.words.start { self.first } else { !0 };
        first & if word + 1 == self.words.end { self.last } else { !0 }
    }

    #[inline(always)]
    fn masked(&self, sets: &[Lanes<u64>], word: usize) -> Lanes<u64> {
        let (mask, bits) = (self.mask(word), sets[word]);
        lanes!(|lane| bits[lane] & mask)
    }

    /// The number of each of the span's words, and the bits of `set` that count there.
    #[inline(always)]
    pub fn within(&self, set: &[u64]) -> impl Iterator<Item = (usize, u64)> {
        self.words.clone().map(move |word| (word, set[word] & self.mask(word)))
    }

    /// How many roots each language of a strip has.
    #[inline(always)]
    pub fn count(&self, sets: &[Lanes<u64>]) -> Lanes<f64> {
        let mut counts = [0_i64; LANES];
        for word in self.words.clone() {
            turn_by_turn();
            let bits = self.masked(sets, word);
            counts = lanes!(|lane| counts[lane] + i64::from(bits[lane].count_ones()));
        }
        lanes!(|lane| counts[lane] as f64)
    }

    /// How many roots each language of one strip has in common with each of another.
    #[inline(always)]
    pub fn common(&self, down: &[Lanes<u64>], across: &[Lanes<u64>]) -> Tile<f64> {
        let (mut counts, mut common) = (Tile::<i64>::default(), Tile::default());
        for word in self.words.clone() {
            turn_by_turn();
            let (down, across) = (&down[word], self.masked(across, word));
            update!(&mut counts, |row, l, count| count + i64::from((down[row] & across[l]).count_ones()));
        }
        update!(&mut common, |row, lane, _| counts[row][lane] as f64);
        common
    }
}

/// Sets the `run`th 64 languages of `sets`, from the word `from` on, given a word of those languages for each root.
#[inline(always)]
pub fn fill_sets(sets: &mut Grid<u64>, run: usize, roots: &[u64], from: usize) {
    for (word, square) in roots.as_chunks().0.iter().enumerate().skip(from) {
        let square = transposed(bytemuck::cast::<[u64; WORD], Tile<u64>>(*square));
        for (strip, bits) in (run * WORD / LANES..sets.strips()).zip(square) {
            sets.strip_mut(strip)[word] = bits;
        }
    }
}

/// Transposes a square of 64 by 64 bits by swapping the off-diagonal quarters of ever smaller squares.
#[inline(always)]
fn transposed(mut square: Tile<u64>) -> Tile<u64> {
    #[inline(always)]
    fn swap_quarters<const HALF: usize>(square: &mut Tile<u64>) {
        let (old, low) = (*square, u64::MAX / ((1 << HALF) + 1));
        update!(square, |row, lane, own| {
            let other = old[row ^ (HALF / LANES)][lane ^ (HALF % LANES)];
            if (row * LANES + lane) & HALF == 0 {
                own & low | other << HALF & !low
            } else {
                own & !low | other >> HALF & low
            }
        });
    }
    swap_quarters::<32>(&mut square);
    swap_quarters::<16>(&mut square);
    swap_quarters::<8>(&mut square);
    swap_quarters::<4>(&mut square);
    swap_quarters::<2>(&mut square);
    swap_quarters::<1>(&mut square);
    square
}
