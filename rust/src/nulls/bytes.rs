//! A sign or a hole for every place, from one random byte each.

use fearless_simd::prelude::*;
use fearless_simd::{i8x64, mask8x64, u8x64};

use crate::random::{Lanes, Stream};
use crate::simd::{has_byte_shuffle, is_wide};

/// The most signs that bytes can stand for. With the hole they fit one vector's look-up.
pub const MOST_SIGNS: usize = 62;
/// The vectors that stay in registers while every sign is counted.
const VECTORS: usize = 4;
pub const GROUP: usize = 64 * VECTORS;
/// The groups that 8-bit tallies can take.
const GROUPS_PER_TALLY: usize = 255 / VECTORS;

pub struct Rates {
    /// Sign `k` takes the bytes from `limits[k - 1]` to just under `limits[k]`, counted from the lowest signed one.
    /// Bytes from the last limit on are holes.
    limits: Vec<u8>,
    /// The sign of each byte, by its unsigned value.
    signs: [[u8; 64]; 4],
    /// For each two signs `k` and `k + 1`, a table by sign: 1 if it is at most `k`, plus 16 if it is at most `k + 1`.
    nibbles: Vec<[u8; 64]>,
}

impl Rates {
    pub fn new(limits: Vec<u8>) -> Self {
        assert!(limits.len() <= MOST_SIGNS && limits.is_sorted());
        let signs =
            std::array::from_fn::<_, 256, _>(|byte| limits.partition_point(|&limit| limit <= byte as u8 ^ 0x80) as u8);
        let nibbles = |k: usize| std::array::from_fn(|sign| u8::from(sign <= k) + 16 * u8::from(sign <= k + 1));
        Self { signs: bytemuck::cast(signs), nibbles: (0..limits.len()).step_by(2).map(nibbles).collect(), limits }
    }

    /// Draws the first `len` of `places`, which are whole groups, and returns how often each sign came up.
    #[inline(always)]
    pub fn draw<V: Simd>(&self, simd: V, stream: &mut Stream, places: &mut [u8], len: usize) -> [u32; MOST_SIGNS] {
        let (mut random, mut left) = (Lanes::new(simd, stream), len);
        let zeros = u8x64::splat(simd, 0);
        // Both count the signs up to and including each one.
        let (mut totals, mut tallies) = ([0; MOST_SIGNS], [zeros; MOST_SIGNS]);
        for groups in places.as_chunks_mut::<GROUP>().0.chunks_mut(GROUPS_PER_TALLY) {
            for group in groups {
                let mut bytes = [random.bytes(), random.bytes(), random.bytes(), random.bytes()];
                if left < GROUP {
                    // The padding turns into holes, which nothing counts.
                    for (index, bytes) in bytes.iter_mut().enumerate() {
                        let padding = u64::MAX.unbounded_shl(left.saturating_sub(64 * index) as u32);
                        *bytes = mask8x64::from_bitmask(simd, padding).select(i8x64::splat(simd, i8::MAX), *bytes);
                    }
                }
                left = left.saturating_sub(GROUP);
                let signs =
                    if is_wide(simd) { self.look_up(bytes, &mut tallies) } else { self.compare(bytes, &mut tallies) };
                for (signs, places) in signs.iter().zip(group.as_chunks_mut().0) {
                    signs.store_array(places);
                }
            }
            for (total, tally) in totals.iter_mut().zip(&mut tallies[..self.limits.len()]) {
                let (low, high) = std::mem::replace(tally, zeros).widen();
                *total += u32::from((low + high).reduce_sum());
            }
        }
        for sign in (1..self.limits.len()).rev() {
            totals[sign] -= totals[sign - 1];
        }
        totals
    }

    #[inline(always)]
    fn compare<V: Simd>(&self, bytes: [i8x64<V>; VECTORS], tallies: &mut [u8x64<V>]) -> [u8x64<V>; VECTORS] {
        let mut signs = [u8x64::splat(bytes[0].simd, self.limits.len() as u8); VECTORS];
        for (&limit, tally) in self.limits.iter().zip(tallies) {
            for (signs, bytes) in signs.iter_mut().zip(&bytes) {
                let minus_one = bytes.simd_lt(i8::MIN.wrapping_add_unsigned(limit)).to_vector().cast_unsigned();
                *signs += minus_one;
                *tally -= minus_one;
            }
        }
        signs
    }

    #[inline(always)]
    fn look_up<V: Simd>(&self, bytes: [i8x64<V>; VECTORS], tallies: &mut [u8x64<V>]) -> [u8x64<V>; VECTORS] {
        let simd = bytes[0].simd;
        let mut signs = [u8x64::splat(simd, 0); VECTORS];
        for (signs, bytes) in signs.iter_mut().zip(bytes) {
            let ([a, b, c, d], index) = (&self.signs, bytes.cast_unsigned() & 127);
            let positive = u8x64::load_array_ref(simd, a).concat_swizzle_dyn(*b, index);
            let negative = u8x64::load_array_ref(simd, c).concat_swizzle_dyn(*d, index);
            *signs = bytes.simd_lt(0).select(negative, positive);
        }
        for (table, [first, second]) in self.nibbles.iter().zip(tallies.as_chunks_mut().0) {
            let (table, mut both) = (u8x64::load_array_ref(simd, table), u8x64::splat(simd, 0));
            for signs in signs {
                both += table.swizzle_dyn(signs);
            }
            *first += both & 15;
            *second += both >> 4;
        }
        signs
    }

    /// Puts `owed`, which ends in 64 bytes of padding, into the holes among the first `len` of `places`.
    #[inline(always)]
    pub fn fill_holes<V: Simd>(&self, simd: V, places: &mut [u8], len: usize, mut owed: &[u8]) {
        for places in &mut places.as_chunks_mut().0[..len.div_ceil(64)] {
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
