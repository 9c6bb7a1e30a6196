//! How much of the inventory a corpus has not shown: Good-Turing coverage, Chao1, and the types expected at twice the
//! size (Shen, Chao and Lin's extrapolation). They depend on the counts alone, so all twins have the same values.

use super::{Meter, Settings};
use crate::error::Result;
use crate::twins::{Needs, Ranked, Twin};

pub struct Unseen([f64; 3]);

impl Meter for Unseen {
    fn new(_: &Settings, ranked: &Ranked) -> Result<Self> {
        let corpus = ranked.corpus();
        let counts = &corpus.counts()[..corpus.types() - 2 * usize::from(corpus.is_marked())];
        let [once, twice] = [1, 2].map(|times| counts.iter().filter(|&&count| count == times).count() as f64);
        let (seen, signs) = (counts.len() as f64, counts.iter().map(|&count| f64::from(count)).sum::<f64>());
        let unseen =
            (signs - 1.0) / signs * if twice > 0.0 { once * once / (2.0 * twice) } else { once * (once - 1.0) / 2.0 };
        let found = if unseen > 0.0 { -libm::expm1(signs * libm::log1p(-once / (signs * unseen + once))) } else { 0.0 };
        Ok(Self([1.0 - once / signs, seen + unseen, seen + unseen * found]))
    }

    fn measure(&mut self, _: &mut Twin, row: &mut [f64]) {
        row.copy_from_slice(&self.0);
    }

    fn width(&self) -> usize {
        self.0.len()
    }

    fn needs(&self) -> Needs {
        Needs::Neighbours
    }
}
