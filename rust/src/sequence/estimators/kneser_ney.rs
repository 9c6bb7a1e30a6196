//! The entropy of one sign given another under interpolated modified Kneser-Ney smoothing.
//!
//! A row's unseen pairs are a multiple of one distribution that all rows share, so their part of the entropy has a
//! closed form and only the pairs that occur are visited.

use std::f64::consts::LOG2_E;

use crate::sequence::pair_table::Cell;

const FALLBACK: [f64; 3] = [0.5, 1.0, 1.5];
/// One bit in the fixed point that makes the sum over pairs independent of their order.
const ONE: f64 = (1u64 << 56) as f64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Discounts {
    /// For pairs seen once, twice, and more often.
    pub amounts: [f64; 3],
    /// Whether some estimate was undefined or out of range, so that all three are the fixed ones.
    pub fell_back: bool,
}

impl Discounts {
    pub fn of(cells: &[Cell]) -> Self {
        let mut seen = [0u32; 4];
        for cell in cells {
            (1..).zip(&mut seen).for_each(|(count, types)| *types += u32::from(cell.count == count));
        }
        let seen = seen.map(f64::from);
        let y = seen[0] / (seen[0] + 2.0 * seen[1]);
        let amounts = [1, 2, 3].map(|k| k as f64 - (k + 1) as f64 * y * seen[k] / seen[k - 1]);
        let sound = amounts.iter().zip(1..).all(|(&amount, k)| amount > 0.0 && amount < f64::from(k));
        Self { amounts: if sound { amounts } else { FALLBACK }, fell_back: !sound }
    }
}

#[derive(Clone, Copy, Default)]
struct Counts {
    /// The pairs that the sign starts.
    pairs: u32,
    /// The signs that follow it once, twice, and more often.
    followers: [u32; 3],
    predecessors: u32,
}

#[derive(Clone, Copy, Default)]
struct Row {
    per_pair: f64,
    freed: f64,
    log_freed: f64,
    weight: f64,
}

impl Row {
    fn new(sign: &Counts, discounts: Discounts, all_pairs: u32) -> Self {
        let per_pair = 1.0 / f64::from(sign.pairs);
        let taken: f64 = sign.followers.iter().zip(discounts.amounts).map(|(&n, each)| f64::from(n) * each).sum();
        let freed = taken * per_pair;
        Self { per_pair, freed, log_freed: libm::log2(freed), weight: f64::from(sign.pairs) / f64::from(all_pairs) }
    }
}

/// One thread's tables.
#[derive(Default)]
pub struct KneserNey {
    counts: Vec<Counts>,
    rows: Vec<Row>,
    /// Each sign's share of the freed mass, and its logarithm.
    shares: Vec<[f64; 2]>,
    /// The logarithms of 0 (taken as 0), 1, 2...
    logs: Vec<f64>,
}

impl KneserNey {
    /// The entropy in bits, with each row weighted by its share of the pairs. There must be a cell.
    pub fn entropy(&mut self, cells: &[Cell]) -> (f64, Discounts) {
        let discounts = Discounts::of(cells);
        let kind = |cell: &Cell| cell.count.clamp(1, 3) as usize - 1;
        let types = cells.iter().map(|cell| cell.first.max(cell.second)).max().map_or(0, |last| last as usize + 1);
        self.counts.clear();
        self.counts.resize(types, Counts::default());
        let (counts, mut pairs) = (&mut self.counts[..], 0);
        for cell in cells {
            counts[cell.first as usize].pairs += cell.count;
            counts[cell.first as usize].followers[kind(cell)] += 1;
            counts[cell.second as usize].predecessors += 1;
            pairs += cell.count;
        }

        self.logs.extend((self.logs.len()..=types).map(|number| libm::log2(number.max(1) as f64)));
        let (pair_types, log_pair_types) = (cells.len() as f64, libm::log2(cells.len() as f64));
        self.shares.clear();
        self.shares.extend(counts.iter().map(|sign| {
            [f64::from(sign.predecessors) / pair_types, self.logs[sign.predecessors as usize] - log_pair_types]
        }));
        let shared_entropy: f64 = self.shares.iter().map(|[share, log]| -share * log).sum();
        self.rows.clear();
        // Signs come commonest first, so most rare ones have the same counts as the one before.
        let mut latest = (Counts::default(), Row::default());
        self.rows.extend(counts.iter().map(|sign| {
            if sign.pairs == 0 {
                return Row::default();
            }
            if (sign.pairs, sign.followers) != (latest.0.pairs, latest.0.followers) {
                latest = (*sign, Row::new(sign, discounts, pairs));
            }
            latest.1
        }));

        let all_unseen: f64 =
            self.rows.iter().map(|row| row.weight * row.freed * (shared_entropy - row.log_freed)).sum();
        let corrections = cells.iter().map(|cell| {
            let (row, [share, log_share]) = (self.rows[cell.first as usize], self.shares[cell.second as usize]);
            let unseen = row.freed * share;
            let seen = (f64::from(cell.count) - discounts.amounts[kind(cell)]) * row.per_pair + unseen;
            (row.weight * (unseen * (row.log_freed + log_share) - seen * libm::log(seen) * LOG2_E) * ONE) as i64
        });
        ((all_unseen + corrections.sum::<i64>() as f64 / ONE).max(0.0), discounts)
    }
}
