//! Many types: a small table for pairs of two common signs, and rows for the rest.
//!
//! Any other pair is filed under its rarer sign, in one row if that comes first and in another if it comes second. So a
//! row is never longer than a rare sign's count, and pairs with a once-only sign are never filed. Rows lie side by side
//! in shelves of 64, where short ones are searched for repeats all at once by comparing slot with slot.

use aligned_vec::{AVec, avec};
use fearless_simd::prelude::*;

use super::for_each_unrolled;
use super::found::{self, Found};
use crate::dispatch;
use crate::simd::{bits_where, is_wide, keep, keep_both, window};
use crate::twins::Sign;

const LANES: usize = 64;
const BLOCK: usize = 1024;
/// Comparing slots costs the square of a shelf's height. Past this many levels for each lane of a vector, a shelf is
/// tallied row by row instead.
const LEVELS_PER_LANE: usize = 5;
const TALLEST_COMPARED: usize = found::LARGEST;

pub struct Rows<S> {
    /// The ranks below this are in the table.
    common: usize,
    /// The ranks below this occur more than once.
    repeated: usize,
    table: AVec<S>,
    heights: Vec<u32>,
    /// Each row's first slot. Its next ones follow at steps of `LANES`.
    first_slots: Vec<u32>,
    next_slots: Vec<u32>,
    /// The commoner sign of each filed pair.
    slots: AVec<[S; LANES]>,
    /// Zero between rows.
    tally: Vec<u32>,
    found: Found<S>,
    earlier: Vec<S>,
}

/// What an empty slot holds: no sign, and unlike every other slot of its row.
#[inline(always)]
fn vacant<S: Sign>(level: usize) -> [S; LANES] {
    [S::of(S::LARGEST - level as u32); LANES]
}

impl<S: Sign> Rows<S> {
    pub fn new(counts: &[u32]) -> Self {
        let len: usize = counts.iter().map(|&count| count as usize).sum();
        assert!(
            2 * counts.len() + TALLEST_COMPARED <= S::LARGEST as usize
                && counts.iter().all(|&count| count <= S::LARGEST)
        );
        let repeated = counts.partition_point(|&count| count > 1);
        // Not a power of two, or the commonest cells of all rows would compete for a few cache sets.
        let common = (2 * len).isqrt().min(if size_of::<S>() == 2 { 251 } else { 499 }).min(repeated);

        let heights: Vec<u32> = counts[common..repeated].iter().step_by(LANES / 2).copied().collect();
        let (mut first_slots, mut levels) = (Vec::new(), 0);
        for &height in &heights {
            let first =
                u32::try_from((levels + height as usize) * LANES).expect("slots fit 32 bits") - height * LANES as u32;
            first_slots.extend(first..first + LANES as u32);
            levels += height as usize;
        }
        Self {
            common,
            repeated,
            table: avec![S::default(); (common * common).next_multiple_of(LANES) + LANES],
            heights,
            next_slots: first_slots.clone(),
            first_slots,
            slots: avec![vacant(0); levels],
            tally: vec![0; repeated],
            found: Found::new(len / 2),
            earlier: vec![S::default(); (TALLEST_COMPARED + 1) * LANES],
        }
    }

    /// `starts` has a bit for each place that starts a pair.
    pub fn counted(&mut self, signs: &[S], lag: usize, starts: &[u64]) -> &Found<S> {
        dispatch!(simd => self.count(simd, signs, lag, starts));
        &self.found
    }

    #[inline(always)]
    fn count<V: Simd>(&mut self, simd: V, signs: &[S], lag: usize, starts: &[u64]) {
        let tallest = TALLEST_COMPARED.min(LEVELS_PER_LANE * S::Native::<V>::LEN);
        self.next_slots.copy_from_slice(&self.first_slots);
        let mut slots = self.slots.as_mut_slice();
        for &height in &self.heights {
            let shelf = slots.split_off_mut(..height as usize).expect("the heights add up");
            if shelf.len() <= tallest {
                shelf.iter_mut().enumerate().for_each(|(level, slots)| *slots = vacant(level));
            }
        }
        self.file_pairs(simd, signs, lag, starts);

        self.table.last_chunk_mut::<LANES>().expect("spare cells").fill(S::default());
        self.found.take_table(simd, &mut self.table);
        let mut first = 0;
        for shelf in 0..self.heights.len() {
            let height = self.heights[shelf] as usize;
            if height <= tallest {
                self.compare_slots(simd, first, height);
            } else {
                (shelf * LANES..(shelf + 1) * LANES).for_each(|row| self.tally_row(row));
            }
            first += height;
        }
    }

    #[inline(always)]
    fn file_pairs<V: Simd>(&mut self, simd: V, signs: &[S], lag: usize, starts: &[u64]) {
        let (common, repeated) = (S::of(self.common as u32), S::of(self.repeated as u32));
        let (table, next_slots, slots) = (&mut self.table[..], &mut self.next_slots[..], self.slots.as_flattened_mut());
        // Narrow vectors are slow to pick out the pairs of the table, so there the others go to spare cells at its end.
        let spare_cells: [S; LANES] = std::array::from_fn(|lane| S::of((table.len() - LANES + lane) as u32));
        let [mut keys, mut rows, mut partners] = [[S::default(); BLOCK + LANES]; 3];
        for (block, starts_pair) in starts.chunks(BLOCK / LANES).enumerate() {
            let (mut tabled, mut filed) = (0, 0);
            for (place, &valid) in (block * BLOCK..).step_by(LANES).zip(starts_pair) {
                let firsts: [S; LANES] = window(signs, place, S::default());
                let seconds: [S; LANES] = window(signs, place + lag, S::default());
                let [mut key, mut row, mut partner] = [[S::default(); LANES]; 3];
                let (mut in_table, mut in_repeated) = (0, 0);
                for lane in (0..LANES).step_by(S::Native::<V>::LEN) {
                    let part = || lane..lane + S::Native::<V>::LEN;
                    let first = S::Native::<V>::from_slice(simd, &firsts[part()]);
                    let second = S::Native::<V>::from_slice(simd, &seconds[part()]);
                    let rarer = first.max(second);
                    let even_row = (rarer - common) << 1;
                    in_table |= rarer.simd_lt(common).to_bitmask() << lane;
                    in_repeated |= rarer.simd_lt(repeated).to_bitmask() << lane;
                    let mut cell = first * common + second;
                    if !is_wide(simd) {
                        let tabled = rarer.simd_lt(common) & SimdMask::from_bitmask(simd, valid >> lane);
                        cell = tabled.select(cell, S::Native::<V>::from_slice(simd, &spare_cells[part()]));
                    }
                    cell.store_slice(&mut key[part()]);
                    first.simd_lt(second).select(even_row + S::of(1), even_row).store_slice(&mut row[part()]);
                    first.min(second).store_slice(&mut partner[part()]);
                }
                let in_rows = valid & in_repeated & !in_table;
                if is_wide(simd) {
                    tabled = keep(simd, &key, valid & in_table, &mut keys, tabled);
                } else {
                    keys[tabled..][..LANES].copy_from_slice(&key);
                    tabled += LANES;
                }
                filed = keep_both(simd, [&row, &partner], in_rows, [&mut rows, &mut partners], filed);
            }
            for_each_unrolled(&keys[..tabled], |_, key| {
                // SAFETY: the masks above let through only keys of two signs below `common`, or those of spare cells.
                let cell = unsafe { table.get_unchecked_mut(key.index()) };
                *cell = S::of(cell.get() + 1);
            });
            for_each_unrolled(&rows[..filed], |index, row| {
                // SAFETY: the masks above let through only signs from `common` to `repeated`, and each has two rows.
                // `index` is below `filed`.
                let (next, partner) =
                    unsafe { (next_slots.get_unchecked_mut(row.index()), *partners.get_unchecked(index)) };
                let slot = *next;
                *next = slot.wrapping_add(LANES as u32);
                // This index is checked, since it fits only if no sign occurs more often than its count says.
                slots[slot as usize] = partner;
            });
        }
    }

    /// Finds for each slot of a shelf how many earlier ones of its row hold the same sign.
    #[inline(always)]
    fn compare_slots<V: Simd>(&mut self, simd: V, first: usize, height: usize) {
        let shelf = &self.slots[first..first + height];
        let (zero, one) = (S::Native::<V>::splat(simd, S::default()), S::Native::<V>::splat(simd, S::of(1)));
        let (mut seconds, mut later) = (0, 0);
        for (level, partners) in shelf.iter().enumerate().skip(1) {
            let mut same = [S::default(); LANES];
            for lower in &shelf[..level] {
                for lane in (0..LANES).step_by(S::Native::<V>::LEN) {
                    let part = || lane..lane + S::Native::<V>::LEN;
                    let so_far = S::Native::<V>::from_slice(simd, &same[part()]);
                    let partners = S::Native::<V>::from_slice(simd, &partners[part()]);
                    let equal = partners.simd_eq(S::Native::<V>::from_slice(simd, &lower[part()]));
                    (so_far + equal.select(one, zero)).store_slice(&mut same[part()]);
                }
            }
            seconds += bits_where(
                simd,
                &same,
                #[inline(always)]
                |same| same.simd_eq(S::of(1)),
            )
            .count_ones();
            let third_or_later = bits_where(
                simd,
                &same,
                #[inline(always)]
                |same| same.simd_gt(S::of(1)),
            );
            later = keep(simd, &same, third_or_later, &mut self.earlier, later);
        }
        self.found.more_than[1] += seconds;
        self.earlier[..later].iter().for_each(|same| self.found.more_than[same.index()] += 1);
    }

    fn tally_row(&mut self, row: usize) {
        let slots = self.slots.as_flattened();
        let partners =
            (self.first_slots[row]..self.next_slots[row]).step_by(LANES).map(|slot| slots[slot as usize].index());
        let tally = self.tally.as_mut_slice();
        partners.clone().for_each(|partner| tally[partner] += 1);
        self.found.extend(partners.map(|partner| std::mem::take(&mut tally[partner])));
    }
}
