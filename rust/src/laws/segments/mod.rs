//! The loops of `symcore segments`: cutting numbers into runs that never fall, and telling the runs apart.

pub mod lengths;

use rustc_hash::FxHashMap;

use crate::corpus::MAX_SIGNS;
use crate::ensure;
use crate::error::Result;
use crate::random::Stream;
use crate::work::Work;

const MOST_TWINS: usize = 100_000_000;

/// The numbers that stand for a text's words. Small ones, such as ranks, are the fastest to compare.
pub struct Values {
    values: Vec<u32>,
    /// The bits that hold any value plus one.
    bits: u32,
}

/// Scratch space for one text's segments.
#[derive(Default)]
struct Cutter {
    /// Each segment's values packed into a word, which is exact for a short segment.
    keys: Vec<u64>,
    ends: Vec<u32>,
    short: FxHashMap<u64, u32>,
}

impl Cutter {
    /// Calls `visit(length, type)` for each segment, numbering types by first appearance. Returns the numbers of
    /// segments and of types.
    fn cut(&mut self, values: &[u32], bits: u32, mut visit: impl FnMut(usize, u32)) -> [u32; 2] {
        self.keys.resize(values.len(), 0);
        self.ends.resize(values.len(), 0);
        let (keys, ends) = (&mut self.keys[..], &mut self.ends[..]);
        let (mut last, mut key, mut previous) = (0, 0, 0);
        // Where a segment ends cannot be predicted, so this loop does not branch on it.
        for (&value, end) in values.iter().zip(1..) {
            let falls = value < previous;
            last += usize::from(falls);
            key = ((key & u64::from(falls).wrapping_sub(1)) << bits) | (u64::from(value) + 1);
            (keys[last], ends[last], previous) = (key, end, value);
        }
        let segments = values.len().min(last + 1);

        self.short.clear();
        let mut long = FxHashMap::default();
        let (mut start, mut types, longest_packed) = (0, 0, (u64::BITS / bits) as usize);
        for (&key, &end) in keys.iter().zip(&ends[..segments]) {
            let length = end as usize - start;
            let number = if length <= longest_packed {
                *self.short.entry(key).or_insert(types)
            } else {
                *long.entry(&values[start..end as usize]).or_insert(types)
            };
            types += u32::from(number == types);
            visit(length, number);
            start = end as usize;
        }
        [segments as u32, types]
    }
}

impl Values {
    pub fn new(values: Vec<u32>) -> Result<Self> {
        ensure!(values.len() <= MAX_SIGNS, "a text holds at most {MAX_SIGNS} words");
        let largest = values.iter().max().map_or(0, |&value| u64::from(value));
        Ok(Self { bits: (largest + 1).ilog2() + 1, values })
    }

    /// Makes this the twin that [`Self::shuffled`] draws under the same seed and index.
    pub fn shuffle(&mut self, seed: u64, index: u64) {
        Stream::new(seed, index).shuffle(&mut self.values);
    }

    /// Each segment's length, and its type.
    pub fn segments(&self) -> (Vec<u32>, Vec<u32>) {
        let (mut lengths, mut types) = (Vec::new(), Vec::new());
        Cutter::default().cut(&self.values, self.bits, |length, number| {
            lengths.push(length as u32);
            types.push(number);
        });
        (lengths, types)
    }

    /// The numbers of segments and of types of each twin, end to end, and all twins' segments counted by length from 1.
    pub fn shuffled(&self, twins: usize, seed: u64, work: &Work) -> Result<(Vec<u32>, Vec<u64>)> {
        ensure!(twins <= MOST_TWINS, "use at most {MOST_TWINS} permutations");
        let mut counts = vec![0; 2 * twins];
        let states = work.fill(
            &mut counts,
            2,
            || (Cutter::default(), vec![0; self.values.len()], Vec::new()),
            |(cutter, twin, lengths), index, row| {
                twin.copy_from_slice(&self.values);
                Stream::new(seed, index as u64).shuffle(twin);
                row.copy_from_slice(&cutter.cut(twin, self.bits, |length, _| add(lengths, length - 1, 1)));
            },
        )?;
        let mut total = Vec::new();
        for (_, _, lengths) in states {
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
