//! Trees from levels. A tree is its merges: the leaves are numbered first, then each merge in turn.

use super::grid::{Grid, LANES, Lanes, lanes, turn_by_turn, update};
use crate::simd::vectorised;

pub type Merge = [usize; 2];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    /// Average linkage (UPGMA), which Holm calls the broad front.
    Average,
    /// Neighbour joining. Its last merge closes an unrooted tree.
    Neighbours,
}

/// The clusters that are still apart fill the first rows and columns, and the diagonal is infinite.
pub struct Joiner {
    distances: Grid<f64>,
    /// Each cluster's summed distances for `Neighbours`, else zeros. Minus infinity rules out the other places.
    totals: Vec<f64>,
    sizes: Vec<f64>,
    nodes: Vec<usize>,
    merges: Vec<Merge>,
}

impl Joiner {
    pub fn new(leaves: usize) -> Self {
        let (totals, sizes) = (vec![0.0; leaves.next_multiple_of(LANES)], vec![0.0; leaves]);
        Self { distances: Grid::new(leaves, leaves), totals, sizes, nodes: vec![0; leaves], merges: Vec::new() }
    }

    /// The tree of the finite distances in the lower half of `distances`.
    pub fn join(&mut self, distances: &Grid<f64>, rule: Rule) -> &[Merge] {
        let leaves = self.nodes.len();
        vectorised(
            #[inline(always)]
            || self.load(distances, rule),
        );
        vectorised(
            #[inline(always)]
            || {
                for count in (2..=leaves).rev() {
                    let (kept, gone) = match rule {
                        Rule::Average => self.closest(count, 1.0),
                        Rule::Neighbours => self.closest(count, (count - 2).max(1) as f64),
                    };
                    self.merge(kept, gone, count, rule);
                    self.merges.push([self.nodes[kept], self.nodes[gone]]);
                    self.nodes[kept] = 2 * leaves - count;
                    self.replace(gone, count - 1);
                }
            },
        );
        &self.merges
    }

    #[inline(always)]
    fn load(&mut self, distances: &Grid<f64>, rule: Rule) {
        let leaves = self.nodes.len();
        self.merges.clear();
        self.nodes.splice(.., 0..leaves);
        self.sizes.fill(1.0);
        for across in 0..distances.strips() {
            let lower = distances.tile(across, across);
            update!(self.distances.tile_mut(across, across), |row, lane, _| {
                if row == lane { 0.0 } else { lower[row.max(lane)][row.min(lane)] }
            });
            for down in across + 1..distances.strips() {
                turn_by_turn();
                let lower = distances.tile(down, across);
                *self.distances.tile_mut(down, across) = *lower;
                update!(self.distances.tile_mut(across, down), |row, lane, _| lower[lane][row]);
            }
        }
        for (strip, totals) in self.totals.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            let mut sums = [0.0; LANES];
            if rule == Rule::Neighbours {
                for cells in &self.distances.strip(strip)[..leaves] {
                    turn_by_turn();
                    sums = lanes!(|l| sums[l] + cells[l]);
                }
            }
            *totals = sums;
        }
        self.totals[leaves..].fill(f64::NEG_INFINITY);
        for row in 0..leaves {
            self.distances[(row, row)] = f64::INFINITY;
        }
    }

    /// The pair with the least `scale · distance − totals`, the lower place first.
    #[inline(always)]
    fn closest(&self, count: usize, scale: f64) -> (usize, usize) {
        let totals = &self.totals.as_chunks::<LANES>().0[..count.div_ceil(LANES)];
        let first = least(
            totals,
            #[inline(always)]
            |strip| {
                let mut best = [f64::INFINITY; LANES];
                for (tile, totals) in self.distances.strip(strip).as_chunks().0[strip..].iter().zip(&totals[strip..]) {
                    turn_by_turn();
                    let mut tile = *tile;
                    update!(&mut tile, |row, _, distance| scale * distance - totals[row]);
                    for values in tile {
                        best = lanes!(|l| lesser(values[l], best[l]));
                    }
                }
                best
            },
        );
        let second = least(
            totals,
            #[inline(always)]
            |strip| {
                let distances = self.distances.strip(strip)[first];
                lanes!(|l| scale * distances[l])
            },
        );
        (first.min(second), first.max(second))
    }

    #[inline(always)]
    fn merge(&mut self, kept: usize, gone: usize, count: usize, rule: Rule) {
        let between = self.distances[(kept, gone)];
        let size = self.sizes[kept] + self.sizes[gone];
        let (share, shortening) = match rule {
            Rule::Average => (self.sizes[gone] / size, 0.0),
            Rule::Neighbours => (0.5, between / 2.0),
        };
        let total = (self.totals[kept] + self.totals[gone] - count as f64 * between) / 2.0;
        for (strip, totals) in self.totals.as_chunks_mut::<LANES>().0[..count.div_ceil(LANES)].iter_mut().enumerate() {
            turn_by_turn();
            let rows = self.distances.strip_mut(strip);
            let (first, second, old) = (rows[kept], rows[gone], *totals);
            let merged = lanes!(|l| first[l] + share * (second[l] - first[l]) - shortening);
            rows[kept] = merged;
            if rule == Rule::Neighbours {
                *totals = lanes!(|l| old[l] + merged[l] - first[l] - second[l]);
            }
        }
        self.totals[kept] = if rule == Rule::Neighbours { total } else { 0.0 };
        self.sizes[kept] = size;
        self.mirror(kept, count);
    }

    /// Moves the `last` cluster into the place that a merge has freed.
    #[inline(always)]
    fn replace(&mut self, freed: usize, last: usize) {
        for strip in 0..last.div_ceil(LANES) {
            turn_by_turn();
            let rows = self.distances.strip_mut(strip);
            rows[freed] = rows[last];
        }
        self.mirror(freed, last);
        self.totals[freed] = self.totals[last];
        self.totals[last] = f64::NEG_INFINITY;
        self.sizes[freed] = self.sizes[last];
        self.nodes[freed] = self.nodes[last];
    }

    /// Copies a cluster's row to its column.
    #[inline(always)]
    fn mirror(&mut self, cluster: usize, count: usize) {
        for strip in 0..count.div_ceil(LANES) {
            turn_by_turn();
            let values = self.distances.strip(strip)[cluster];
            for (cells, value) in self.distances.tile_mut(strip, cluster / LANES).iter_mut().zip(values) {
                cells[cluster % LANES] = value;
            }
        }
        self.distances[(cluster, cluster)] = f64::INFINITY;
    }
}

/// The first place with the least of `values(strip)` minus its total.
#[inline(always)]
fn least(totals: &[Lanes<f64>], values: impl Fn(usize) -> Lanes<f64>) -> usize {
    let (mut best, mut places) = ([f64::INFINITY; LANES], [0; LANES]);
    for (strip, totals) in totals.iter().enumerate() {
        turn_by_turn();
        let values = values(strip);
        let values = lanes!(|l| values[l] - totals[l]);
        places = lanes!(|l| if values[l] < best[l] { strip * LANES + l } else { places[l] });
        best = lanes!(|l| lesser(values[l], best[l]));
    }
    let least = best.into_iter().fold(f64::INFINITY, lesser);
    lanes!(|l| if best[l] == least { places[l] } else { usize::MAX }).into_iter().fold(usize::MAX, usize::min)
}

/// Ignores a `value` that is NaN, which can occur in the places of merged clusters.
#[inline(always)]
fn lesser(value: f64, best: f64) -> f64 {
    if value < best { value } else { best }
}
