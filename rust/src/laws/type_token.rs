//! Least-squares fits of y = exp(b ln x + bend (x − 1) / n + level) to a type–token curve y(1), …, y(n).

use std::array::from_fn;

use super::minimise::{Cholesky, Matrix, dot, minimise};

/// b, bend and level, of which the first `free` are fitted and the others are 0.
pub fn fit(curve: &[f64], free: usize) -> Option<[f64; 3]> {
    let logs: Vec<f64> = (1..=curve.len()).map(|x| (x as f64).ln()).collect();
    let spacing = 1.0 / curve.len() as f64;
    let points = || (0..curve.len()).map(|place| ([logs[place], place as f64 * spacing, 1.0], curve[place]));
    let model = |point, terms| dot(point, terms).min(100.0).exp();
    // The sums of a linear regression in which `row` gives each point its weight and its residual.
    let regression = |row: &dyn Fn([f64; 3], f64) -> (f64, f64)| {
        let (mut gradient, mut curvature): (_, Matrix<3>) = ([0.0; 3], [[0.0; 3]; 3]);
        for (terms, y) in points() {
            let (weight, residual) = row(terms, y);
            let slopes = terms.map(|term| term * weight);
            gradient = from_fn(|i| gradient[i] + slopes[i] * residual);
            curvature = from_fn(|i| from_fn(|j| curvature[i][j] + slopes[i] * slopes[j]));
        }
        let kept = |i: usize, j: usize| if i.max(j) < free { curvature[i][j] } else { f64::from(i == j) };
        (from_fn(|i| if i < free { gradient[i] } else { 0.0 }), from_fn(|i| from_fn(|j| kept(i, j))))
    };
    // The search starts from the fit of ln y, in which an error is y times as large in y.
    let (sums, products) = regression(&|_, y| (y, y * y.ln()));
    let found = minimise(
        |point| points().map(|(terms, y)| (model(point, terms) - y).powi(2)).sum(),
        |point| {
            regression(&|terms, y| {
                let fitted = model(point, terms);
                (fitted, fitted - y)
            })
        },
        Cholesky::new(products)?.solve(sums),
        [(f64::MIN, f64::MAX); 3],
        |squares| 1e-11 * squares,
    );
    found.map(|best| best.point)
}
