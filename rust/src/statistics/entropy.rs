//! The entropy of a sign given the signs before it, by any estimator.
//!
//! It is the entropy of the blocks of a context and a sign, less that of the same blocks without their last sign. So a
//! context counts only where a sign follows it.

use super::{Meter, Settings};
use crate::counts::{BlockCounter, LONGEST_BLOCK, PairTable};
use crate::error::Result;
use crate::estimators::{Estimate, Estimator, KneserNey, Method, Spectrum};
use crate::twins::{Needs, Ranked, Twin};
use crate::{ensure, with_signs};

pub enum ConditionalEntropy {
    /// The plug-in entropy of pairs at this lag.
    PlugIn(usize),
    /// The number counts the twins for which Kneser-Ney had to use its fixed discounts.
    Smoothed(Box<(PairTable, KneserNey)>, u64),
    Difference(Box<Difference>),
}

impl Meter for ConditionalEntropy {
    fn new(settings: &Settings, ranked: &Ranked) -> Result<Self> {
        let (corpus, method) = (ranked.corpus(), settings.text("estimator")?.parse()?);
        let (context, lag) = (settings.whole("context", 1..=LONGEST_BLOCK - 1)?, settings.whole("lag", 1..=1 << 20)?);
        ensure!(context == 1 || lag == 1, "a lag needs a context of one sign");
        ensure!(context == 1 || method != Method::KneserNey, "Kneser-Ney needs a context of one sign");
        corpus.ensure_pairs(context * lag)?;
        Ok(match method {
            Method::Blocks(Estimator::PlugIn) if context == 1 => Self::PlugIn(lag),
            Method::KneserNey => Self::Smoothed(Box::new((PairTable::whole(corpus, lag), KneserNey::default())), 0),
            Method::Blocks(estimator) => Self::Difference(Box::new(Difference {
                lag,
                blocks: (context > 1).then(|| BlockCounter::new(corpus, context..=context + 1, context + 1)),
                spectra: Default::default(),
                estimator,
                estimates: [context, context + 1].map(|size| Estimate::of_blocks(estimator, corpus.types(), size)),
            })),
        })
    }

    fn measure(&mut self, twin: &mut Twin, row: &mut [f64]) {
        row[0] = match self {
            Self::PlugIn(lag) => twin.pair_sums(*lag).entropy(),
            Self::Difference(difference) => difference.measure(twin),
            Self::Smoothed(parts, fallbacks) => {
                let cells = with_signs!(twin.signs(), signs => parts.0.count(signs));
                let (entropy, discounts) = parts.1.entropy(cells, twin.corpus().types());
                *fallbacks += u64::from(discounts.fell_back);
                entropy
            }
        };
    }

    fn needs(&self) -> Needs {
        if matches!(self, Self::PlugIn(1)) { Needs::Neighbours } else { Needs::Signs }
    }

    fn totals(&self) -> Vec<u64> {
        vec![if let Self::Smoothed(_, fallbacks) = self { *fallbacks } else { 0 }]
    }
}

/// The first spectrum and estimate are of the contexts, and the second of the contexts with their next sign.
pub struct Difference {
    lag: usize,
    /// For contexts of several signs.
    blocks: Option<BlockCounter>,
    spectra: [Spectrum; 2],
    estimator: Estimator,
    estimates: [Estimate; 2],
}

impl Difference {
    fn measure(&mut self, twin: &mut Twin) -> f64 {
        let (corpus, signs) = (twin.corpus(), twin.signs());
        match &mut self.blocks {
            Some(counter) => with_signs!(signs, signs => counter.count(signs, &mut self.spectra)),
            None => twin.pair_counter().spectra(corpus, signs, self.lag, &mut self.spectra),
        }
        let [contexts, blocks] = &self.spectra;
        self.estimator
            .exact_difference(contexts, blocks)
            .unwrap_or_else(|| self.estimates[1].bits(blocks) - self.estimates[0].bits(contexts))
    }
}
