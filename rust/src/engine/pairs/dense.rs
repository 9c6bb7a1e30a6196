//! Few types: a table of all pairs.

use aligned_vec::{AVec, avec};
use fearless_simd::Simd;

use super::for_each_unrolled;
use super::found::Found;

const BLOCK: usize = 1024;
const COPIES: usize = 4;

pub struct Dense {
    types: usize,
    lag: usize,
    /// Whether to count all neighbours in one plain loop and then take out those that cross a text's end. If texts are
    /// very short, it is quicker to count only the pairs.
    sweeps: bool,
    /// The places whose pairs are taken out after a sweep, or else the places whose pairs are counted.
    listed: Vec<u32>,
    keys: AVec<u16>,
    /// What each place of a block adds to its key, to choose a copy of the table.
    copy_starts: AVec<u16>,
    /// Zero between calls.
    table: AVec<u32>,
    found: Found<u32>,
}

impl Dense {
    pub fn new(counts: &[u32], ends: &[u32], lag: usize) -> Self {
        let (types, len) = (counts.len(), counts.iter().map(|&count| count as usize).sum::<usize>());
        let cells = (types * types).next_multiple_of(64);
        // Increments of one cell wait for each other, so neighbours use different copies if one pair is very common.
        let crowded =
            counts.first().is_some_and(|&count| count as usize * 4 > len) && COPIES * cells <= len.min(1 << 16);
        let copies = if crowded { COPIES } else { 1 };
        let sweeps = 4 * ends.len() <= len;
        let mut ends = ends.iter().copied().peekable();
        let listed = match sweeps {
            true => ends.filter(|&end| end as usize + lag < len).collect(),
            false => (0..len as u32).filter(|place| ends.next_if_eq(place).is_none()).collect(),
        };
        let copy_starts = AVec::from_iter(0, (0..BLOCK).map(|place| (place % copies * cells) as u16));
        let (keys, table) = (avec![0; BLOCK], avec![0; copies * cells]);
        Self { types, lag, sweeps, listed, keys, copy_starts, table, found: Found::new(cells) }
    }

    /// # Safety
    /// There must be as many signs as the counts that `self` was made with add up to, each below the number of types.
    #[inline(always)]
    pub unsafe fn count(&mut self, simd: impl Simd, signs: &[u8]) -> &Found<u32> {
        let (types, table) = (self.types, self.table.as_mut_slice());
        let seconds = signs.get(self.lag..).unwrap_or_default();
        if self.sweeps {
            for (firsts, seconds) in signs.chunks(BLOCK).zip(seconds.chunks(BLOCK)) {
                let keys = &mut self.keys[..seconds.len()];
                for (((key, &first), &second), copy) in keys.iter_mut().zip(firsts).zip(seconds).zip(&*self.copy_starts)
                {
                    *key = u16::from(first) * types as u16 + u16::from(second) + copy;
                }
                // SAFETY: both signs are below `types`, so the key lies in one of the copies.
                for_each_unrolled(keys, |_, key| *unsafe { table.get_unchecked_mut(usize::from(key)) } += 1);
            }
        }
        let (table, copies) = table.split_at_mut((types * types).next_multiple_of(64));
        for copy in copies.chunks_mut(table.len().max(1)) {
            table.iter_mut().zip(copy).for_each(|(cell, count)| *cell += std::mem::take(count));
        }
        let change = if self.sweeps { -1 } else { 1 };
        for_each_unrolled(&self.listed, |_, place| {
            // SAFETY: a listed place has a sign `lag` further on, and both signs are below `types`.
            let cell = unsafe {
                let (first, second) = (signs.get_unchecked(place as usize), seconds.get_unchecked(place as usize));
                table.get_unchecked_mut(usize::from(*first) * types + usize::from(*second))
            };
            *cell = cell.wrapping_add_signed(change);
        });
        self.found.take_table(simd, table);
        &self.found
    }
}
