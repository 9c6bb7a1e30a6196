//! The entropies in bits of blocks of 1 to [`LONGEST_BLOCK`] neighbouring signs, where some text is that long.

use super::{Meter, Settings};
use crate::counts::{BlockCounter, LONGEST_BLOCK};
use crate::error::Result;
use crate::estimators::{Estimate, Spectrum};
use crate::twins::{Ranked, Twin};
use crate::with_signs;

pub struct BlockEntropies {
    counter: BlockCounter,
    spectra: [Spectrum; LONGEST_BLOCK],
    estimates: [Estimate; LONGEST_BLOCK],
}

impl Meter for BlockEntropies {
    fn new(settings: &Settings, ranked: &Ranked) -> Result<Self> {
        let (corpus, estimator) = (ranked.corpus(), settings.text("estimator")?.parse()?);
        Ok(Self {
            counter: BlockCounter::new(corpus, 1..=LONGEST_BLOCK, 1),
            spectra: Default::default(),
            estimates: std::array::from_fn(|index| Estimate::of_blocks(estimator, corpus.types(), index + 1)),
        })
    }

    fn measure(&mut self, twin: &mut Twin, row: &mut [f64]) {
        with_signs!(twin.signs(), signs => self.counter.count(signs, &mut self.spectra));
        for ((entropy, spectrum), estimate) in row.iter_mut().zip(&self.spectra).zip(&mut self.estimates) {
            *entropy = if spectrum.total() > 0 { estimate.bits(spectrum) } else { f64::NAN };
        }
    }

    fn width(&self) -> usize {
        LONGEST_BLOCK
    }
}
