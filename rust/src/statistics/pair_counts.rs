//! The count of each pair, for a test of all pairs at once. Signs are given and returned as ranks.

use rustc_hash::FxHashSet;

use super::family_wise::{Family, FamilyWise};
use super::{Meter, Settings};
use crate::corpus::MAX_SIGNS;
use crate::counts::KeySet;
use crate::counts::pair_table::{PairTable, Rarer, key};
use crate::error::Result;
use crate::twins::{Ranked, Signs, Twin};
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
pub enum Pairs {
    /// With few types, all pairs at this lag are counted.
    All(usize),
    Chosen(Box<PairTable>, KeySet),
}

impl Family for Pairs {
    fn new(settings: &Settings, ranked: &Ranked) -> Result<(Self, Vec<u32>, usize)> {
        let ranks = |name| settings.wholes(name, 0..=ranked.counts().len() - 1);
        let pairs = ranks("firsts")?.into_iter().zip(ranks("seconds")?);
        let keys: Vec<u64> = pairs.map(|(first, second)| key(first as u32, second as u32)).collect();
        ensure!(keys.is_sorted_by(|a, b| a < b), "the pairs must be in rising order");
        let (table, types) = (table(settings, ranked)?.0, ranked.counts().len());
        if let Signs::Byte(_) = ranked.observed() {
            let places = keys.iter().map(|&key| (key >> 32) as u32 * types as u32 + key as u32).collect();
            return Ok((Self::All(settings.whole("lag", 1..=MAX_SIGNS)?), places, types * types));
        }
        let set = KeySet::new(&keys);
        let (places, len) = (keys.iter().map(|&key| set.slot(key) as u32).collect(), set.slots());
        Ok((Self::Chosen(Box::new(table), set), places, len))
    }

    fn count(&mut self, twin: &mut Twin, counts: &mut [u32]) {
        match (self, twin.corpus(), twin.signs()) {
            (Self::All(lag), corpus, Signs::Byte(signs)) => {
                twin.pair_counter().write_table(corpus, signs, *lag, counts)
            }
            (Self::All(_), ..) => unreachable!("all twins of a corpus have one width"),
            (Self::Chosen(table, set), _, signs) => {
                with_signs!(signs, signs => table.load(signs));
                table.count_members(set, counts);
            }
        }
    }
}
