//! The plug-in conditional entropy of pairs, with the counts that the writing rule needs.
//!
//! Sums are kept in fixed point, so they do not depend on the order in which a kernel meets the cells.

use std::sync::LazyLock;

use super::{Arrangement, PairCounter, Ranked, Sign};

/// One bit in fixed point. An entropy is right to within one part in this.
const ONE: f64 = (1u64 << 40) as f64;

static SMALL: LazyLock<Vec<u64>> = LazyLock::new(|| (0..1 << 14).map(|count| computed(count) as u64).collect());

#[cold]
fn computed(count: u32) -> u128 {
    (f64::from(count) * libm::log2(count.max(1).into()) * ONE).round() as u128
}

/// count × log2(count), in fixed point.
#[derive(Clone, Copy)]
pub struct CLogC(&'static [u64]);

impl Default for CLogC {
    fn default() -> Self {
        Self(&SMALL)
    }
}

impl CLogC {
    #[inline(always)]
    pub fn of(self, count: u32) -> u128 {
        self.0.get(count as usize).map_or_else(|| computed(count), |&value| value.into())
    }

    /// The entropy in bits of cells within their rows, from the two sums and the number of items.
    pub fn entropy(rows: u128, cells: u128, items: usize) -> f64 {
        rows.saturating_sub(cells) as f64 / ONE / items as f64
    }
}

/// A sum over the pair types that occur more than once.
#[derive(Clone, Copy, Default)]
pub struct Repeats {
    c_log_c: u128,
    types: u32,
    pairs: u32,
}

impl Repeats {
    #[inline(always)]
    pub fn add(self, table: CLogC, count: u32, how_many: u32) -> Self {
        Self {
            c_log_c: self.c_log_c + table.of(count) * u128::from(how_many),
            types: self.types + how_many,
            pairs: self.pairs + how_many * count,
        }
    }

    /// The figures of `pairs` pairs in all, given the sum of c log c over their rows.
    pub fn figures(self, rows: u128, pairs: usize) -> PairFigures {
        let once = pairs - self.pairs as usize;
        PairFigures {
            entropy: CLogC::entropy(rows, self.c_log_c, pairs),
            pairs,
            pair_types: once + self.types as usize,
            once,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PairFigures {
    /// H(second | first) in bits.
    pub entropy: f64,
    pub pairs: usize,
    pub pair_types: usize,
    /// The pair types that occur once.
    pub once: usize,
}

/// One thread's means of measuring arrangements of a corpus.
pub struct PairEntropy<'a, S> {
    counter: PairCounter<'a, S>,
    table: CLogC,
    /// The sum over rows if every sign started a pair.
    whole_rows: u128,
}

impl<'a, S: Sign> PairEntropy<'a, S> {
    pub fn new(ranked: &'a Ranked<'a, S>, lag: usize) -> Self {
        let table = CLogC::default();
        let whole_rows = ranked.counts().iter().map(|&count| table.of(count)).sum();
        Self { counter: PairCounter::new(ranked, lag), table, whole_rows }
    }

    pub fn measure(&mut self, signs: Arrangement<'_, S>) -> PairFigures {
        let (table, counter) = (self.table, &mut self.counter);
        let repeats = counter.fold_repeats(signs, Repeats::default(), |sum, count, types| sum.add(table, count, types));
        let rows = counter.fold_shortened_rows(&signs, self.whole_rows, |sum, count, started| {
            sum + table.of(started) - table.of(count)
        });
        repeats.figures(rows, counter.pairs())
    }
}
