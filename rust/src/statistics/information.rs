//! The plug-in mutual information of signs at each distance, with both margins taken from the pairs at that distance.

use super::{Meter, Settings};
use crate::counts::CLogC;
use crate::error::Result;
use crate::twins::{Ranked, Twin};

const MOST_LAGS: usize = 1000;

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
