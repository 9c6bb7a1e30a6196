//! The `corpus` null: all signs, dealt anew.
//!
//! With few types, most places get their sign from a random byte, 64 at a time, at rates a little under the signs'
//! shares; the other places stay holes. A round that draws any sign too often is thrown away. The signs still owed are
//! then shuffled into the holes. Every step treats all places alike, so all arrangements are exactly equally likely.

use bytemuck::{cast_slice, cast_slice_mut};

use super::bytes::{GROUP, MOST_SIGNS, Rates};
use crate::dispatch;
use crate::random::{Lanes, Stream};
use crate::twins::Sign;

/// Rates lie this many standard deviations under the shares: fewer rounds are thrown away, at the price of more holes.
const MARGIN: f64 = 2.0;
/// A sign with fewer of the 256 byte values than this is cheaper to shuffle than to test every byte for.
const NARROWEST: usize = 2;
/// With fewer signs, or fewer byte values in all, a plain shuffle is as quick.
const WORTH_LEN: f64 = 2000.0;
const WORTH_BYTES: usize = 96;

pub struct Deal<S> {
    counts: Vec<u32>,
    len: usize,
    rates: Option<Box<Rates>>,
    /// All signs in order of rank, where there are no rates.
    sorted: Vec<S>,
}

impl<S: Sign> Deal<S> {
    pub fn new<'a>(texts: impl Iterator<Item = &'a [S]>, types: usize) -> Self {
        let mut counts = vec![0u32; types];
        texts.flatten().for_each(|sign| counts[sign.index()] += 1);
        let limits = if size_of::<S>() == 1 { limits(&counts) } else { Vec::new() };
        Self::with_limits(counts, limits)
    }

    pub fn with_limits(counts: Vec<u32>, limits: Vec<u8>) -> Self {
        let mut sorted = Vec::new();
        if limits.is_empty() {
            spell_out(counts.iter().copied(), &mut sorted);
        }
        let rates = (!limits.is_empty()).then(|| Box::new(Rates::new(limits)));
        Self { len: counts.iter().map(|&count| count as usize).sum(), counts, rates, sorted }
    }

    pub fn draw<'s>(&self, stream: &mut Stream, signs: &'s mut Vec<S>, owed: &mut Vec<S>) -> &'s [S] {
        let Some(rates) = &self.rates else {
            signs.clone_from(&self.sorted);
            shuffle_sorted(stream, signs);
            return signs;
        };
        signs.resize(self.len.next_multiple_of(GROUP), S::default());
        let drawn = loop {
            let drawn = dispatch!(simd => rates.draw(simd, stream, cast_slice_mut(signs), self.len));
            if drawn.iter().zip(&self.counts).all(|(drawn, count)| drawn <= count) {
                break drawn;
            }
        };
        spell_out(self.counts.iter().enumerate().map(|(sign, count)| count - drawn.get(sign).unwrap_or(&0)), owed);
        shuffle_sorted(stream, owed);
        owed.extend([S::default(); 64]);
        dispatch!(simd => rates.fill_holes(simd, cast_slice_mut(signs), self.len, cast_slice(owed)));
        &signs[..self.len]
    }
}

fn shuffle_sorted<S: Sign>(stream: &mut Stream, signs: &mut [S]) {
    dispatch!(simd => Lanes::new(simd, stream).shuffle_sorted(signs));
}

/// The byte values to give to the commonest signs, or none if that would not pay.
fn limits(counts: &[u32]) -> Vec<u8> {
    let len: f64 = counts.iter().map(|&count| f64::from(count)).sum();
    let mut widths: Vec<usize> = (counts.iter().map(|&count| f64::from(count)))
        .map(|count| (256.0 * (count - MARGIN * (count * (1.0 - count / len)).sqrt()) / len) as usize)
        .take(MOST_SIGNS)
        .collect();
    // Markers, which are not dealt, leave zeros among the common signs.
    widths.truncate(widths.iter().rposition(|&width| width >= NARROWEST).map_or(0, |last| last + 1));
    if len < WORTH_LEN || widths.iter().sum::<usize>() < WORTH_BYTES {
        return Vec::new();
    }
    let sums = widths.iter().scan(0, |sum, width| {
        *sum += width;
        Some(*sum)
    });
    sums.map(|sum| sum.min(255) as u8).collect()
}

/// Each sign as often as its count.
fn spell_out<S: Sign>(counts: impl Iterator<Item = u32>, signs: &mut Vec<S>) {
    signs.clear();
    for (sign, count) in (0..).zip(counts) {
        signs.resize(signs.len() + count as usize, S::of(sign));
    }
}
