//! How alike the neighbours of each two common signs are.
//!
//! A sign's profile has a cell for each left and each right neighbour, a true edge included. It holds
//! (count − expected) / √(expected + 1), where the expected count is that of independent neighbours. Likeness is the
//! cosine of two profiles.

use super::{Meter, Settings};
use crate::corpus::MAX_SIGNS;
use crate::error::Result;
use crate::twins::{Ranked, Sign, Twin};
use crate::with_signs;

const MOST_SIGNS: usize = 1000;
const LANES: usize = 8;

/// The setting `slots` orders the signs. The first `compared` are compared, and the first `neighbours` count as
/// neighbours. A row has a cosine for each two of the compared: (0, 1), (0, 2), … (1, 2), …
pub struct Likeness {
    slots: Vec<usize>,
    compared: usize,
    neighbours: usize,
}

impl Meter for Likeness {
    fn new(settings: &Settings, ranked: &Ranked) -> Result<Self> {
        Ok(Self {
            slots: ranked.by_rank(&settings.wholes("slots", 0..=MAX_SIGNS)?)?,
            compared: settings.whole("compared", 2..=MOST_SIGNS)?,
            neighbours: settings.whole("neighbours", 1..=MOST_SIGNS)?,
        })
    }

    fn measure(&mut self, twin: &mut Twin, row: &mut [f64]) {
        // Rarer signs share the last row, and as neighbours the cell before the edge's. Both count only in the margins.
        let (compared, rare, edge) = (self.compared, self.neighbours, self.neighbours + 1);
        let side = (edge + 1).next_multiple_of(LANES);
        let mut counts = vec![0u32; (compared + 1) * 2 * side];
        let mut add =
            |sign: usize, right: bool, cell| counts[(2 * sign.min(compared) + usize::from(right)) * side + cell] += 1;
        with_signs!(twin.signs(), signs => for (text, span) in twin.corpus().spans().enumerate() {
            let slot = |place: usize| self.slots[signs[place].index()];
            for place in span.start + 1..span.end {
                add(slot(place), false, slot(place - 1).min(rare));
                add(slot(place - 1), true, slot(place).min(rare));
            }
            for ((right, place), gap) in [(false, span.start), (true, span.end - 1)].into_iter().zip(twin.corpus().gaps(text)) {
                if !gap {
                    add(slot(place), right, edge);
                }
            }
        });
        let mut profiles = vec![0.0; compared * 2 * side];
        for right in 0..2 {
            let own = |sign: usize| counts[(2 * sign + right) * side..][..side].iter().map(|&count| f64::from(count));
            let mut margin = vec![0.0; side];
            (0..=compared).for_each(|sign| margin.iter_mut().zip(own(sign)).for_each(|(sum, count)| *sum += count));
            let total = margin.iter().sum::<f64>().max(1.0);
            for sign in 0..compared {
                let (share, cells) =
                    (own(sign).sum::<f64>() / total, &mut profiles[(2 * sign + right) * side..][..side]);
                for ((cell, count), all) in cells.iter_mut().zip(own(sign)).zip(&margin) {
                    *cell = (count - share * all) / (share * all + 1.0).sqrt();
                }
                cells[rare] = 0.0;
            }
        }
        let profiles = Vec::from_iter(profiles.chunks(2 * side).map(|profile| (profile, dot(profile, profile).sqrt())));
        let couples = (0..compared).flat_map(|first| (first + 1..compared).map(move |second| (first, second)));
        for (cosine, (a, b)) in row.iter_mut().zip(couples.map(|(a, b)| (profiles[a], profiles[b]))) {
            *cosine = dot(a.0, b.0) / (a.1 * b.1);
        }
    }

    fn width(&self) -> usize {
        self.compared * (self.compared - 1) / 2
    }
}

fn dot(first: &[f64], second: &[f64]) -> f64 {
    let mut sums = [0.0; LANES];
    for (a, b) in first.as_chunks::<LANES>().0.iter().zip(second.as_chunks::<LANES>().0) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum()
}
