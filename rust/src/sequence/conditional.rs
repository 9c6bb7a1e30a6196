//! The entropy of a sign given the signs before it, by any estimator.
//!
//! It is the entropy of the blocks of a context and a sign, less that of the same blocks without their last sign. So a
//! context counts only where a sign follows it.

use super::blocks::{BlockCounter, LONGEST};
use super::ensure_span;
use super::estimators::{Discounts, Estimate, Estimator, KneserNey, Method, Spectrum};
use super::pair_table::PairTable;
use crate::corpus::Corpus;
use crate::engine::{self, Arrangement, Draws, Null, PairCounter, Ranked, Sign, Twins};
use crate::error::Result;
use crate::work::Work;
use crate::{ensure, with_ranked};

#[derive(Clone, Copy)]
pub struct Conditional {
    /// How many signs are given.
    pub context: usize,
    /// How far a single given sign stands before the one to predict.
    pub lag: usize,
    pub method: Method,
}

impl Conditional {
    pub fn observed(self, corpus: &Corpus) -> Result<f64> {
        self.check(corpus)?;
        Ok(with_ranked!(corpus, ranked => Meter::new(ranked, self).measure(ranked.observed())))
    }

    pub fn null(self, corpus: &Corpus, null: Null, draws: &Draws, work: &Work) -> Result<Vec<f64>> {
        self.check(corpus)?;
        if self.context == 1 && self.method == Method::Blocks(Estimator::PlugIn) {
            return Ok(engine::plug_in_null(corpus, null, self.lag, draws, work)?.entropies);
        }
        with_ranked!(corpus, ranked => Ok(Twins::new(ranked, null).measure(
            draws,
            work,
            1,
            || Meter::new(ranked, self),
            |meter, twin, row| row[0] = meter.measure(twin),
        )?.0))
    }

    fn check(self, corpus: &Corpus) -> Result<()> {
        ensure!((1..LONGEST).contains(&self.context), "a context has 1 to {} signs", LONGEST - 1);
        ensure!(self.context == 1 || self.lag == 1, "a lag needs a context of one sign");
        ensure!(self.context == 1 || self.method != Method::KneserNey, "Kneser-Ney needs a context of one sign");
        ensure_span(corpus, self.context * self.lag)
    }
}

pub fn kneser_ney_discounts(corpus: &Corpus, lag: usize) -> Result<Discounts> {
    ensure_span(corpus, lag)?;
    Ok(KneserNey::default().entropy(PairTable::whole(corpus, lag).count(corpus.signs()), corpus.types()).1)
}

/// One thread's means of measuring arrangements.
enum Meter<'a, S> {
    Difference(Box<Difference<'a, S>>),
    Smoothed(Box<(PairTable, KneserNey)>, usize),
}

impl<'a, S: Sign> Meter<'a, S> {
    fn new(ranked: &'a Ranked<'a, S>, Conditional { context, lag, method }: Conditional) -> Self {
        let corpus = ranked.corpus();
        let Method::Blocks(estimator) = method else {
            return Self::Smoothed(Box::new((PairTable::whole(corpus, lag), KneserNey::default())), corpus.types());
        };
        let counter = match context {
            1 => Counter::Pairs(PairCounter::new(ranked, lag), ranked.counts()),
            _ => Counter::Blocks(Box::new(BlockCounter::new(corpus, context..=context + 1, context + 1))),
        };
        let estimates = [context, context + 1].map(|size| Estimate::of_blocks(estimator, corpus.types(), size));
        Self::Difference(Box::new(Difference { counter, spectra: Default::default(), estimator, estimates }))
    }

    fn measure(&mut self, signs: Arrangement<'_, S>) -> f64 {
        match self {
            Self::Difference(difference) => difference.measure(signs),
            Self::Smoothed(parts, types) => parts.1.entropy(parts.0.count(&signs), *types).0,
        }
    }
}

enum Counter<'a, S> {
    Pairs(PairCounter<'a, S>, &'a [u32]),
    Blocks(Box<BlockCounter>),
}

/// Its pairs are for the contexts and for the whole blocks.
struct Difference<'a, S> {
    counter: Counter<'a, S>,
    spectra: [Spectrum; 2],
    estimator: Estimator,
    estimates: [Estimate; 2],
}

impl<S: Sign> Difference<'_, S> {
    fn measure(&mut self, signs: Arrangement<'_, S>) -> f64 {
        match &mut self.counter {
            Counter::Blocks(counter) => counter.count(&signs, &mut self.spectra),
            Counter::Pairs(counter, counts) => {
                let [rows, cells] = &mut self.spectra;
                counter.fold_repeats(signs, &mut *cells, |cells, count, how_many| {
                    cells.add(count.into(), how_many.into());
                    cells
                });
                counts.iter().take_while(|&&count| count > 1).for_each(|&count| rows.add(count.into(), 1));
                counter.fold_shortened_rows(&signs, &mut *rows, |rows, count, started| {
                    if started < count {
                        rows.add(count.into(), -1);
                        rows.add(started.into(), 1);
                    }
                    rows
                });
                self.spectra.iter_mut().for_each(|spectrum| spectrum.finish(counter.pairs() as u64));
            }
        }
        let [contexts, blocks] = &self.spectra;
        self.estimator
            .exact_difference(contexts, blocks)
            .unwrap_or_else(|| self.estimates[1].bits(blocks) - self.estimates[0].bits(contexts))
    }
}
