//! The entropy of one sign given another under interpolated modified Kneser-Ney smoothing.
//!
//! A row's unseen pairs are a multiple of one distribution that all rows share, so their part of the entropy has a
//! closed form and only the pairs that occur are visited.

use super::x_log_x::{self, ONE};
use crate::counts::pair_table::Cell;

const FALLBACK: [f64; 3] = [0.5, 1.0, 1.5];
const BLOCK: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Discounts {
    /// For pairs seen once, twice, and more often.
    pub amounts: [f64; 3],
    /// Whether some estimate was undefined or out of range, so that all three are the fixed ones.
    pub fell_back: bool,
}

impl Discounts {
    /// From the numbers of pair types seen one to four times.
    fn of(seen: [u32; 4]) -> Self {
        let seen = seen.map(f64::from);
        let y = seen[0] / (seen[0] + 2.0 * seen[1]);
        let amounts = [1, 2, 3].map(|k| k as f64 - (k + 1) as f64 * y * seen[k] / seen[k - 1]);
        let sound = amounts.iter().zip(1..).all(|(&amount, k)| amount > 0.0 && amount < f64::from(k));
        Self { amounts: if sound { amounts } else { FALLBACK }, fell_back: !sound }
    }
}

/// How many signs follow a sign once, twice, three times, four times and more often.
type Followers = [u32; 5];

/// One thread's tables, with an entry for each sign. Masses are shares of all pairs.
#[derive(Default)]
pub struct KneserNey {
    followers: Vec<Followers>,
    /// The pairs that it starts, and the signs that precede it.
    margins: Vec<[u32; 2]>,
    /// The mass of its row.
    rows: Vec<f64>,
    /// What the discounts take from that.
    freed: Vec<f64>,
    /// Its share of any row's freed mass.
    shares: Vec<f64>,
}

fn refill(values: &mut Vec<f64>, new: impl Iterator<Item = f64>) {
    values.clear();
    values.extend(new);
}

impl KneserNey {
    /// The entropy in bits, with each row weighted by its share of the pairs. There must be a cell, and
    /// all signs must be below `types`.
    pub fn entropy(&mut self, cells: &[Cell], types: usize) -> (f64, Discounts) {
        self.count(cells, types);
        let discounts =
            Discounts::of(self.followers.iter().fold([0; 4], |seen, row| std::array::from_fn(|k| seen[k] + row[k])));
        let per_pair = 1.0 / f64::from(self.margins.iter().map(|margin| margin[0]).sum::<u32>());
        let (per_type, taken) = (1.0 / cells.len() as f64, discounts.amounts.map(|amount| amount * per_pair));
        let freed = |row: &Followers| {
            f64::from(row[0]) * taken[0] + f64::from(row[1]) * taken[1] + f64::from(row[2] + row[3] + row[4]) * taken[2]
        };
        refill(&mut self.freed, self.followers.iter().map(freed));
        refill(&mut self.rows, self.margins.iter().map(|margin| f64::from(margin[0]) * per_pair));
        refill(&mut self.shares, self.margins.iter().map(|margin| f64::from(margin[1]) * per_type));

        // The joint entropy as if every pair had only freed mass, less that of the rows; then the pairs that have more.
        let spread = self.freed.iter().sum::<f64>() * x_log_x::sum(&self.shares) as f64;
        let mut sum = x_log_x::sum(&self.freed) - x_log_x::sum(&self.rows);
        let (freed, shares, [mut unseen, mut seen]) = (&self.freed[..], &self.shares[..], [[0.0; BLOCK]; 2]);
        for cells in cells.chunks(BLOCK) {
            for ((cell, unseen), seen) in cells.iter().zip(&mut unseen).zip(&mut seen) {
                *unseen = freed[cell.first as usize] * shares[cell.second as usize];
                *seen = f64::from(cell.count) * per_pair - taken[cell.count.clamp(1, 3) as usize - 1] + *unseen;
            }
            sum += x_log_x::sum(&seen[..cells.len()]) - x_log_x::sum(&unseen[..cells.len()]);
        }
        (((spread + sum as f64) / ONE).max(0.0), discounts)
    }

    fn count(&mut self, cells: &[Cell], types: usize) {
        self.followers.clear();
        self.followers.resize(types, [0; 5]);
        self.margins.clear();
        self.margins.resize(types, [0; 2]);
        let (followers, margins) = (&mut self.followers[..types], &mut self.margins[..types]);
        for cell in cells {
            followers[cell.first as usize][cell.count.clamp(1, 5) as usize - 1] += 1;
            margins[cell.first as usize][0] += cell.count;
            margins[cell.second as usize][1] += 1;
        }
    }
}
