//! The clusters' prototypes (centres), and distances to them. A distance is squared if the rule is one of squares.

use std::array::from_fn;
use std::hint::black_box;

use super::Table;
use crate::simd::prefetch;

/// Clusters measured at once.
const LANES: usize = 8;
/// Rows measured at once, so that one sum need not wait for another.
const ABREAST: usize = 4;
/// Rows whose nearest clusters are picked at once.
pub const BATCH: usize = 32;
/// Rows are fetched this far ahead, in a table with more values than stay in cache.
const ROWS_AHEAD: usize = 24;
const CACHED_VALUES: usize = 1 << 16;

/// A point and a weight for each coordinate, cluster after cluster.
#[derive(Clone, Default)]
pub struct Prototypes {
    pub points: Vec<f64>,
    pub weights: Vec<f64>,
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Column {
    points: [f64; LANES],
    weights: [f64; LANES],
}

/// The prototypes side by side, a cluster to a vector lane.
pub struct Lanes {
    columns: usize,
    clusters: usize,
    groups: Vec<Column>,
    /// The distance from each row of a batch to each cluster of a group.
    sums: [[f64; LANES]; BATCH],
}

/// For each row of a batch, its nearest cluster, and its distances to that and to the next nearest.
pub struct Nearest {
    pub clusters: [usize; BATCH],
    pub first: [f64; BATCH],
    pub second: [f64; BATCH],
}

impl Lanes {
    pub fn new(clusters: usize, columns: usize) -> Self {
        let groups = vec![Column::default(); clusters.div_ceil(LANES) * columns];
        Self { columns, clusters, groups, sums: Default::default() }
    }

    pub fn load(&mut self, prototypes: &Prototypes) {
        for cluster in 0..self.clusters {
            let group = &mut self.groups[cluster / LANES * self.columns..][..self.columns];
            for (index, column) in (cluster * self.columns..).zip(group) {
                column.points[cluster % LANES] = prototypes.points[index];
                column.weights[cluster % LANES] = prototypes.weights[index];
            }
        }
    }

    /// Measures the first [`BATCH`] rows of `queue`, or all of fewer. Ties go to the lowest cluster.
    ///
    /// `black_box` makes arrays pass through memory whole, which is what leads the compiler to vectorise them.
    #[inline(always)]
    pub fn nearest(&mut self, table: &Table, queue: &[u32], term: impl Fn(f64) -> f64) -> Nearest {
        let mut found = Nearest { clusters: [0; BATCH], first: [f64::INFINITY; BATCH], second: [f64::INFINITY; BATCH] };
        let row_at = |place: usize| table.row(queue[place.min(queue.len() - 1)] as usize);
        for (start, group) in (0..self.clusters).step_by(LANES).zip(self.groups.chunks_exact(self.columns)) {
            for first in (0..BATCH.min(queue.len())).step_by(ABREAST) {
                if table.values.len() > CACHED_VALUES {
                    queue
                        .iter()
                        .skip(first + ROWS_AHEAD)
                        .take(ABREAST)
                        .for_each(|&row| prefetch_row(table.row(row as usize)));
                }
                let rows: [&[f64]; ABREAST] = from_fn(|row| &row_at(first + row)[..group.len()]);
                let mut sums = [[0.0; LANES]; ABREAST];
                for (index, column) in group.iter().enumerate() {
                    for row in 0..ABREAST {
                        let value = rows[row][index];
                        sums[row] = from_fn(|i| sums[row][i] + column.weights[i] * term(value - column.points[i]));
                    }
                }
                self.sums[first..first + ABREAST].copy_from_slice(&sums);
            }
            let all = black_box(&self.sums);
            for (cluster, lane) in (start..self.clusters).zip(0..LANES) {
                let (sums, found): ([f64; BATCH], _) = (from_fn(|row| all[row][lane]), black_box(&mut found));
                for (row, &sum) in sums.iter().enumerate() {
                    let (first, second, nearest) = (found.first[row], found.second[row], found.clusters[row]);
                    let loser = if sum > first { sum } else { first };
                    found.second[row] = if loser < second { loser } else { second };
                    found.first[row] = if sum < first { sum } else { first };
                    // Clusters come in ascending order, so a maximum can choose without a branch.
                    found.clusters[row] = nearest.max(cluster * usize::from(sum < first));
                }
            }
        }
        found
    }
}

/// Prefetches a row. The queued rows are too scattered for the hardware prefetcher.
#[inline(always)]
fn prefetch_row(row: &[f64]) {
    for place in [0, 8, 16, usize::MAX] {
        prefetch(&row[place.min(row.len() - 1)]);
    }
}
