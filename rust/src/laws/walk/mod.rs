//! The fluctuations of the walk that a text drives: F(l) and detrended fluctuation analysis (DFA).
//!
//! A walk is never held whole. It is made a tile at a time, and every lag is measured while the tile is in cache.

mod detrend;
mod steps;
mod sweep;

use self::steps::{Bits, Numbers, Steps};
use crate::error::Result;
use crate::statistics::{Meter, Settings};
use crate::twins::{Ranked, Sign, Signs, Twin};
use crate::{ensure, with_signs};

const MAX_DEGREE: usize = 4;
const MAX_LAGS: usize = 200;

/// F at every lag, then DFA at every lag, of all texts end to end.
///
/// Each sign's `values` are the size of its step if `bits` is 0, and otherwise its code of that many bits.
/// A fluctuation that cannot be told from rounding is 0, as is DFA in windows that the polynomial fills.
pub struct Fluctuations {
    /// In steps, ascending.
    lags: Vec<usize>,
    /// Of the polynomial that DFA takes out of each window.
    degree: usize,
    walker: Box<dyn Walk>,
}

impl Meter for Fluctuations {
    fn new(settings: &Settings, ranked: &Ranked) -> Result<Self> {
        let bits = settings.whole("bits", 0..=32)?;
        let lags = settings.wholes("lags", 1..=ranked.corpus().len() * bits.max(1))?;
        let ascending = (1..=MAX_LAGS).contains(&lags.len()) && lags.is_sorted_by(|a, b| a < b);
        ensure!(ascending, "a walk needs 1 to {MAX_LAGS} ascending lags");
        let codes = || settings.wholes("values", 0..=(1 << bits) - 1).map(Vec::into_iter);
        let walker = match bits {
            0 => Walker::boxed(ranked, settings.numbers("values")?, Numbers::new),
            1..=8 => {
                Walker::boxed(ranked, &Vec::from_iter(codes()?.map(|code| code as u8)), |all| Ok(Bits::new(all, bits)))
            }
            _ => {
                Walker::boxed(ranked, &Vec::from_iter(codes()?.map(|code| code as u32)), |all| Ok(Bits::new(all, bits)))
            }
        }?;
        Ok(Self { lags, degree: settings.whole("degree", 1..=MAX_DEGREE)?, walker })
    }

    fn measure(&mut self, twin: &mut Twin, row: &mut [f64]) {
        self.walker.measure(twin.signs(), &self.lags, self.degree, row);
    }

    fn width(&self) -> usize {
        2 * self.lags.len()
    }
}

trait Walk: Send {
    fn measure(&mut self, signs: Signs, lags: &[usize], degree: usize, row: &mut [f64]);
}

struct Walker<S: Steps> {
    steps: S,
    /// The item of each rank, and those of the twin in hand.
    by_rank: Vec<S::Item>,
    items: Vec<S::Item>,
    heights: Vec<f64>,
}

impl<S: Steps + 'static> Walker<S> {
    fn boxed(ranked: &Ranked, values: &[S::Item], steps: impl Fn(&[S::Item]) -> Result<S>) -> Result<Box<dyn Walk>> {
        let by_rank = ranked.by_rank(values)?;
        let items: Vec<_> = ranked.corpus().signs().iter().map(|&sign| values[sign as usize]).collect();
        Ok(Box::new(Self { steps: steps(&items)?, by_rank, items, heights: Vec::new() }))
    }
}

impl<S: Steps> Walk for Walker<S> {
    fn measure(&mut self, signs: Signs, lags: &[usize], degree: usize, row: &mut [f64]) {
        let (items, by_rank) = (&mut self.items[..], &self.by_rank[..]);
        with_signs!(signs, signs => items.iter_mut().zip(signs).for_each(|(item, sign)| *item = by_rank[sign.index()]));
        let measure = [sweep::measure::<S, 2>, sweep::measure::<S, 3>, sweep::measure::<S, 4>, sweep::measure::<S, 5>];
        measure[degree - 1](&self.steps, items, lags, &mut self.heights, row);
    }
}
