//! The count of each pair, for a test of all pairs at once. Signs are given and returned as ranks.

use rustc_hash::FxHashSet;

use super::family_wise::{Family, FamilyWise};
use super::{Meter, Settings};
use crate::corpus::MAX_SIGNS;
use crate::counts::KeySet;
use crate::counts::pair_table::{PairTable, Rarer, key};
use crate::error::Result;
use crate::twins::{Ranked, Twin};
use crate::{ensure, with_signs};

/// A table of the pairs that could occur `least` times, with that number.
fn table(settings: &Settings, ranked: &Ranked) -> Result<(PairTable, u32)> {
    let (lag, least) = (settings.whole("lag", 1..=MAX_SIGNS)?, settings.whole("least", 1..=MAX_SIGNS)? as u32);
    ranked.corpus().ensure_pairs(lag)?;
    let frequent = ranked.counts().partition_point(|&count| count >= least);
    Ok((PairTable::new(ranked.corpus(), lag, frequent.max(1), Rarer::Dropped), least))
}

/// Finds the pairs that some twin has `least` times or more. Its totals are their keys.
pub struct PairSearch {
    table: PairTable,
    least: u32,
    found: FxHashSet<u64>,
}

impl Meter for PairSearch {
    fn new(settings: &Settings, ranked: &Ranked) -> Result<Self> {
        let (table, least) = table(settings, ranked)?;
        Ok(Self { table, least, found: FxHashSet::default() })
    }

    fn measure(&mut self, twin: &mut Twin, _: &mut [f64]) {
        with_signs!(twin.signs(), signs => self.table.load(signs));
        for cell in self.table.cells(self.least) {
            self.found.insert(key(cell.first, cell.second));
        }
    }

    fn width(&self) -> usize {
        0
    }

    fn totals(&self) -> Vec<u64> {
        self.found.iter().copied().collect()
    }
}

pub type PairCounts = FamilyWise<Pairs>;

/// The pairs of `firsts` and `seconds`, in rising order.
pub struct Pairs(PairTable, KeySet);

impl Family for Pairs {
    fn new(settings: &Settings, ranked: &Ranked) -> Result<(Self, Vec<u32>, usize)> {
        let ranks = |name| settings.wholes(name, 0..=ranked.counts().len() - 1);
        let pairs = ranks("firsts")?.into_iter().zip(ranks("seconds")?);
        let keys: Vec<u64> = pairs.map(|(first, second)| key(first as u32, second as u32)).collect();
        ensure!(keys.is_sorted_by(|a, b| a < b), "the pairs must be in rising order");
        let set = KeySet::new(&keys);
        let (places, len) = (keys.iter().map(|&key| set.slot(key) as u32).collect(), set.slots());
        Ok((Self(table(settings, ranked)?.0, set), places, len))
    }

    fn count(&mut self, twin: &mut Twin, counts: &mut [u32]) {
        with_signs!(twin.signs(), signs => self.0.load(signs));
        self.0.count_members(&self.1, counts);
    }
}
