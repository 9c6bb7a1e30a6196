//! Documents as n-gram counts, laid out for inner products.
//!
//! An n-gram of one document only adds to that document's length. A rare one lists its documents. A common one has a
//! byte for every document, which vector instructions multiply far faster than a list can be followed.

use super::grams::{Occurrences, occurrences};
use crate::corpus::Corpus;
use crate::ensure;
use crate::error::Result;
use crate::random::Stream;
use crate::simd::vectorised;
use crate::work::Work;

pub const LONGEST_GRAM: usize = 100;
/// An n-gram is common if one document in this many has it, which bounds the memory spent on zeros.
const COMMON: usize = 32;
/// Documents whose sums are held in registers together.
const TILE: usize = 64;
/// Rows that use a tile while it is in the cache.
const BLOCK: usize = 64;
/// This many products of two bytes add up within 32 bits.
const SUMMANDS: usize = 1 << 16;

/// A document's n-grams that others share, with its own count last.
#[derive(Clone, Default)]
struct Row {
    /// The n-gram's place in every tile.
    common: Vec<(u32, u8)>,
    /// The n-gram's range of `postings`.
    rare: Vec<(u32, u32, u32)>,
}

/// A profile is a document's counts divided by their sum.
pub struct Profiles {
    rows: Vec<Row>,
    /// For each `TILE` documents, their counts of each common n-gram.
    tiles: Vec<Vec<[u8; TILE]>>,
    /// The documents and counts of the rare n-grams, and of those with a count too large for a byte.
    postings: Vec<(u32, u32)>,
    weights: Vec<f64>,
    squares: Vec<f64>,
}

impl Profiles {
    /// The profiles of the texts of `n` signs or more. With a `stream`, each is shuffled first.
    pub fn new(corpus: &Corpus, n: usize, stream: Option<Stream>, work: &Work) -> Result<Self> {
        ensure!((1..=LONGEST_GRAM).contains(&n), "n must be a whole number from 1 to {LONGEST_GRAM}, not {n}");
        let weights: Vec<f64> =
            corpus.spans().filter(|span| span.len() >= n).map(|span| 1.0 / (span.len() + 1 - n) as f64).collect();
        let documents = weights.len();
        let Occurrences { keys, document_bits } = occurrences(corpus, n, stream, work)?;
        let document_of = |key: u64| (key & ((1 << document_bits) - 1)) as u32;

        let mut rows = vec![Row::default(); documents];
        let mut tiles = vec![Vec::new(); documents.div_ceil(TILE)];
        let mut postings = Vec::new();
        let mut squares = vec![0u64; documents];
        for gram in keys.chunk_by(|a, b| (a ^ b) >> document_bits == 0) {
            let start = postings.len();
            for run in gram.chunk_by(|a, b| a == b) {
                let document = document_of(run[0]);
                squares[document as usize] += (run.len() as u64).pow(2);
                postings.push((document, run.len() as u32));
            }
            let holders = &postings[start..];
            if holders.len() == 1 {
                postings.truncate(start);
            } else if holders.len() * COMMON >= tiles.len() * TILE && holders.iter().all(|&(_, count)| count < 256) {
                let place = tiles[0].len();
                tiles.iter_mut().for_each(|tile| tile.push([0; TILE]));
                for (document, count) in postings.drain(start..) {
                    tiles[document as usize / TILE][place][document as usize % TILE] = count as u8;
                    rows[document as usize].common.push((place as u32, count as u8));
                }
            } else {
                for &(document, count) in holders {
                    rows[document as usize].rare.push((start as u32, postings.len() as u32, count));
                }
            }
        }
        let squares = squares.iter().zip(&weights).map(|(&square, weight)| square as f64 * (weight * weight)).collect();
        Ok(Self { rows, tiles, postings, weights, squares })
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    /// Each profile's squared length.
    pub fn squares(&self) -> &[f64] {
        &self.squares
    }

    /// Calls `each(document, its inner products with every document, its item of out)`.
    pub(super) fn each_row<T: Send>(
        &self,
        out: &mut [T],
        work: &Work,
        each: impl Fn(usize, &mut [f64], &mut T) + Sync,
    ) -> Result<()> {
        let width = self.tiles.len() * TILE;
        let mut blocks: Vec<_> = out.chunks_mut(BLOCK).collect();
        let new_sums = || vec![0.0; BLOCK * width];
        work.fill(&mut blocks, 1, new_sums, |sums, block, items| {
            let first = block * BLOCK;
            self.common_products(&self.rows[first..first + items[0].len()], sums, width);
            for ((document, item), sums) in (first..).zip(items[0].iter_mut()).zip(sums.chunks_mut(width)) {
                // Sums of whole numbers are exact, so the products are symmetric to the last bit.
                for &(start, stop, own) in &self.rows[document].rare {
                    for &(other, count) in &self.postings[start as usize..stop as usize] {
                        sums[other as usize] += f64::from(own) * f64::from(count);
                    }
                }
                let own = self.weights[document];
                sums.iter_mut().zip(&self.weights).for_each(|(sum, weight)| *sum *= own * weight);
                sums[document] = self.squares[document];
                each(document, &mut sums[..self.len()], item);
            }
        })?;
        Ok(())
    }

    fn common_products(&self, rows: &[Row], out: &mut [f64], width: usize) {
        vectorised(
            #[inline(always)]
            || {
                for (number, tile) in self.tiles.iter().enumerate() {
                    for (row, out) in rows.iter().zip(out.chunks_mut(width)) {
                        let out = &mut out[number * TILE..][..TILE];
                        out.fill(0.0);
                        for grams in row.common.chunks(SUMMANDS) {
                            let mut sums = [0u32; TILE];
                            for &(place, own) in grams {
                                let counts = &tile[place as usize];
                                for lane in 0..TILE {
                                    sums[lane] += u32::from(own) * u32::from(counts[lane]);
                                }
                            }
                            out.iter_mut().zip(&sums).for_each(|(out, &sum)| *out += f64::from(sum));
                        }
                    }
                }
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_may_pass_32_bits() {
        let profiles = Profiles::new(&Corpus::spelled(&[&"a".repeat(255)[..]; 2]), 1, None, &Work::new(1)).unwrap();
        let mut sums = [0.0; TILE];
        profiles.common_products(&[Row { common: vec![(0, 255); 70_000], rare: vec![] }], &mut sums, TILE);
        assert_eq!(sums[1], 70_000.0 * 255.0 * 255.0);
    }
}
