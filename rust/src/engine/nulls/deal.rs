//! The `corpus` null: all signs, dealt anew.
//!
//! With few types, most places get their sign from a random byte, 64 at a time, at rates a little under the signs'
//! shares; the other places stay holes. A round that draws any sign too often is thrown away. The signs still owed are
//! then shuffled into the holes. Every step treats all places alike, so all arrangements are exactly equally likely.

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;
use fearless_simd::{i8x64, mask8x64, u8x64};

use crate::dispatch;
use crate::engine::Sign;
use crate::random::{Lanes, Stream};
use crate::simd::has_byte_shuffle;

/// Rates lie this many standard deviations under the shares: fewer rounds are thrown away, at the price of more holes.
const MARGIN: f64 = 2.2;
/// A sign with fewer of the 256 byte values than this is cheaper to shuffle than to test every byte for.
const NARROWEST: usize = 2;
const MOST_SIGNS: usize = 64;
/// With fewer signs, or fewer byte values in all, a plain shuffle is as quick.
const WORTH_LEN: f64 = 2000.0;
const WORTH_BYTES: usize = 96;
/// The bytes that stay in registers while every sign is tested.
const GROUP: usize = 256;
/// The groups that 8-bit tallies can take.
const GROUPS_PER_TALLY: usize = 255 / (GROUP / 64);

pub struct Deal<S> {
    counts: Vec<u32>,
    len: usize,
    /// Sign `k` takes the bytes from `limits[k - 1]` to just under `limits[k]`. Bytes from the last limit on are holes.
    limits: Vec<u8>,
    /// All signs in order of rank, where there are no limits.
    sorted: Vec<S>,
}

impl<S: Sign> Deal<S> {
    pub fn new<'a>(texts: impl Iterator<Item = &'a [S]>, types: usize) -> Self {
        let mut counts = vec![0u32; types];
        texts.flatten().for_each(|sign| counts[sign.index()] += 1);
        let limits = if size_of::<S>() == 1 { limits(&counts) } else { Vec::new() };
        Self::with_limits(counts, limits)
    }

    pub fn with_limits(counts: Vec<u32>, limits: Vec<u8>) -> Self {
        let mut sorted = Vec::new();
        if limits.is_empty() {
            spell_out(counts.iter().copied(), &mut sorted);
        }
        Self { len: counts.iter().map(|&count| count as usize).sum(), counts, limits, sorted }
    }

    pub fn draw<'s>(&self, stream: &mut Stream, signs: &'s mut Vec<S>, owed: &mut Vec<S>) -> &'s [S] {
        if self.limits.is_empty() {
            signs.clone_from(&self.sorted);
            dispatch!(simd => Lanes::new(simd, stream).shuffle(signs, self.counts[0] as usize));
            return signs;
        }
        signs.resize(self.len.next_multiple_of(GROUP), S::default());
        let mut drawn = [0; 256];
        while !dispatch!(simd => self.fill(simd, stream, cast_slice_mut(signs), &mut drawn)) {}
        spell_out(self.counts.iter().zip(drawn).map(|(count, drawn)| count - drawn), owed);
        stream.shuffle(owed);
        owed.extend([S::default(); 64]);
        dispatch!(simd => self.fill_holes(simd, cast_slice_mut(signs), cast_slice(owed)));
        &signs[..self.len]
    }

    /// Draws a sign or a hole for every place, and counts the signs. Returns whether none came up too often.
    #[inline(always)]
    fn fill<V: Simd>(&self, simd: V, stream: &mut Stream, places: &mut [i8], drawn: &mut [u32; 256]) -> bool {
        let mut random = Lanes::new(simd, stream);
        let zeros = i8x64::splat(simd, 0);
        let mut under = [0u32; MOST_SIGNS];
        let mut tallies = [zeros; MOST_SIGNS];
        let tallies = &mut tallies[..self.limits.len()];
        let mut left = self.len;
        for groups in places.as_chunks_mut::<GROUP>().0.chunks_mut(GROUPS_PER_TALLY) {
            for group in groups {
                let mut bytes = [random.bytes(), random.bytes(), random.bytes(), random.bytes()];
                if left < GROUP {
                    // The padding turns into holes, which nothing counts.
                    for (index, bytes) in bytes.iter_mut().enumerate() {
                        let padding = u64::MAX.unbounded_shl(left.saturating_sub(64 * index) as u32);
                        *bytes = mask8x64::from_bitmask(simd, padding).select(zeros + i8::MAX, *bytes);
                    }
                }
                left = left.saturating_sub(GROUP);
                let mut signs = [zeros + self.limits.len() as i8; GROUP / 64];
                for (&limit, tally) in self.limits.iter().zip(&mut *tallies) {
                    let (limit, mut minus_count) = (i8::MIN.wrapping_add_unsigned(limit), zeros);
                    for (signs, bytes) in signs.iter_mut().zip(&bytes) {
                        let minus_one = bytes.simd_lt(limit).to_vector();
                        *signs += minus_one;
                        minus_count += minus_one;
                    }
                    *tally -= minus_count;
                }
                for (signs, places) in signs.iter().zip(group.as_chunks_mut().0) {
                    signs.store_array(places);
                }
            }
            for (under, tally) in under.iter_mut().zip(&mut *tallies) {
                let (low, high) = std::mem::replace(tally, zeros).cast_unsigned().widen();
                *under += u32::from((low + high).reduce_sum());
            }
        }
        let mut earlier = 0;
        for (drawn, &under) in drawn.iter_mut().zip(&under[..self.limits.len()]) {
            *drawn = under - std::mem::replace(&mut earlier, under);
        }
        drawn.iter().zip(&self.counts).all(|(drawn, count)| drawn <= count)
    }

    /// `owed` ends in 64 bytes of padding.
    #[inline(always)]
    fn fill_holes<V: Simd>(&self, simd: V, places: &mut [u8], mut owed: &[u8]) {
        for places in &mut places.as_chunks_mut().0[..self.len.div_ceil(64)] {
            let signs = u8x64::load_array_ref(simd, places);
            let holes = signs.simd_eq(self.limits.len() as u8);
            let mut bits = holes.to_bitmask();
            if has_byte_shuffle(simd) {
                u8x64::from_slice(simd, &owed[..64]).expand_merge(holes, signs).store_array(places);
                owed = &owed[bits.count_ones() as usize..];
                continue;
            }
            while bits != 0 {
                places[bits.trailing_zeros() as usize] = *owed.split_off_first().expect("a sign for each hole");
                bits &= bits - 1;
            }
        }
    }
}

/// The byte values to give to the commonest signs, or none if that would not pay.
fn limits(counts: &[u32]) -> Vec<u8> {
    let len: f64 = counts.iter().map(|&count| f64::from(count)).sum();
    let mut widths: Vec<usize> = (counts.iter().map(|&count| f64::from(count)))
        .map(|count| (256.0 * (count - MARGIN * (count * (1.0 - count / len)).sqrt()) / len) as usize)
        .take(MOST_SIGNS)
        .collect();
    // Markers, which are not dealt, leave zeros among the common signs.
    widths.truncate(widths.iter().rposition(|&width| width >= NARROWEST).map_or(0, |last| last + 1));
    if len < WORTH_LEN || widths.iter().sum::<usize>() < WORTH_BYTES {
        return Vec::new();
    }
    let sums = widths.iter().scan(0, |sum, width| {
        *sum += width;
        Some(*sum)
    });
    sums.map(|sum| sum.min(255) as u8).collect()
}

/// Each sign as often as its count.
fn spell_out<S: Sign>(counts: impl Iterator<Item = u32>, signs: &mut Vec<S>) {
    signs.clear();
    for (sign, count) in (0..).zip(counts) {
        signs.resize(signs.len() + count as usize, S::of(sign));
    }
}
