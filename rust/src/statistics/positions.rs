//! How often each sign is initial, medial and final. A sign that stands alone, or next to a gap, is none of these.

use super::Settings;
use super::family_wise::{Family, FamilyWise};
use crate::error::Result;
use crate::twins::{Ranked, Sign, Twin};
use crate::with_signs;

const INITIAL: u32 = 0;
const MEDIAL: u32 = 1;
const FINAL: u32 = 2;
const NEITHER: u32 = 3;

pub type PositionCounts = FamilyWise<Positions>;

/// Its members are the three positions of each sign in turn, by the corpus's sign numbers.
pub struct Positions {
    /// The first and last place of each text, with the position that it is.
    ends: Vec<(u32, u32)>,
    counts: Vec<u32>,
}

impl Family for Positions {
    fn new(_: &Settings, ranked: &Ranked) -> Result<(Self, Vec<u32>, usize)> {
        let (corpus, mut ends) = (ranked.corpus(), Vec::new());
        for (text, span) in corpus.spans().enumerate() {
            let [opens, closes] = corpus.gaps(text).map(|gap| !gap);
            let (first, last) = (if opens { INITIAL } else { NEITHER }, if closes { FINAL } else { NEITHER });
            match span.len() {
                1 => ends.push((span.start as u32, if opens && closes { NEITHER } else { first.min(last) })),
                _ => ends.extend([(span.start as u32, first), (span.end as u32 - 1, last)]),
            }
        }
        let mut places = vec![[0; 3]; corpus.types()];
        for (rank, &sign) in (0..).zip(ranked.originals()) {
            places[sign as usize] = [INITIAL, MEDIAL, FINAL].map(|position| 4 * rank + position);
        }
        Ok((Self { ends, counts: ranked.counts().to_vec() }, places.into_flattened(), 4 * corpus.types()))
    }

    fn count(&mut self, twin: &mut Twin, counts: &mut [u32]) {
        let counts = counts.as_chunks_mut::<4>().0;
        counts.fill([0; 4]);
        with_signs!(twin.signs(), signs => for &(place, position) in &self.ends {
            counts[signs[place as usize].index()][position as usize] += 1;
        });
        for (own, total) in counts.iter_mut().zip(&self.counts) {
            own[MEDIAL as usize] = total - own.iter().sum::<u32>();
        }
    }
}
