//! Twins in which no two texts are equal, for a corpus from which copies were dropped.
//!
//! Short texts repeat by chance, so plain twins would have copies where the corpus has none, and that alone would set it
//! apart. A symmetric Markov chain keeps the texts distinct, in the same scheme of a hub as in [`super::runs`]. Where
//! texts could well be equal, it swaps two signs at a time. It shuffles all other places at once, before and after.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Text;
use super::groups::{Groups, shuffle_groups};
use crate::random::{Purpose, Stream, split_mix};
use crate::twins::Sign;

/// A text's signs are swapped one by one if texts of its length are expected to have this many equal pairs.
const LIKELY: f64 = 0.001;
const PROPOSALS_PER_PLACE: usize = 4;

pub struct Distinct<S> {
    hub: Vec<S>,
    /// Each place's text, and its position there.
    homes: Vec<(u32, u32)>,
    texts: usize,
    /// All places, group after group.
    places: Vec<u32>,
    /// The places that are swapped one by one, each with the start and size of its group in `places`.
    crowded: Vec<[u32; 3]>,
    /// The other places, group after group, and each one's number in its group.
    free: Vec<u32>,
    ordinals: Vec<u32>,
}

/// One thread's hashes of the texts.
#[derive(Default)]
pub struct Seen {
    of_texts: Vec<u64>,
    all: FxHashSet<u64>,
}

/// A text's hash is the sum of these over its signs.
fn share<S: Sign>(position: u32, sign: S) -> u64 {
    split_mix(u64::from(sign.get()) << 32, position as usize)
}

impl<S: Sign> Distinct<S> {
    pub(super) fn new<'a>(texts: impl Iterator<Item = Text<'a, S>>, groups: &Groups<S>, seed: u64) -> Self {
        let (mut signs, mut homes, mut lengths, mut peers) = (Vec::new(), Vec::new(), Vec::new(), FxHashMap::default());
        for (number, text) in (0..).zip(texts) {
            signs.extend_from_slice(text.signs);
            homes.extend((0..text.signs.len() as u32).map(|position| (number, position)));
            lengths.push(text.signs.len());
            *peers.entry(text.signs.len()).or_insert(0.0) += 1.0;
        }
        let mut equal_pairs = Vec::from_iter(lengths.iter().map(|length| peers[length] * (peers[length] - 1.0) / 2.0));
        let (places, spans) = groups.places();
        for span in &spans {
            let mut counts = FxHashMap::default();
            places[span.clone()].iter().for_each(|&place| *counts.entry(signs[place as usize]).or_insert(0u64) += 1);
            let agree =
                counts.values().map(|count| count * count).sum::<u64>() as f64 / (span.len() * span.len()) as f64;
            places[span.clone()].iter().for_each(|&place| equal_pairs[homes[place as usize].0 as usize] *= agree);
        }
        let (mut crowded, mut free, mut ordinals) = (Vec::new(), Vec::new(), Vec::new());
        for span in spans {
            let before = free.len();
            for &place in &places[span.clone()] {
                match equal_pairs[homes[place as usize].0 as usize] >= LIKELY {
                    true => crowded.push([place, span.start as u32, span.len() as u32]),
                    false => free.push(place),
                }
            }
            ordinals.extend(1..=(free.len() - before) as u32);
        }
        let chain = Self { hub: Vec::new(), homes, texts: lengths.len(), places, crowded, free, ordinals };
        chain.walk(&mut Stream::new(seed, Purpose::Hub, 0), &mut signs, &mut Vec::new(), &mut Seen::default());
        Self { hub: signs, ..chain }
    }

    pub fn draw<'s>(&self, stream: &mut Stream, signs: &'s mut Vec<S>, spare: &mut Vec<S>, seen: &mut Seen) -> &'s [S] {
        signs.clone_from(&self.hub);
        self.walk(stream, signs, spare, seen);
        signs
    }

    /// The steps read the same backwards, which makes the whole walk symmetric.
    fn walk(&self, stream: &mut Stream, signs: &mut [S], spare: &mut Vec<S>, seen: &mut Seen) {
        self.shuffle_free(stream, signs, spare, seen);
        for _ in 0..PROPOSALS_PER_PLACE * self.crowded.len() {
            let [place, start, size] = self.crowded[stream.below(self.crowded.len() as u32) as usize];
            self.swap(place as usize, self.places[(start + stream.below(size)) as usize] as usize, signs, seen);
        }
        if !self.crowded.is_empty() && !self.free.is_empty() {
            self.shuffle_free(stream, signs, spare, seen);
        }
    }

    /// Leaves the signs as they were if the shuffle makes two texts equal.
    fn shuffle_free(&self, stream: &mut Stream, signs: &mut [S], spare: &mut Vec<S>, seen: &mut Seen) {
        spare.clear();
        spare.extend(self.free.iter().map(|&place| signs[place as usize]));
        shuffle_groups(stream, spare, &self.ordinals);
        for _ in 0..2 {
            self.free
                .iter()
                .zip(&mut *spare)
                .for_each(|(&place, sign)| std::mem::swap(&mut signs[place as usize], sign));
            seen.of_texts.clear();
            seen.of_texts.resize(self.texts, 0);
            for (&(text, position), &sign) in self.homes.iter().zip(&*signs) {
                seen.of_texts[text as usize] = seen.of_texts[text as usize].wrapping_add(share(position, sign));
            }
            seen.all.clear();
            seen.all.extend(&seen.of_texts);
            if seen.all.len() == self.texts {
                return;
            }
        }
    }

    /// Swaps the signs at two places, unless that makes two texts equal.
    fn swap(&self, a: usize, b: usize, signs: &mut [S], Seen { of_texts, all }: &mut Seen) {
        let change = |to: usize, from: usize| {
            share(self.homes[to].1, signs[from]).wrapping_sub(share(self.homes[to].1, signs[to]))
        };
        let texts = [a, b].map(|place| self.homes[place].0 as usize);
        let old = texts.map(|text| of_texts[text]);
        let mut new = [old[0].wrapping_add(change(a, b)), old[1].wrapping_add(change(b, a))];
        if texts[0] == texts[1] {
            new = [new[0].wrapping_add(change(b, a)); 2];
        } else if new[0] == new[1] {
            return;
        }
        if signs[a] == signs[b] || new.iter().any(|hash| all.contains(hash) && !old.contains(hash)) {
            return;
        }
        old.iter().for_each(|hash| _ = all.remove(hash));
        all.extend(new);
        (of_texts[texts[0]], of_texts[texts[1]]) = new.into();
        signs.swap(a, b);
    }
}
