//! Relatives of the gamma function, in the forms that keep their precision for arguments up to 1e100.

/// From here on the asymptotic series below are right to about 1e-15.
const LARGE: f64 = 16.0;

/// The power series in 1/x² with the given coefficients.
fn series(x: f64, coefficients: [f64; 5]) -> f64 {
    let square = 1.0 / (x * x);
    coefficients.iter().rev().fold(0.0, |sum, coefficient| sum * square + coefficient)
}

/// Steps `x` up until it is large. Returns it, and the sum of `term` over the steps left behind.
fn raised(mut x: f64, term: impl Fn(f64) -> f64) -> (f64, f64) {
    let mut sum = 0.0;
    while x < LARGE {
        sum += term(x);
        x += 1.0;
    }
    (x, sum)
}

/// ln Γ(x + n) − ln Γ(x).
pub fn log_rising(x: f64, n: f64) -> f64 {
    if x < LARGE {
        return libm::lgamma(x + n) - libm::lgamma(x);
    }
    let stirling = |x| series(x, [1.0 / 12.0, -1.0 / 360.0, 1.0 / 1260.0, -1.0 / 1680.0, 1.0 / 1188.0]) / x;
    (x - 0.5) * libm::log1p(n / x) + n * (libm::log(x + n) - 1.0) + (stirling(x + n) - stirling(x))
}

pub fn digamma(x: f64) -> f64 {
    let (x, steps) = raised(x, f64::recip);
    let tail = series(x, [1.0 / 12.0, -1.0 / 120.0, 1.0 / 252.0, -1.0 / 240.0, 1.0 / 132.0]) / (x * x);
    libm::log(x) - 0.5 / x - tail - steps
}

/// 1 − x ψ′(x + 1) for a large `x`.
fn shortfall(x: f64) -> f64 {
    0.5 / x - series(x, [1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0]) / (x * x)
}

pub fn trigamma(x: f64) -> f64 {
    let (x, steps) = raised(x, |x| 1.0 / (x * x));
    steps + (1.0 - shortfall(x) + 1.0 / x) / x
}

/// high ψ′(high + 1) − low ψ′(low + 1), whose terms both tend to 1.
pub fn trigamma_gap(high: f64, low: f64) -> f64 {
    if low < LARGE { high * trigamma(high + 1.0) - low * trigamma(low + 1.0) } else { shortfall(low) - shortfall(high) }
}
