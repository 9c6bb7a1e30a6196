//! Few types: a table of all pairs.

use fearless_simd::Simd;

use super::{for_each_unrolled, take_repeats};

const BLOCK: usize = 1024;
const COPIES: usize = 4;

pub struct Dense {
    types: usize,
    lag: usize,
    /// What each place of a block adds to its key, to choose a copy of the table.
    copy_starts: Vec<u16>,
    /// Zero between calls.
    table: Vec<u32>,
    repeats: Vec<u32>,
}

impl Dense {
    pub fn new(counts: &[u32], lag: usize) -> Self {
        let (types, len) = (counts.len(), counts.iter().map(|&count| count as usize).sum::<usize>());
        let cells = (types * types).next_multiple_of(64);
        // Increments of one cell wait for each other, so neighbours use different copies if one pair is very common.
        let crowded =
            counts.first().is_some_and(|&count| count as usize * 4 > len) && COPIES * cells <= len.min(1 << 16);
        let copies = if crowded { COPIES } else { 1 };
        let copy_starts = (0..BLOCK).map(|place| (place % copies * cells) as u16).collect();
        Self { types, lag, copy_starts, table: vec![0; copies * cells], repeats: vec![0; cells] }
    }

    /// The counts above 1. Counting across the `ends` of texts and taking those pairs out keeps the loop plain.
    ///
    /// # Safety
    /// Every sign must be below the number of types.
    #[inline(always)]
    pub unsafe fn count(&mut self, simd: impl Simd, signs: &[u8], ends: &[u32]) -> &[u32] {
        let (types, table) = (self.types, self.table.as_mut_slice());
        let seconds = signs.get(self.lag..).unwrap_or_default();
        let mut keys = [0u16; BLOCK];
        for (firsts, seconds) in signs.chunks(BLOCK).zip(seconds.chunks(BLOCK)) {
            for (((key, &first), &second), copy) in keys.iter_mut().zip(firsts).zip(seconds).zip(&self.copy_starts) {
                *key = u16::from(first) * types as u16 + u16::from(second) + copy;
            }
            for_each_unrolled(&keys[..seconds.len()], |_, key| {
                // SAFETY: both signs are below `types`, so the key lies in one of the copies.
                *unsafe { table.get_unchecked_mut(usize::from(key)) } += 1;
            });
        }
        let (table, copies) = table.split_at_mut(self.repeats.len());
        for copy in copies.chunks_mut(table.len().max(1)) {
            table.iter_mut().zip(copy).for_each(|(cell, count)| *cell += std::mem::take(count));
        }
        for &end in ends {
            if let Some(&second) = seconds.get(end as usize) {
                table[usize::from(signs[end as usize]) * types + usize::from(second)] -= 1;
            }
        }
        let found = take_repeats(simd, table, &mut self.repeats);
        &self.repeats[..found]
    }
}
