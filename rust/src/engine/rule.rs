//! Lee, Jonathan and Ziman's rule for telling writing from other sign systems, as published.

use super::PairFigures;

/// The least C_r of writing.
pub const GATE: f64 = 4.89;
/// The U_r that segmental writing stays under.
pub const SEGMENTAL: f64 = 1.09;
/// The U_r that syllabic writing stays under.
pub const SYLLABIC: f64 = 1.37;

impl PairFigures {
    pub fn c_r(&self, types: usize) -> f64 {
        // One division, so that a corpus exactly on the gate is not rounded to either side of it.
        let (types, pairs) = (types as u128, self.pairs as u128);
        (self.pair_types as u128 * pairs + 7 * self.once as u128 * types) as f64 / (types * pairs) as f64
    }

    pub fn passes_gate(&self, types: usize) -> bool {
        self.c_r(types) >= GATE
    }

    pub fn u_r(&self, types: usize) -> Option<f64> {
        (self.pair_types > types).then(|| self.entropy / libm::log2(self.pair_types as f64 / types as f64))
    }

    pub fn verdict(&self, types: usize) -> &'static str {
        match self.u_r(types) {
            _ if !self.passes_gate(types) => "not-writing",
            None => "unsorted",
            Some(..SEGMENTAL) => "segmental",
            Some(..SYLLABIC) => "syllabic",
            Some(_) => "logographic",
        }
    }
}
