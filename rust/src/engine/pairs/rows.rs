//! Many types: a small table for pairs of two common signs, and rows for the rest.
//!
//! Any other pair is filed under its rarer sign, in one row if that comes first and in another if it comes second. So a
//! row is never longer than a rare sign's count, and pairs with a once-only sign are never filed. Rows lie side by side
//! in shelves of 32, where short ones are searched for repeats all at once by comparing slot with slot.

use fearless_simd::prelude::*;

use super::for_each_unrolled;
use crate::engine::Sign;
use crate::simd::{has_byte_shuffle, load_padded};

const LANES: usize = 32;
const BLOCK: usize = 1024;
/// Comparing slots costs the square of a shelf's height; taller shelves are tallied row by row.
const TALLEST_COMPARED: usize = 64;

pub struct Rows<S> {
    lag: usize,
    /// The ranks below this are in the table.
    common: usize,
    /// The ranks below this occur more than once.
    repeated: usize,
    /// A bit for each place that starts a pair.
    starts_pair: Vec<u32>,
    table: Vec<S>,
    heights: Vec<u32>,
    /// Each row's first slot. Its next ones follow at steps of `LANES`.
    first_slots: Vec<u32>,
    next_slots: Vec<u32>,
    /// The commoner sign of each filed pair.
    slots: Vec<[S; LANES]>,
    /// Zero between rows.
    tally: Vec<u32>,
    /// Counts above 1, from the table and the tall shelves. The first `found` are valid.
    repeats: Vec<S>,
    found: usize,
    /// How many pair types on the short shelves occur more than `index` times.
    more_than: [u32; TALLEST_COMPARED + 1],
    earlier: Vec<S>,
}

/// What an empty slot holds: no sign, and unlike every other slot of its row.
#[inline(always)]
fn vacant<S: Sign>(level: usize) -> [S; LANES] {
    [S::of(S::LARGEST - level as u32); LANES]
}

/// Appends the chosen values to the first `len` of `list`, and returns the new length.
#[inline(always)]
fn keep<V: Simd, T: SimdBase<V>>(values: T, chosen: T::Mask, list: &mut [T::Element], len: usize) -> usize {
    let (room, bits) = (&mut list[len..][..T::LEN], chosen.to_bitmask());
    if has_byte_shuffle(values.token()) {
        values.compress(chosen).store_slice(room);
        return len + bits.count_ones() as usize;
    }
    let mut kept = 0;
    for (lane, &value) in values.as_slice().iter().enumerate() {
        room[kept % T::LEN] = value;
        kept += (bits >> lane) as usize & 1;
    }
    len + kept
}

impl<S: Sign> Rows<S> {
    pub fn new(counts: &[u32], ends: &[u32], lag: usize) -> Self {
        let len: usize = counts.iter().map(|&count| count as usize).sum();
        assert!(
            2 * counts.len() + TALLEST_COMPARED <= S::LARGEST as usize
                && counts.iter().all(|&count| count <= S::LARGEST)
        );
        let repeated = counts.partition_point(|&count| count > 1);
        let common = (2 * len).isqrt().min(if size_of::<S>() == 2 { 256 } else { 512 }).min(repeated);

        let mut starts_pair = vec![0u32; len.div_ceil(LANES)];
        starts_pair
            .iter_mut()
            .enumerate()
            .for_each(|(word, bits)| *bits = u32::MAX >> (LANES - LANES.min(len - LANES * word)));
        ends.iter().for_each(|&end| starts_pair[end as usize / LANES] &= !(1 << (end as usize % LANES)));

        let heights: Vec<u32> = counts[common..repeated].iter().step_by(LANES / 2).copied().collect();
        let (mut first_slots, mut levels) = (Vec::new(), 0);
        for &height in &heights {
            let first =
                u32::try_from((levels + height as usize) * LANES).expect("slots fit 32 bits") - height * LANES as u32;
            first_slots.extend(first..first + LANES as u32);
            levels += height as usize;
        }
        let tall: usize =
            heights.iter().map(|&height| height as usize).filter(|&height| height > TALLEST_COMPARED).sum();
        Self {
            lag,
            common,
            repeated,
            starts_pair,
            table: vec![S::default(); (common * common).next_multiple_of(LANES)],
            heights,
            next_slots: first_slots.clone(),
            first_slots,
            slots: vec![vacant(0); levels],
            tally: vec![0; repeated],
            repeats: vec![S::default(); (common * common + tall * LANES).min(len / 2) + LANES],
            found: 0,
            more_than: [0; TALLEST_COMPARED + 1],
            earlier: vec![S::default(); (TALLEST_COMPARED + 1) * LANES],
        }
    }

    /// # Safety
    /// Each sign must occur as often as the counts that `self` was made with.
    #[inline(always)]
    pub unsafe fn count<V: Simd>(&mut self, simd: V, signs: &[S]) {
        self.next_slots.copy_from_slice(&self.first_slots);
        let mut slots = self.slots.as_mut_slice();
        for &height in &self.heights {
            let shelf = slots.split_off_mut(..height as usize).expect("the heights add up");
            if shelf.len() <= TALLEST_COMPARED {
                shelf.iter_mut().enumerate().for_each(|(level, slots)| *slots = vacant(level));
            }
        }
        // SAFETY: the caller's promise.
        unsafe { self.file_pairs(simd, signs) };

        let (mut found, repeats) = (0, self.repeats.as_mut_slice());
        for cells in self.table.chunks_exact_mut(S::Native::<V>::LEN) {
            let counts = S::Native::<V>::from_slice(simd, cells);
            cells.fill(S::default());
            found = keep(counts, counts.simd_gt(S::of(1)), repeats, found);
        }
        self.found = found;
        self.more_than.fill(0);
        let mut first = 0;
        for shelf in 0..self.heights.len() {
            let height = self.heights[shelf] as usize;
            if height <= TALLEST_COMPARED {
                self.compare_slots(simd, first, height);
            } else {
                (shelf * LANES..(shelf + 1) * LANES).for_each(|row| self.tally_row(row));
            }
            first += height;
        }
    }

    /// # Safety
    /// As for [`Self::count`].
    #[inline(always)]
    unsafe fn file_pairs<V: Simd>(&mut self, simd: V, signs: &[S]) {
        let (common, repeated, lag) = (S::of(self.common as u32), S::of(self.repeated as u32), self.lag);
        let (table, next_slots, slots) = (&mut self.table[..], &mut self.next_slots[..], self.slots.as_flattened_mut());
        let [mut keys, mut rows, mut partners] = [[S::default(); BLOCK + LANES]; 3];
        for (block, starts_pair) in self.starts_pair.chunks(BLOCK / LANES).enumerate() {
            let (mut tabled, mut filed) = (0, 0);
            for (word, &bits) in (block * BLOCK..).step_by(LANES).zip(starts_pair) {
                for part in (0..LANES).step_by(S::Native::<V>::LEN) {
                    let from = |place: usize| signs.get(place..).unwrap_or_default();
                    let first: S::Native<V> = load_padded(simd, from(word + part), S::default());
                    let second: S::Native<V> = load_padded(simd, from(word + part + lag), S::default());
                    let valid = SimdMask::from_bitmask(simd, (bits >> part).into());
                    let rarer = first.max(second);
                    let in_table = rarer.simd_lt(common);
                    let in_rows = rarer.simd_lt(repeated) & !in_table & valid;
                    let row = (rarer - common) << 1;
                    tabled = keep(first * common + second, in_table & valid, &mut keys, tabled);
                    keep(first.simd_lt(second).select(row + S::of(1), row), in_rows, &mut rows, filed);
                    filed = keep(first.min(second), in_rows, &mut partners, filed);
                }
            }
            for_each_unrolled(&keys[..tabled], |_, key| {
                // SAFETY: both signs are below `common`.
                let cell = unsafe { table.get_unchecked_mut(key.index()) };
                *cell = S::of(cell.get() + 1);
            });
            for_each_unrolled(&rows[..filed], |index, row| {
                // SAFETY: each sign from `common` to `repeated` has two rows. A row gets at most one pair for each
                // occurrence of its sign, and its shelf is as high as that count. `index` is below `filed`.
                unsafe {
                    let next = next_slots.get_unchecked_mut(row.index());
                    let slot = *next;
                    *next = slot + LANES as u32;
                    *slots.get_unchecked_mut(slot as usize) = *partners.get_unchecked(index);
                }
            });
        }
    }

    /// Finds for each slot of a shelf how many earlier ones of its row hold the same sign.
    #[inline(always)]
    fn compare_slots<V: Simd>(&mut self, simd: V, first: usize, height: usize) {
        let shelf = &self.slots[first..first + height];
        let (mut seconds, mut later) = (0, 0);
        let width = S::Native::<V>::LEN;
        for part in (0..LANES).step_by(width) {
            for (level, slots) in shelf.iter().enumerate().skip(1) {
                let partners = S::Native::<V>::from_slice(simd, &slots[part..][..width]);
                let mut same = S::Native::<V>::splat(simd, S::default());
                for lower in &shelf[..level] {
                    let equal = partners.simd_eq(S::Native::<V>::from_slice(simd, &lower[part..][..width]));
                    same = equal.select(same + S::of(1), same);
                }
                seconds += same.simd_eq(S::of(1)).to_bitmask().count_ones();
                later = keep(same, same.simd_gt(S::of(1)), &mut self.earlier, later);
            }
        }
        self.more_than[1] += seconds;
        self.earlier[..later].iter().for_each(|same| self.more_than[same.index()] += 1);
    }

    fn tally_row(&mut self, row: usize) {
        let slots = self.slots.as_flattened();
        let partners =
            (self.first_slots[row]..self.next_slots[row]).step_by(LANES).map(|slot| slots[slot as usize].index());
        let (tally, repeats, mut found) = (&mut self.tally[..], &mut self.repeats[..], self.found);
        partners.clone().for_each(|partner| tally[partner] += 1);
        for partner in partners {
            let count = std::mem::take(&mut tally[partner]);
            repeats[found] = S::of(count);
            found += usize::from(count > 1);
        }
        self.found = found;
    }

    #[inline(always)]
    pub fn fold_repeats<T>(&self, sum: T, add: impl Fn(T, u32, u32) -> T) -> T {
        let sum = self.repeats[..self.found].iter().fold(sum, |sum, count| add(sum, count.get(), 1));
        let steps = self.more_than[1..].windows(2).take_while(|step| step[0] > 0);
        (2..).zip(steps).fold(sum, |sum, (count, step)| add(sum, count, step[0] - step[1]))
    }
}
