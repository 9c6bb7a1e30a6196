//! The plug-in mutual information of signs at each distance, with both margins taken from the pairs at that distance.

use super::{Meter, Settings};
use crate::counts::CLogC;
use crate::error::Result;
use crate::twins::{Ranked, Sign, Twin};
use crate::{ensure, with_signs};

const MOST_LAGS: usize = 1000;
const MOST_POOLS: usize = 256;

pub struct Information {
    lags: usize,
}

impl Meter for Information {
    fn new(settings: &Settings, _: &Ranked) -> Result<Self> {
        Ok(Self { lags: settings.whole("lags", 1..=MOST_LAGS)? })
    }

    fn measure(&mut self, twin: &mut Twin, row: &mut [f64]) {
        let (corpus, signs) = (twin.corpus(), twin.signs());
        for (lag, information) in (1..).zip(row) {
            let (sums, columns) = (twin.pair_sums(lag), twin.pair_counter().column_sum(corpus, signs, lag));
            let whole = CLogC::default().of(sums.pairs as u32);
            *information = CLogC::entropy(whole + sums.cells, sums.rows + columns, sums.pairs);
        }
    }

    fn width(&self) -> usize {
        self.lags
    }
}

/// The same between pools of signs, which are few enough for their table of pairs to be well filled.
pub struct PooledInformation {
    lags: usize,
    /// The pool of each rank of sign.
    pools: Vec<u8>,
    /// The present twin, with each sign replaced by its pool.
    pooled: Vec<u8>,
    /// A row for each first pool, and a column for each second.
    table: Vec<u32>,
}

impl Meter for PooledInformation {
    fn new(settings: &Settings, ranked: &Ranked) -> Result<Self> {
        let pools = Vec::from_iter(settings.wholes("pools", 0..=MOST_POOLS - 1)?.into_iter().map(|pool| pool as u8));
        ensure!(pools.len() == ranked.corpus().types(), "each type of sign needs a pool");
        let rows = pools.iter().max().map_or(0, |&last| usize::from(last) + 1);
        let table = vec![0; rows * rows];
        Ok(Self { lags: settings.whole("lags", 1..=MOST_LAGS)?, pools, pooled: Vec::new(), table })
    }

    fn measure(&mut self, twin: &mut Twin, row: &mut [f64]) {
        self.pooled.clear();
        with_signs!(twin.signs(), signs => self.pooled.extend(signs.iter().map(|sign| self.pools[sign.index()])));
        let (width, c_log_c) = (self.table.len().isqrt(), CLogC::default());
        for (lag, information) in (1..).zip(row) {
            self.table.fill(0);
            for text in twin.corpus().spans().filter(|span| span.len() > lag).map(|span| &self.pooled[span]) {
                for (&first, &second) in text.iter().zip(&text[lag..]) {
                    self.table[usize::from(first) * width + usize::from(second)] += 1;
                }
            }
            let (mut columns, mut cells, mut margins) = ([0; MOST_POOLS], 0, 0);
            for counts in self.table.chunks(width) {
                columns.iter_mut().zip(counts).for_each(|(column, count)| *column += count);
                cells += counts.iter().map(|&count| c_log_c.of(count)).sum::<u128>();
                margins += c_log_c.of(counts.iter().sum());
            }
            margins += columns[..width].iter().map(|&count| c_log_c.of(count)).sum::<u128>();
            let pairs = columns.iter().sum();
            *information = CLogC::entropy(c_log_c.of(pairs) + cells, margins, pairs as usize);
        }
    }

    fn width(&self) -> usize {
        self.lags
    }
}
