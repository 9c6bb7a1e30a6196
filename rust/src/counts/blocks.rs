//! Counting blocks (n-grams) of neighbouring signs inside texts.

use std::ops::RangeInclusive;

use super::equal_keys::{CELLS_PER_KEY, EqualKeys, append, partition};
use super::sieve::Sieve;
use crate::corpus::Corpus;
use crate::estimators::Spectrum;
use crate::simd::vectorised;
use crate::twins::Sign;

pub const LONGEST_BLOCK: usize = 6;

/// One thread's tables for the blocks of several sizes.
///
/// Short blocks are counted in a table of all possible ones. Longer ones are grown a sign at a time, and only from the
/// blocks that occur twice or more, since the others stay single.
pub struct BlockCounter {
    sizes: RangeInclusive<usize>,
    types: u64,
    /// The longest block that counts at each place.
    room: Vec<u8>,
    /// The places that lack room for the longest block, by rising room.
    cramped: Vec<u32>,
    /// How many blocks there are of each size.
    totals: [usize; LONGEST_BLOCK + 1],
    /// The places of the first blocks that are too long for the table.
    starts: Vec<u32>,
    keys: Vec<u64>,
    /// The keys and places of the longer blocks that may repeat.
    live: (Vec<u64>, Vec<u32>),
    dense: Vec<u32>,
    tally: EqualKeys,
    sieve: Sieve,
}

impl BlockCounter {
    /// Counts only at the places from which a text has `least_room` signs.
    pub fn new(corpus: &Corpus, sizes: RangeInclusive<usize>, least_room: usize) -> Self {
        let room: Vec<u8> = (corpus.spans().flat_map(|span| (1..=span.len()).rev()))
            .map(|room| if room < least_room { 0 } else { room.min(LONGEST_BLOCK) as u8 })
            .collect();
        let mut cramped: Vec<u32> =
            (0..room.len() as u32).filter(|&at| usize::from(room[at as usize]) < *sizes.end()).collect();
        cramped.sort_by_key(|&place| room[place as usize]);
        Self {
            sizes,
            cramped,
            types: corpus.types() as u64,
            totals: std::array::from_fn(|size| room.iter().filter(|&&room| usize::from(room) >= size).count()),
            keys: vec![0; room.len()],
            starts: Vec::new(),
            live: (vec![0; room.len()], vec![0; room.len()]),
            room,
            dense: Vec::new(),
            tally: EqualKeys::default(),
            sieve: Sieve::default(),
        }
    }

    /// Fills a spectrum for each size.
    pub fn count<S: Sign>(&mut self, signs: &[S], spectra: &mut [Spectrum]) {
        self.add_repeats(signs, spectra);
        spectra
            .iter_mut()
            .zip(self.sizes.clone())
            .for_each(|(spectrum, size)| spectrum.finish(self.totals[size] as u64));
    }

    fn add_repeats<S: Sign>(&mut self, signs: &[S], spectra: &mut [Spectrum]) {
        let (shortest, longest, types) = (*self.sizes.start(), *self.sizes.end(), self.types);
        let (keys, room, sieve) = (&mut self.keys[..], &self.room[..], &mut self.sieve);
        let mut record = |size: usize, counts: &[u32], sieve: &mut Sieve| {
            if let Some(spectrum) = size.checked_sub(shortest).map(|index| &mut spectra[index]) {
                sieve.outside(counts, 0..=1).iter().for_each(|&index| spectrum.add(counts[index as usize].into(), 1));
            }
        };
        keys.fill(0);
        let mut size = 0;
        loop {
            let next = signs.get(size..).unwrap_or_default();
            vectorised(
                #[inline(always)]
                || keys.iter_mut().zip(next).for_each(|(key, sign)| *key = *key * types + u64::from(sign.get())),
            );
            size += 1;
            if size < shortest && types.checked_pow(size as u32 + 1).is_some() {
                continue;
            }
            let possible = types.pow(size as u32);
            if possible > (CELLS_PER_KEY * keys.len()).min(u32::MAX as usize) as u64 {
                break;
            }
            self.dense.clear();
            self.dense.resize(possible as usize, 0);
            let dense = &mut self.dense[..];
            count_densely(keys, &self.cramped[..keys.len() - self.totals[size]], dense);
            record(size, dense, sieve);
            if size == longest {
                return;
            }
        }
        if self.starts.len() != self.totals[size] {
            self.starts.extend((0..room.len() as u32).filter(|&place| room[place as usize] >= size as u8));
        }
        let (starts, live_keys, live_places) = (&self.starts[..], &mut self.live.0[..], &mut self.live.1[..]);
        let key = |index: usize| keys[starts[index] as usize];
        // Blocks that begin alike are in the same part, so each part grows by itself.
        let parts = partition(starts.len(), key, |from, to| {
            append(live_keys, to, key(from));
            append(live_places, to, starts[from]);
        });
        for part in parts {
            let (mut live, keys, places) = (part.len(), &mut live_keys[part.clone()], &mut live_places[part]);
            for size in size..=longest {
                let (leaders, counts) = self.tally.count(&keys[..live]);
                record(size, counts, sieve);
                if size == longest {
                    break;
                }
                live = 0;
                for &index in &*sieve.outside(counts, 1..=1) {
                    let (place, leader) = (places[index as usize] as usize, leaders[index as usize]);
                    let next = signs[(place + size).min(signs.len() - 1)];
                    (keys[live], places[live]) = (u64::from(leader) << 32 | u64::from(next.get()), place as u32);
                    live += usize::from(room[place] > size as u8);
                }
            }
        }
    }
}

/// Counting every key, and taking the `spared` ones out, keeps the main loop plain.
#[inline(never)]
fn count_densely(keys: &[u64], spared: &[u32], counts: &mut [u32]) {
    let (eights, rest) = keys.as_chunks::<8>();
    eights.iter().for_each(|eight| eight.iter().for_each(|&key| counts[key as usize] += 1));
    rest.iter().for_each(|&key| counts[key as usize] += 1);
    spared.iter().for_each(|&place| counts[keys[place as usize] as usize] -= 1);
}
