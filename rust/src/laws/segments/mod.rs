//! The loops of `symcore segments`: cutting numbers into runs that never fall, and telling the runs apart.

pub mod lengths;

use std::hint::select_unpredictable;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::corpus::MAX_SIGNS;
use crate::ensure;
use crate::error::Result;
use crate::random::Stream;
use crate::work::Work;

const MOST_TWINS: usize = 100_000_000;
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
struct Sieve {
    keys: Vec<u64>,
    slots: Vec<u64>,
    /// The last answer, which sizes the table. The next one does not depend on it.
    found: usize,
}

impl Sieve {
    /// Uses up `keys`, none of which is 0. In each round the first key to reach a slot takes it, its copies are
    /// dropped, and the other keys wait for the next round's hash.
    fn distinct(&mut self) -> usize {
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

    /// Makes this the twin that [`Self::shuffled`] draws under the same seed and index.
    pub fn shuffle(&mut self, seed: u64, index: u64) {
        Stream::new(seed, index).shuffle(&mut self.values);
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

    /// The numbers of segments and of types of each twin, end to end, and all twins' segments counted by length from 1.
    pub fn shuffled(&self, twins: usize, seed: u64, work: &Work) -> Result<(Vec<u32>, Vec<u64>)> {
        ensure!(twins <= MOST_TWINS, "use at most {MOST_TWINS} permutations");
        let mut counts = vec![0; 2 * twins];
        let states = work.fill(
            &mut counts,
            2,
            || (Cutter::default(), Sieve::default(), vec![0; self.values.len()], Vec::new()),
            |(cutter, sieve, twin, lengths), index, row| {
                twin.copy_from_slice(&self.values);
                Stream::new(seed, index as u64).shuffle(twin);
                let segments = cutter.cut(twin, self.bits);
                row[0] = segments.len() as u32;
                let (mut long, mut packed) = (FxHashSet::default(), std::mem::take(&mut sieve.keys));
                for (length, key) in segments {
                    add(lengths, length - 1, 1);
                    match key {
                        Key::Packed(key) => packed.push(key),
                        Key::Long(values) => _ = long.insert(values),
                    }
                }
                sieve.keys = packed;
                row[1] = (sieve.distinct() + long.len()) as u32;
            },
        )?;
        let mut total = Vec::new();
        for (.., lengths) in states {
            lengths.into_iter().enumerate().for_each(|(class, count)| add(&mut total, class, count));
        }
        Ok((counts, total))
    }
}

#[inline]
fn add(histogram: &mut Vec<u64>, class: usize, count: u64) {
    if class >= histogram.len() {
        histogram.resize(class + 1, 0);
    }
    histogram[class] += count;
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
