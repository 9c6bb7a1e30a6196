//! Rao's curve: the entropy of pairs among the k commonest signs, for rising k.
//!
//! An arrangement is counted once. Its pair types are then sorted by the first point that has both their signs, so
//! that each point adds to the one before.

use super::ensure_span;
use super::estimators::KneserNey;
use super::pair_table::{Cell, PairTable, Rarer};
use crate::corpus::Corpus;
use crate::engine::{CLogC, Draws, Null, Sign, Twins};
use crate::error::Result;
use crate::random::Stream;
use crate::work::Work;
use crate::{ensure, with_ranked};

const CONTROL_TEXTS: usize = 10_000;
const CONTROL_LENGTH: usize = 20;

pub struct Curve {
    /// How many signs each point keeps, in rising order.
    pub kept: Vec<usize>,
    /// Whether to use Kneser-Ney.
    pub smoothed: bool,
    /// Whether the other signs become one, or their pairs are left out.
    pub merged: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Point {
    pub pairs: u32,
    /// In bits, if there are pairs.
    pub entropy: Option<f64>,
    /// Whether Kneser-Ney used its fixed discounts.
    pub fell_back: bool,
}

impl Curve {
    pub fn observed(&self, corpus: &Corpus) -> Result<Vec<Point>> {
        self.check(corpus)?;
        let mut points = vec![Point::default(); self.kept.len()];
        let record = |index: usize, point| points[index] = point;
        with_ranked!(corpus, ranked => Meter::new(self, corpus).measure(&ranked.observed(), record));
        Ok(points)
    }

    /// Each twin's entropies, end to end, with NaN for a point without pairs.
    pub fn null(&self, corpus: &Corpus, null: Null, draws: &Draws, work: &Work) -> Result<Vec<f64>> {
        self.check(corpus)?;
        with_ranked!(corpus, ranked => Ok(Twins::new(ranked, null).measure(
            draws,
            work,
            self.kept.len(),
            || Meter::new(self, corpus),
            |meter, twin, row| meter.measure(&twin, |index, point| row[index] = point.entropy.unwrap_or(f64::NAN)),
        )?.0))
    }

    fn check(&self, corpus: &Corpus) -> Result<()> {
        let rising = self.kept.first() > Some(&0) && self.kept.is_sorted_by(|a, b| a < b);
        ensure!(rising && self.kept.last() <= Some(&corpus.types()), "points must keep more and more of the types");
        ensure_span(corpus, 1)
    }
}

/// One thread's tables.
struct Meter<'a> {
    curve: &'a Curve,
    table: PairTable,
    /// The first point that keeps each rank. The last entry stands for the ranks that none keeps.
    levels: Vec<u32>,
    ends: Vec<usize>,
    sorted: Vec<Cell>,
    /// How many pairs each rank starts and ends: in all, and among the kept signs.
    margins: Vec<[u32; 2]>,
    kept_margins: Vec<[u32; 2]>,
    /// The cells of one point, if they are more than the start of `sorted`.
    merged: Vec<Cell>,
    kneser_ney: KneserNey,
}

impl<'a> Meter<'a> {
    fn new(curve: &'a Curve, corpus: &Corpus) -> Self {
        let ranks = curve.kept[curve.kept.len() - 1] + 1;
        Self {
            curve,
            table: PairTable::new(corpus, 1, ranks - 1, if curve.merged { Rarer::Merged } else { Rarer::Dropped }),
            levels: (0..ranks).map(|rank| curve.kept.partition_point(|&kept| kept <= rank) as u32).collect(),
            ends: vec![0; curve.kept.len() + 1],
            sorted: Vec::new(),
            margins: vec![[0; 2]; ranks],
            kept_margins: vec![[0; 2]; ranks],
            merged: Vec::new(),
            kneser_ney: KneserNey::default(),
        }
    }

    fn sort<S: Sign>(&mut self, signs: &[S]) {
        let (cells, ends, levels) = (self.table.count(signs), &mut self.ends[..], &self.levels[..]);
        let level = |cell: &Cell| levels[cell.first.max(cell.second) as usize] as usize;
        ends.fill(0);
        cells.iter().for_each(|cell| ends[level(cell)] += 1);
        ends.iter_mut().fold(0, |start, size| start + std::mem::replace(size, start));
        self.sorted.resize(cells.len(), Cell::default());
        let sorted = &mut self.sorted[..];
        for cell in cells {
            let end = &mut ends[level(cell)];
            sorted[*end] = *cell;
            *end += 1;
        }
    }

    fn measure<S: Sign>(&mut self, signs: &[S], mut record: impl FnMut(usize, Point)) {
        self.sort(signs);
        let (curve, table) = (self.curve, CLogC::default());
        let c_log_c = |cells: &[Cell]| cells.iter().map(|cell| table.of(cell.count)).sum::<u128>();
        self.kept_margins.fill([0; 2]);
        self.margins.fill([0; 2]);
        let all_pairs = if curve.merged { add_margins(&self.sorted, &mut self.margins) } else { 0 };
        let (mut start, mut kept_pairs, mut kept_sum) = (0, 0, 0);
        for (index, (&kept, &end)) in curve.kept.iter().zip(&self.ends).enumerate() {
            let added = &self.sorted[std::mem::replace(&mut start, end)..end];
            kept_pairs += add_margins(added, &mut self.kept_margins);
            kept_sum += c_log_c(added);
            let (pairs, margins) =
                if curve.merged { (all_pairs, &self.margins) } else { (kept_pairs, &self.kept_margins) };
            self.merged.clear();
            if curve.merged {
                list_others(&margins[..kept], &self.kept_margins, pairs - kept_pairs, &mut self.merged);
            }
            let (entropy, fell_back) = if pairs == 0 {
                (None, false)
            } else if curve.smoothed {
                self.merged.extend_from_slice(&self.sorted[..end]);
                let (entropy, discounts) = self.kneser_ney.entropy(&self.merged, kept + 1);
                (Some(entropy), discounts.fell_back)
            } else {
                let rows = margins[..kept].iter().map(|margin| margin[0]);
                let rows = table.of(pairs - rows.clone().sum::<u32>()) + rows.map(|row| table.of(row)).sum::<u128>();
                (Some(CLogC::entropy(rows, kept_sum + c_log_c(&self.merged), pairs as usize)), false)
            };
            record(index, Point { pairs, entropy, fell_back });
        }
    }
}

/// Returns the number of pairs.
fn add_margins(cells: &[Cell], margins: &mut [[u32; 2]]) -> u32 {
    cells.iter().fold(0, |pairs, cell| {
        margins[cell.first as usize][0] += cell.count;
        margins[cell.second as usize][1] += cell.count;
        pairs + cell.count
    })
}

/// Lists the cells of the sign that stands for all others, which takes part in `pairs` pairs.
fn list_others(margins: &[[u32; 2]], kept_margins: &[[u32; 2]], mut pairs: u32, cells: &mut Vec<Cell>) {
    let other = margins.len() as u32;
    for (sign, (all, kept)) in (0..).zip(margins.iter().zip(kept_margins)) {
        let (before, after) = (all[0] - kept[0], all[1] - kept[1]);
        cells.push(Cell { first: sign, second: other, count: before });
        cells.push(Cell { first: other, second: sign, count: after });
        pairs -= before + after;
    }
    cells.push(Cell { first: other, second: other, count: pairs });
    cells.retain(|cell| cell.count > 0);
}

/// One of Rao's controls. Its signs are uniformly random or, if `rigid`, each has one successor.
pub fn control(types: u32, rigid: bool, seed: u64) -> Result<Corpus> {
    const SIGNS: usize = CONTROL_TEXTS * CONTROL_LENGTH;
    ensure!((1..=SIGNS).contains(&(types as usize)), "a control has 1 to {SIGNS} types");
    // No twin has this number.
    let (mut stream, mut sign) = (Stream::new(seed, u64::MAX), 0);
    let codes = (0..SIGNS).map(|place| {
        sign = if rigid && place % CONTROL_LENGTH > 0 { (sign + 1) % types } else { stream.below(types) };
        sign
    });
    Ok(Corpus::number(codes.collect(), types as usize, std::iter::repeat_n(CONTROL_LENGTH, CONTROL_TEXTS))?.0)
}
