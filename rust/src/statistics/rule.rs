//! The two figures of Lee, Jonathan and Ziman's rule for telling writing from other sign systems, as published.

use super::{Meter, Settings};
use crate::counts::PairSums;
use crate::error::Result;
use crate::twins::{Needs, Ranked, Twin};

pub fn c_r(sums: &PairSums, types: usize) -> f64 {
    // One division, so that a corpus exactly on the rule's threshold is not rounded to either side of it.
    let (types, pairs) = (types as u64, sums.pairs as u64);
    (sums.pair_types as u64 * pairs + 7 * sums.once as u64 * types) as f64 / (types * pairs) as f64
}

pub fn u_r(sums: &PairSums, types: usize) -> f64 {
    if sums.pair_types > types { sums.entropy() / libm::log2(sums.pair_types as f64 / types as f64) } else { f64::NAN }
}

pub type CR = Figure<true>;
pub type UR = Figure<false>;

pub struct Figure<const IS_C_R: bool>;

impl<const IS_C_R: bool> Meter for Figure<IS_C_R> {
    fn new(_: &Settings, _: &Ranked) -> Result<Self> {
        Ok(Self)
    }

    fn measure(&mut self, twin: &mut Twin, row: &mut [f64]) {
        row[0] = if IS_C_R { c_r } else { u_r }(&twin.pair_sums(1), twin.corpus().types());
    }

    fn needs(&self) -> Needs {
        Needs::Neighbours
    }
}
