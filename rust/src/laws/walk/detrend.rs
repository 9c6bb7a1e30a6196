//! Least-squares polynomials in disjoint windows.
//!
//! Fits are written in polynomials that are orthogonal on a window's points, scaled to (-1, 1). The fit of a window
//! then follows from the fits of its halves, so of a run of doubling lags only the shortest reads the walk.
//! Residuals are always summed as squares, never as a difference of large sums.

use std::array::from_fn;

use crate::simd::vectorised;

const LANES: usize = 8;

#[derive(Clone, Copy)]
struct Fit<const TERMS: usize> {
    coefficients: [f64; TERMS],
    squares: f64,
}

/// Gram's polynomials on `size` points: `p[k + 1] = x p[k] - beta[k] p[k - 1]`.
struct Basis<const TERMS: usize> {
    size: usize,
    beta: [f64; TERMS],
    /// Each polynomial's sum of squares, and its reciprocal.
    norms: [f64; TERMS],
    inverse_norms: [f64; TERMS],
}

impl<const TERMS: usize> Basis<TERMS> {
    fn new(size: usize) -> Self {
        let beta: [f64; TERMS] = from_fn(|k| {
            let square = (k * k) as f64;
            square * (1.0 - square / (size as f64 * size as f64)) / (4.0 * square - 1.0)
        });
        let norms = from_fn(|k| size as f64 * beta[1..=k].iter().product::<f64>());
        Self { size, beta, norms, inverse_norms: norms.map(f64::recip) }
    }

    #[inline(always)]
    fn at(&self, x: f64) -> [f64; TERMS] {
        let mut values = [1.0; TERMS];
        values[1] = x;
        for k in 2..TERMS {
            values[k] = x * values[k - 1] - self.beta[k - 1] * values[k - 2];
        }
        values
    }

    #[inline(always)]
    fn fit(&self, window: &[f64]) -> Fit<TERMS> {
        let origin = window[0];
        let projections = self.sums(
            window,
            #[inline(always)]
            |height, values| from_fn::<_, TERMS, _>(|k| values[k] * (height - origin)),
        );
        let mut coefficients: [f64; TERMS] = from_fn(|k| projections[k] * self.inverse_norms[k]);
        let [squares] = self.sums(
            window,
            #[inline(always)]
            |height, values| {
                let residual = (0..TERMS).fold(height - origin, |rest, k| rest - coefficients[k] * values[k]);
                [residual * residual]
            },
        );
        coefficients[0] += origin;
        Fit { coefficients, squares }
    }

    /// The sums over a window of `terms(height, the polynomials at its place)`.
    #[inline(always)]
    fn sums<const N: usize>(&self, window: &[f64], terms: impl Fn(f64, [f64; TERMS]) -> [f64; N]) -> [f64; N] {
        let (chunks, rest) = window.as_chunks::<LANES>();
        let spacing = 1.0 / self.size as f64;
        // Twice the distance from the middle: whole numbers, which step without drift.
        let mut places: [f64; LANES] = from_fn(|lane| (2 * lane + 1) as f64 - self.size as f64);
        let mut lanes = [[0.0; LANES]; N];
        for chunk in chunks {
            for lane in 0..LANES {
                let terms = terms(chunk[lane], self.at(places[lane] * spacing));
                for k in 0..N {
                    lanes[k][lane] += terms[k];
                }
                places[lane] += 2.0 * LANES as f64;
            }
        }
        let mut sums = [0.0; N];
        // Sums that must pass through memory side by side are ones that the compiler vectorises.
        for (sum, [a, b, c, d, e, f, g, h]) in sums.iter_mut().zip(std::hint::black_box(lanes)) {
            *sum = ((a + e) + (c + g)) + ((b + f) + (d + h));
        }
        for (back, &height) in rest.iter().rev().enumerate() {
            let terms = terms(height, self.at((self.size as f64 - (2 * back + 1) as f64) * spacing));
            sums = from_fn(|k| sums[k] + terms[k]);
        }
        sums
    }

    /// The polynomials of `whole`, a window twice as long, written in these on its left (-1) or right (1) half.
    fn restriction(&self, whole: &Self, side: f64) -> [[f64; TERMS]; TERMS] {
        let mut rows = [[0.0; TERMS]; TERMS];
        rows[0][0] = 1.0;
        for k in 1..TERMS {
            let last = rows[k - 1];
            rows[k] = from_fn(|j| {
                let from_below = if j > 0 { last[j - 1] } else { 0.0 };
                let from_above = if j + 1 < TERMS { self.beta[j + 1] * last[j + 1] } else { 0.0 };
                let before_last = if k > 1 { whole.beta[k - 1] * rows[k - 2][j] } else { 0.0 };
                // The whole's x is (x + side) / 2.
                (from_below + from_above + side * last[j]) / 2.0 - before_last
            });
        }
        rows
    }
}

/// The windows of one lag, each joined from two of the lag below.
struct Rung<const TERMS: usize> {
    lag_index: usize,
    half: Basis<TERMS>,
    whole: Basis<TERMS>,
    restrictions: [[[f64; TERMS]; TERMS]; 2],
    /// Whether the next half lies before the first window, as it may when they are cut from the far end.
    skip: bool,
    left: Option<Fit<TERMS>>,
    squares: f64,
}

impl<const TERMS: usize> Rung<TERMS> {
    /// Takes the fit of the next half, and gives that of a window if it completes one.
    #[inline(always)]
    fn join(&mut self, right: Fit<TERMS>) -> Option<Fit<TERMS>> {
        if std::mem::take(&mut self.skip) {
            return None;
        }
        let Some(left) = self.left.take() else {
            self.left = Some(right);
            return None;
        };
        let origin = left.coefficients[0];
        let mut halves = [left.coefficients, right.coefficients];
        let mut coefficients = [0.0; TERMS];
        for (half, restriction) in halves.iter_mut().zip(&self.restrictions) {
            half[0] -= origin;
            for k in 0..TERMS {
                let projection: f64 = (0..TERMS).map(|j| restriction[k][j] * self.half.norms[j] * half[j]).sum();
                coefficients[k] += projection * self.whole.inverse_norms[k];
            }
        }
        let mut squares = left.squares + right.squares;
        for (half, restriction) in halves.iter().zip(&self.restrictions) {
            for j in 0..TERMS {
                let gap = (0..TERMS).fold(half[j], |rest, k| rest - coefficients[k] * restriction[k][j]);
                squares += self.half.norms[j] * gap * gap;
            }
        }
        coefficients[0] += origin;
        self.squares += squares;
        Some(Fit { coefficients, squares })
    }
}

/// A run of doubling lags, with windows cut from one end of the walk.
pub struct Ladder<const TERMS: usize> {
    length: usize,
    lag_index: usize,
    basis: Basis<TERMS>,
    /// The steps before the next of the shortest windows.
    next: usize,
    squares: f64,
    rungs: Vec<Rung<TERMS>>,
}

impl<const TERMS: usize> Ladder<TERMS> {
    /// Ladders from both ends for all the `lags` that are longer than a polynomial has terms.
    pub fn covering(lags: &[usize], length: usize) -> Vec<Self> {
        let index_of = |lag: usize| lags.binary_search(&lag).ok().filter(|_| lag > TERMS);
        let mut ladders = Vec::new();
        for (lag_index, &lag) in lags.iter().enumerate() {
            if lag <= TERMS || (lag % 2 == 0 && index_of(lag / 2).is_some()) {
                continue;
            }
            for from_far_end in [false, true] {
                let rung = |lag_index: usize| {
                    let (half, whole) = (Basis::new(lags[lag_index] / 2), Basis::new(lags[lag_index]));
                    let restrictions = [-1.0, 1.0].map(|side| half.restriction(&whole, side));
                    let skip = from_far_end && length / half.size % 2 == 1;
                    Rung { lag_index, half, whole, restrictions, skip, left: None, squares: 0.0 }
                };
                let rungs = (1..).map_while(|doublings| index_of(lag << doublings)).map(rung).collect();
                let next = if from_far_end { length % lag } else { 0 };
                ladders.push(Self { length, lag_index, basis: Basis::new(lag), next, squares: 0.0, rungs });
            }
        }
        ladders
    }

    /// Fits the windows that are newly complete in `heights`, which end after `taken` steps.
    pub fn extend(&mut self, heights: &[f64], taken: usize) {
        vectorised(
            #[inline(always)]
            || {
                while self.next + self.basis.size <= taken {
                    let mut fit = self.basis.fit(&heights[heights.len() - (taken - self.next)..][..self.basis.size]);
                    self.next += self.basis.size;
                    self.squares += fit.squares;
                    for rung in &mut self.rungs {
                        let Some(joined) = rung.join(fit) else { break };
                        fit = joined;
                    }
                }
            },
        );
    }

    /// Adds this end's half of each lag's mean squared residual.
    pub fn add_mean_squares(&self, means: &mut [f64]) {
        let longer = self.rungs.iter().map(|rung| (rung.lag_index, rung.whole.size, rung.squares));
        for (index, lag, squares) in longer.chain([(self.lag_index, self.basis.size, self.squares)]) {
            means[index] += squares / (2 * (self.length / lag * lag)) as f64;
        }
    }
}
