//! The loops of `symcore segments`: cutting numbers into runs that never fall, and telling the runs apart.

pub mod lengths;

use std::hint::select_unpredictable;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::corpus::MAX_SIGNS;
use crate::error::Result;
use crate::statistics::{Meter, Settings};
use crate::twins::{Ranked, Sign, Twin};
use crate::{ensure, with_signs};

const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
const FEWEST_SLOTS: usize = 64;

/// The ranks of the numbers that stand for a text's words.
pub struct Values {
    values: Vec<u16>,
    /// The bits that hold any value plus one.
    bits: u32,
}

/// Scratch space for one text's segments.
#[derive(Default)]
struct Cutter {
    /// The values up to each segment's end, packed into a word as far back as they fit.
    windows: Vec<u64>,
    ends: Vec<u32>,
}

/// What tells a segment from the others, exactly.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    /// Never 0.
    Packed(u64),
    Long(&'a [u16]),
}

impl Cutter {
    /// Each segment's length and key.
    #[inline]
    fn cut<'a>(&mut self, values: &'a [u16], bits: u32) -> impl ExactSizeIterator<Item = (usize, Key<'a>)> {
        // A fresh zeroed vector takes memory only where it is written.
        if self.ends.len() != values.len() {
            (self.windows, self.ends) = (vec![0; values.len()], vec![0; values.len()]);
        }
        let (windows, ends) = (&mut self.windows[..values.len()], &mut self.ends[..values.len()]);
        let (mut last, mut window, mut previous) = (0, 0, 0);
        // Where a segment ends cannot be predicted, so this loop does not branch on it.
        for (&value, end) in values.iter().zip(1..) {
            last += usize::from(value < previous);
            window = (window << bits) + (u64::from(value) + 1);
            (windows[last], ends[last], previous) = (window, end, value);
        }
        let mut start = 0;
        windows.iter().zip(&ends[..values.len().min(last + 1)]).map(move |(&window, &end)| {
            let span = std::mem::replace(&mut start, end as usize)..end as usize;
            let length = span.end - span.start;
            match 64_usize.checked_sub(length * bits as usize) {
                Some(unused) => (length, Key::Packed(window << unused >> unused)),
                None => (length, Key::Long(&values[span])),
            }
        })
    }
}

/// Counts different keys with no branch on whether one is new, which a hash set would mispredict.
#[derive(Default)]
struct DistinctKeys {
    keys: Vec<u64>,
    slots: Vec<u64>,
    /// The last answer, which sizes the table. The next one does not depend on it.
    found: usize,
}

impl DistinctKeys {
    /// Uses up `keys`, none of which is 0. In each round the first key to reach a slot takes it, its copies are
    /// dropped, and the other keys wait for the next round's hash.
    fn count(&mut self) -> usize {
        let mut expected = if self.found == 0 { self.keys.len() } else { self.found };
        let mut multiplier = GOLDEN;
        self.found = 0;
        while !self.keys.is_empty() {
            let size = (expected + expected / 2).max(FEWEST_SLOTS).next_power_of_two();
            self.slots.clear();
            self.slots.resize(size, 0);
            let (keys, slots, mut waiting) = (&mut self.keys[..], &mut self.slots[..], 0);
            for place in 0..keys.len() {
                let key = keys[place];
                let slot = &mut slots[(key.wrapping_mul(multiplier) >> (64 - size.ilog2())) as usize];
                *slot = select_unpredictable(*slot == 0, key, *slot);
                keys[waiting] = key;
                waiting += usize::from(*slot != key);
            }
            self.found += slots.iter().filter(|&&slot| slot != 0).count();
            self.keys.truncate(waiting);
            (expected, multiplier) = (waiting, multiplier.wrapping_mul(GOLDEN));
        }
        self.found
    }
}

impl Values {
    pub fn new(values: Vec<u16>) -> Result<Self> {
        ensure!(values.len() <= MAX_SIGNS, "a text holds at most {MAX_SIGNS} words");
        let largest = values.iter().max().map_or(0, |&value| u32::from(value));
        Ok(Self { bits: (largest + 1).ilog2() + 1, values })
    }

    /// Each segment's length, and its type, numbered by first appearance.
    pub fn segments(&self) -> (Vec<u32>, Vec<u32>) {
        let (mut cutter, mut numbers) = (Cutter::default(), FxHashMap::default());
        let numbered = cutter.cut(&self.values, self.bits).map(|(length, key)| {
            let next = numbers.len() as u32;
            (length as u32, *numbers.entry(key).or_insert(next))
        });
        numbered.unzip()
    }
}

/// The numbers of segments and of their types, with all texts end to end. Its totals count segments by length from 1.
pub struct SegmentCounts {
    /// The value of each rank, and those of the twin in hand.
    by_rank: Values,
    values: Vec<u16>,
    cutter: Cutter,
    distinct: DistinctKeys,
    lengths: Vec<u64>,
}

impl Meter for SegmentCounts {
    fn new(settings: &Settings, ranked: &Ranked) -> Result<Self> {
        let values = ranked.by_rank(&settings.wholes("values", 0..=u16::MAX.into())?)?;
        Ok(Self {
            by_rank: Values::new(values.into_iter().map(|value| value as u16).collect())?,
            values: vec![0; ranked.corpus().len()],
            cutter: Cutter::default(),
            distinct: DistinctKeys::default(),
            lengths: Vec::new(),
        })
    }

    fn measure(&mut self, twin: &mut Twin, row: &mut [f64]) {
        let (values, by_rank) = (&mut self.values[..], &self.by_rank.values[..]);
        with_signs!(twin.signs(), signs => values.iter_mut().zip(signs).for_each(|(value, sign)| *value = by_rank[sign.index()]));
        let segments = self.cutter.cut(values, self.by_rank.bits);
        row[0] = segments.len() as f64;
        let (mut long, mut packed) = (FxHashSet::default(), std::mem::take(&mut self.distinct.keys));
        for (length, key) in segments {
            if length > self.lengths.len() {
                self.lengths.resize(length, 0);
            }
            self.lengths[length - 1] += 1;
            match key {
                Key::Packed(key) => packed.push(key),
                Key::Long(values) => _ = long.insert(values),
            }
        }
        self.distinct.keys = packed;
        row[1] = (self.distinct.count() + long.len()) as f64;
    }

    fn width(&self) -> usize {
        2
    }

    fn totals(&self) -> Vec<u64> {
        self.lengths.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_segments_that_differ_only_at_the_start_are_two_types() {
        let values = [vec![1], vec![2; 40], vec![0], vec![2; 40], vec![1], vec![2; 40]].concat();
        assert_eq!(Values::new(values).unwrap().segments(), (vec![41; 3], vec![0, 1, 0]));
    }

    #[test]
    fn no_values_make_no_segments() {
        assert_eq!(Values::new(vec![]).unwrap().segments(), (vec![], vec![]));
    }
}
