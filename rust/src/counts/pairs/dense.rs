//! Few types: a table of all pairs.

use aligned_vec::{AVec, avec};

use super::for_each_unrolled;
use super::found::Found;
use crate::dispatch;

const BLOCK: usize = 1024;
const COPIES: usize = 4;

/// Which places to count. Mostly all neighbours are counted in one plain loop, a sweep, and those that cross a text's
/// end are then taken out. If texts are very short, it is quicker to count only the pairs.
#[derive(Default)]
pub struct Listed {
    sweeps: bool,
    /// The places whose pairs are taken out after a sweep, or else the places whose pairs are counted.
    places: Vec<u32>,
}

impl Listed {
    /// `ends` are those of the `len` places that start no pair.
    pub fn new(len: usize, ends: &[u32], lag: usize) -> Self {
        let (sweeps, mut ends) = (4 * ends.len() <= len, ends.iter().copied().peekable());
        let places = match sweeps {
            true => ends.filter(|&end| end as usize + lag < len).collect(),
            false => (0..len as u32).filter(|place| ends.next_if_eq(place).is_none()).collect(),
        };
        Self { sweeps, places }
    }
}

pub struct Dense {
    types: usize,
    keys: AVec<u16>,
    /// What each place of a block adds to its key, to choose a copy of the table.
    copy_starts: AVec<u16>,
    /// Zero between calls.
    table: AVec<u32>,
    found: Found<u32>,
}

impl Dense {
    pub fn new(counts: &[u32]) -> Self {
        let (types, len) = (counts.len(), counts.iter().map(|&count| count as usize).sum::<usize>());
        let cells = (types * types).next_multiple_of(64);
        // Increments of one cell wait for each other, so neighbours use different copies if one pair is very common.
        let crowded =
            counts.first().is_some_and(|&count| count as usize * 4 > len) && COPIES * cells <= len.min(1 << 16);
        let copies = if crowded { COPIES } else { 1 };
        let copy_starts = AVec::from_iter(0, (0..BLOCK).map(|place| (place % copies * cells) as u16));
        let (keys, table) = (avec![0; BLOCK], avec![0; copies * cells]);
        Self { types, keys, copy_starts, table, found: Found::new(cells) }
    }

    pub fn counted(&mut self, signs: &[u8], lag: usize, listed: &Listed) -> &Found<u32> {
        dispatch!(simd => {
            let cells = self.fill(signs, lag, listed);
            self.found.take_table(simd, &mut self.table[..cells]);
        });
        &self.found
    }

    /// Gives the count of each pair at `first * types + second`.
    pub fn write_table(&mut self, signs: &[u8], lag: usize, listed: &Listed, counts: &mut [u32]) {
        dispatch!(_ => self.fill(signs, lag, listed));
        counts.iter_mut().zip(&mut self.table[..]).for_each(|(count, cell)| *count = std::mem::take(cell));
    }

    /// Counts the pairs in the first copy of the table, and returns its length.
    #[inline(always)]
    fn fill(&mut self, signs: &[u8], lag: usize, listed: &Listed) -> usize {
        let (types, table) = (self.types, self.table.as_mut_slice());
        let seconds = signs.get(lag..).unwrap_or_default();
        if listed.sweeps {
            let last = u16::try_from(table.len().checked_sub(1).expect("there are signs")).unwrap_or(u16::MAX);
            for (firsts, seconds) in signs.chunks(BLOCK).zip(seconds.chunks(BLOCK)) {
                let keys = &mut self.keys[..seconds.len()];
                for (((key, &first), &second), copy) in keys.iter_mut().zip(firsts).zip(seconds).zip(&*self.copy_starts)
                {
                    *key = (u16::from(first) * types as u16 + u16::from(second)).wrapping_add(*copy).min(last);
                }
                // SAFETY: the loop above has just set every key, to at most the table's last index.
                for_each_unrolled(keys, |_, key| *unsafe { table.get_unchecked_mut(usize::from(key)) } += 1);
            }
        }
        let (table, copies) = table.split_at_mut((types * types).next_multiple_of(64));
        for copy in copies.chunks_mut(table.len().max(1)) {
            table.iter_mut().zip(copy).for_each(|(cell, count)| *cell += std::mem::take(count));
        }
        let change = if listed.sweeps { -1 } else { 1 };
        let firsts = &signs[..seconds.len()];
        for_each_unrolled(&listed.places, |_, place| {
            let cell = &mut table[usize::from(firsts[place as usize]) * types + usize::from(seconds[place as usize])];
            *cell = cell.wrapping_add_signed(change);
        });
        table.len()
    }
}
