//! Finding the few counts that matter, with no branch on the data.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;

use crate::dispatch;
use crate::simd::{bits_where, keep, window};

#[derive(Default)]
pub struct Sieve(Vec<u32>);

impl Sieve {
    /// The indices of the counts that lie outside `dull`, in rising order.
    pub fn outside(&mut self, counts: &[u32], dull: RangeInclusive<u32>) -> &mut [u32] {
        if self.0.len() < counts.len() + 64 {
            // Zeroed memory costs nothing until it is touched.
            self.0 = vec![0; counts.len() + 64];
        }
        let found = dispatch!(simd => list_outside(simd, counts, *dull.start(), *dull.end(), &mut self.0));
        &mut self.0[..found]
    }
}

#[inline(always)]
fn list_outside<V: Simd>(simd: V, counts: &[u32], low: u32, high: u32, list: &mut [u32]) -> usize {
    let lanes: [u32; 64] = std::array::from_fn(|lane| lane as u32);
    let mut found = 0;
    for start in (0..counts.len()).step_by(64) {
        let bits = bits_where(
            simd,
            &window(counts, start, low),
            #[inline(always)]
            |counts| (counts - low).simd_gt(high - low),
        );
        let mut indices = lanes;
        for part in indices.chunks_exact_mut(V::u32s::LEN) {
            (V::u32s::from_slice(simd, part) + start as u32).store_slice(part);
        }
        found = keep(simd, &indices, bits, list, found);
    }
    found
}
