//! The likelihood of the hyper-Pascal and hyper-Poisson laws of segment length.
//!
//! With j = x − 1, both have P(x + 1) / P(x) = (a + qj) / (m + j). That is a weighted mean of the first ratio r = a / m
//! and the last, q, in which the first has the weight t / (t + (1 − t)j) for t = m / (1 + m). In these terms the limits
//! where k = a / q or m diverge are plain edges of a box.

use crate::ensure;
use crate::error::Result;
use crate::laws::minimise::{Bounds, minimise_loss};

const NEGLIGIBLE: f64 = 1e-18;
const RESCALE_AT: f64 = 1e100;

pub struct Law {
    first: f64,
    last: f64,
    t: f64,
}

/// A ratio of neighbouring probabilities, and the gradient of its logarithm in (ln r, t, q).
type Step = (f64, [f64; 3]);

impl Law {
    pub fn new([log_first, t, last]: [f64; 3]) -> Result<Self> {
        ensure!(
            log_first.abs() <= 100.0 && (1e-100..1.0).contains(&t) && (0.0..1.0).contains(&last),
            "the parameters must have |ln r| ≤ 100, 0 < t < 1 and 0 ≤ q < 1"
        );
        Ok(Self { first: log_first.exp(), last, t })
    }

    fn step(&self, j: usize) -> Step {
        let (j, Self { first, last, t }) = (j as f64, self);
        let (above, below) = (first * t + last * (1.0 - t) * j, t + (1.0 - t) * j);
        (above / below, [first * t / above, j * (first - last) / (above * below), (1.0 - t) * j / above])
    }

    /// −ln P(1) and its gradient. The series is cut off only for laws whose mass lies far beyond `classes`.
    fn log_normaliser(&self, classes: usize) -> Step {
        let (mut weight, mut total, mut log_scale) = (1.0, 1.0, 0.0);
        let (mut score, mut moments) = ([0.0; 3], [0.0; 3]);
        for j in 0..50_000 + 40 * classes {
            let (ratio, gradient) = self.step(j);
            weight *= ratio;
            total += weight;
            for axis in 0..3 {
                score[axis] += gradient[axis];
                moments[axis] += weight * score[axis];
            }
            // The ratios move steadily towards q, so a geometric series bounds the tail.
            if weight < NEGLIGIBLE * total * (1.0 - ratio.max(self.last)) {
                break;
            }
            if total > RESCALE_AT {
                moments = moments.map(|moment| moment / total);
                (weight, log_scale, total) = (weight / total, log_scale + total.ln(), 1.0);
            }
        }
        (log_scale + total.ln(), moments.map(|moment| moment / total))
    }

    /// ln P(x) for x = 1…`classes`.
    pub fn log_probabilities(&self, classes: usize) -> Vec<f64> {
        let mut next = -self.log_normaliser(classes).0;
        (0..classes)
            .map(|j| {
                let current = next;
                next += self.step(j).0.ln();
                current
            })
            .collect()
    }

    /// The mean negative log-likelihood and its gradient, where `longer[j]` is the share of segments longer than j + 1.
    pub fn loss(&self, longer: &[f64]) -> Step {
        let (mut loss, mut slopes) = self.log_normaliser(longer.len());
        for (j, share) in longer.iter().enumerate() {
            let (ratio, gradient) = self.step(j);
            loss -= share * ratio.ln();
            slopes = std::array::from_fn(|axis| slopes[axis] - share * gradient[axis]);
        }
        (loss, slopes)
    }
}

/// The most likely (ln r, t, q) for the shares `longer` of [`Law::loss`]. If the `bounds` hold q at 0, it is hyper-Poisson.
pub fn fit(longer: &[f64], bounds: Bounds<3>) -> Option<[f64; 3]> {
    // If no length is 1, the likelihood has a curved ridge on which r grows as t falls. Searching over r·t in place of
    // r makes the ridge straight.
    let power = f64::from(*longer.first()? == 1.0);
    let parameters = |[scaled, log_t, q]: [f64; 3]| [scaled - power * log_t, log_t.exp(), q];
    let loss = |point| {
        let [_, t, _] = parameters(point);
        let (value, slopes) = Law::new(parameters(point)).map_or((f64::NAN, [0.0; 3]), |law| law.loss(longer));
        (value, [slopes[0], slopes[1] * t - power * slopes[0], slopes[2]])
    };
    // Each start has roughly the observed mean: a + qj = m + j at j = mean.
    let mean: f64 = longer.iter().sum();
    let geometric = bounds[2].1.min(mean / (1.0 + mean));
    let starts = [(0.5, 0.5 * geometric), (0.1, geometric), (0.9, 0.0)]
        .map(|(t, q): (f64, f64)| [(mean * (1.0 - q) * (1.0 - t) / t + longer[0]).ln() + power * t.ln(), t.ln(), q]);
    let starts = if geometric > 0.0 { &starts[..] } else { &starts[..1] };
    let searched = [bounds[0], (bounds[1].0.ln(), bounds[1].1.ln()), bounds[2]];
    minimise_loss(loss, starts, searched).map(|best| parameters(best.point))
}
