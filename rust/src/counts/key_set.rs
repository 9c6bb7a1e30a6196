//! A fixed set of keys, each with a slot of its own, so that counting them needs no search (a perfect hash).
//!
//! Keys are hashed into small buckets, and each bucket has a multiplier that sends its keys to free slots.

use std::cmp::Reverse;

use super::equal_keys::Slots;
use crate::random::{Purpose, Stream};
use crate::simd::vectorised;

const VACANT: u64 = u64::MAX;
const BLOCK: usize = 512;

pub struct KeySet {
    buckets: Slots,
    multipliers: Vec<u64>,
    keys: Vec<u64>,
}

#[inline(always)]
fn slot(key: u64, multiplier: u64, slots: usize) -> usize {
    // Inverted, because no multiplier could move a key of zero.
    ((((!key).wrapping_mul(multiplier) >> 32) * slots as u64) >> 32) as usize
}

impl KeySet {
    /// The keys must be distinct and fewer than 2^31, with bit 31 clear.
    pub fn new(members: &[u64]) -> Self {
        let (buckets, slots) = (Slots::at_least(members.len() / 2), members.len() * 5 / 4 + 64);
        let mut members = members.to_vec();
        members.sort_unstable_by_key(|&key| buckets.of(key));
        let mut groups: Vec<&[u64]> = members.chunk_by(|&a, &b| buckets.of(a) == buckets.of(b)).collect();
        groups.sort_by_key(|group| Reverse(group.len()));
        let (mut multipliers, mut keys, mut stream) =
            (vec![0; buckets.count()], vec![VACANT; slots], Stream::new(0, Purpose::Replicate, 0));
        for group in groups {
            multipliers[buckets.of(group[0])] = loop {
                let (multiplier, mut placed) = (stream.word(), 0);
                while placed < group.len() && keys[slot(group[placed], multiplier, slots)] == VACANT {
                    keys[slot(group[placed], multiplier, slots)] = group[placed];
                    placed += 1;
                }
                if placed == group.len() {
                    break multiplier;
                }
                group[..placed].iter().for_each(|&key| keys[slot(key, multiplier, slots)] = VACANT);
            };
        }
        Self { buckets, multipliers, keys }
    }

    pub fn slots(&self) -> usize {
        self.keys.len()
    }

    /// The key in each slot. Some slots are vacant, and their keys mean nothing.
    pub fn keys(&self) -> &[u64] {
        &self.keys
    }

    /// A member's slot. Other keys get any.
    #[inline(always)]
    pub fn slot(&self, key: u64) -> usize {
        slot(key, self.multipliers[self.buckets.of(key)], self.slots())
    }

    /// Counts each member among the keys in its slot, and skips the others.
    #[inline(never)]
    pub fn add(&self, keys: &[u64], counts: &mut [u32]) {
        let (counts, mut slots) = (&mut counts[..self.slots()], [0; BLOCK]);
        // Three short loops keep more loads in flight than one long one.
        for keys in keys.chunks(BLOCK) {
            slots.iter_mut().zip(keys).for_each(|(each, &key)| *each = self.multipliers[self.buckets.of(key)]);
            let (places, len) = (slots.iter_mut().zip(keys), self.slots());
            vectorised(
                #[inline(always)]
                move || places.for_each(|(each, &key)| *each = slot(key, *each, len) as u64),
            );
            for (&slot, &key) in slots.iter().zip(keys) {
                counts[slot as usize] += u32::from(self.keys[slot as usize] == key);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::counts::pair_table::key;

    #[test]
    fn members_are_counted_apart_and_others_not_at_all() {
        for (rows, columns) in [(0, 0), (1, 1), (1, 5000), (5000, 1), (300, 300)] {
            let members: Vec<u64> = (0..rows).flat_map(|row| (0..columns).map(move |at| key(row, at))).collect();
            let set = KeySet::new(&members);
            let mut counts = vec![0; set.slots()];
            let keys = Vec::from_iter(members.iter().copied().chain((0..999).map(|at| key(rows, at))));
            set.add(&keys, &mut counts);
            assert!(members.iter().all(|&key| std::mem::take(&mut counts[set.slot(key)]) == 1));
            assert!(counts.iter().all(|&count| count == 0));
        }
    }
}
