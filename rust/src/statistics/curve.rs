//! Rao's curve: the entropy of pairs among the k commonest signs, for rising k.
//!
//! An arrangement is counted once. Its pair types are then sorted by the first point that has both their signs, so
//! that each point adds to the one before.

use super::{Meter, Settings};
use crate::counts::CLogC;
use crate::counts::pair_table::{Cell, PairTable, Rarer};
use crate::error::Result;
use crate::estimators::{Estimator, KneserNey, Method};
use crate::twins::{Ranked, Sign, Twin};
use crate::{ensure, with_signs};

pub struct Curve {
    /// How many signs each point keeps, in rising order.
    kept: Vec<usize>,
    /// Whether to use Kneser-Ney.
    smoothed: bool,
    /// Whether the other signs become one, or their pairs are left out.
    merges: bool,
    /// For each point, summed over the twins: its pairs, and whether Kneser-Ney used its fixed discounts.
    totals: Vec<[u64; 2]>,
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

impl Meter for Curve {
    fn new(settings: &Settings, ranked: &Ranked) -> Result<Self> {
        let (corpus, method) = (ranked.corpus(), settings.text("estimator")?.parse::<Method>()?);
        let (kept, merges) = (settings.wholes("kept", 1..=corpus.types())?, settings.text("others")? == "merge");
        ensure!(!kept.is_empty() && kept.is_sorted_by(|a, b| a < b), "points must keep more and more of the types");
        let smoothed = method == Method::KneserNey;
        ensure!(smoothed || method == Method::Blocks(Estimator::PlugIn), "a curve is plug-in or kneser-ney");
        corpus.ensure_pairs(1)?;
        let ranks = kept[kept.len() - 1] + 1;
        Ok(Self {
            smoothed,
            merges,
            totals: vec![[0; 2]; kept.len()],
            table: PairTable::new(corpus, 1, ranks - 1, if merges { Rarer::Merged } else { Rarer::Dropped }),
            levels: (0..ranks).map(|rank| kept.partition_point(|&kept| kept <= rank) as u32).collect(),
            ends: vec![0; kept.len() + 1],
            sorted: Vec::new(),
            margins: vec![[0; 2]; ranks],
            kept_margins: vec![[0; 2]; ranks],
            merged: Vec::new(),
            kneser_ney: KneserNey::default(),
            kept,
        })
    }

    fn measure(&mut self, twin: &mut Twin, row: &mut [f64]) {
        with_signs!(twin.signs(), signs => self.sort(signs));
        let table = CLogC::default();
        let c_log_c = |cells: &[Cell]| cells.iter().map(|cell| table.of(cell.count)).sum::<u128>();
        self.kept_margins.fill([0; 2]);
        self.margins.fill([0; 2]);
        let all_pairs = if self.merges { add_margins(&self.sorted, &mut self.margins) } else { 0 };
        let (mut start, mut kept_pairs, mut kept_sum) = (0, 0, 0);
        for (index, (&kept, &end)) in self.kept.iter().zip(&self.ends).enumerate() {
            let added = &self.sorted[std::mem::replace(&mut start, end)..end];
            kept_pairs += add_margins(added, &mut self.kept_margins);
            kept_sum += c_log_c(added);
            let (pairs, margins) =
                if self.merges { (all_pairs, &self.margins) } else { (kept_pairs, &self.kept_margins) };
            self.merged.clear();
            if self.merges {
                list_others(&margins[..kept], &self.kept_margins, pairs - kept_pairs, &mut self.merged);
            }
            let (entropy, fell_back) = if pairs == 0 {
                (f64::NAN, false)
            } else if self.smoothed {
                self.merged.extend_from_slice(&self.sorted[..end]);
                let (entropy, discounts) = self.kneser_ney.entropy(&self.merged, kept + 1);
                (entropy, discounts.fell_back)
            } else {
                let rows = margins[..kept].iter().map(|margin| margin[0]);
                let rows = table.of(pairs - rows.clone().sum::<u32>()) + rows.map(|row| table.of(row)).sum::<u128>();
                (CLogC::entropy(rows, kept_sum + c_log_c(&self.merged), pairs as usize), false)
            };
            row[index] = entropy;
            self.totals[index][0] += u64::from(pairs);
            self.totals[index][1] += u64::from(fell_back);
        }
    }

    fn width(&self) -> usize {
        self.kept.len()
    }

    fn totals(&self) -> Vec<u64> {
        self.totals.concat()
    }
}

impl Curve {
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
