//! Counting equal keys with no branch on the data and no table to clear.
//!
//! Every key writes its index into a hashed slot, and the last to write there leads all keys equal to it. The few that
//! find another key in their slot go round again under another hash.

const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// Hashes keys to the slots of a table.
#[derive(Clone, Copy)]
pub struct Slots {
    multiplier: u64,
    shift: u32,
}

impl Slots {
    pub fn at_least(slots: usize) -> Self {
        Self { multiplier: GOLDEN, shift: 64 - slots.max(2).next_power_of_two().ilog2() }
    }

    pub fn count(self) -> usize {
        1 << (64 - self.shift)
    }

    #[inline(always)]
    pub fn of(self, key: u64) -> usize {
        (key.wrapping_mul(self.multiplier) >> self.shift) as usize
    }
}

#[derive(Default)]
pub struct Tally {
    table: Vec<u32>,
    leaders: Vec<u32>,
    counts: Vec<u32>,
    waiting: Vec<u32>,
}

impl Tally {
    /// For each key, the index of its leader; and how many keys each index leads, which is zero for the others.
    pub fn count(&mut self, keys: &[u64]) -> (&[u32], &[u32]) {
        let (len, mut slots) = (keys.len(), Slots::at_least(2 * keys.len()));
        if self.leaders.len() < len || self.table.is_empty() {
            self.table.resize(slots.count(), 0);
            [&mut self.leaders, &mut self.counts, &mut self.waiting].into_iter().for_each(|list| list.resize(len, 0));
        }
        let (table, waiting) = (&mut self.table[..], &mut self.waiting[..len]);
        let (leaders, counts) = (&mut self.leaders[..len], &mut self.counts[..len]);
        counts.fill(0);
        let mut follow = |table: &[u32], slots: Slots, index: usize| {
            let leader = table[slots.of(keys[index])];
            let found = keys[leader as usize] == keys[index];
            leaders[index] = leader;
            counts[leader as usize] += u32::from(found);
            found
        };
        keys.iter().enumerate().for_each(|(index, &key)| table[slots.of(key)] = index as u32);
        let mut left = 0;
        for index in 0..len {
            waiting[left] = index as u32;
            left += usize::from(!follow(table, slots, index));
        }
        while left > 0 {
            slots.multiplier = slots.multiplier.wrapping_mul(GOLDEN);
            waiting[..left].iter().for_each(|&index| table[slots.of(keys[index as usize])] = index);
            for place in 0..std::mem::take(&mut left) {
                let index = waiting[place];
                waiting[left] = index;
                left += usize::from(!follow(table, slots, index as usize));
            }
        }
        (leaders, counts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;

    #[test]
    fn equal_keys_share_one_leader() {
        let (mut tally, mut stream) = (Tally::default(), Stream::new(0, 0));
        for len in [0, 1, 900, 2, 3000] {
            let keys: Vec<u64> = (0..len).map(|_| u64::from(stream.below(1000)).pow(6)).collect();
            let (leaders, counts) = tally.count(&keys);
            assert_eq!(counts.iter().sum::<u32>(), len);
            for (key, &leader) in keys.iter().zip(leaders) {
                assert_eq!(keys[leader as usize], *key);
                assert_eq!(counts[leader as usize] as usize, keys.iter().filter(|&other| other == key).count());
            }
        }
    }
}
