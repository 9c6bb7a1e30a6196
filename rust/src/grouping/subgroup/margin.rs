//! The roots that two languages would share if each root fell on languages in proportion to fitted weights.
//!
//! With e_f the elementary symmetric polynomials and G(w) = Σ c_f·e_f(w), where c_f = n_f / e_f is held fixed, a
//! language expects w_i·∂_i G roots and a pair w_i·w_j·∂_i ∂_j G. Products of the factors (1 + w·x) from either end
//! give these derivatives without a subtraction, so nothing cancels.

use super::grid::{Grid, LANES, lanes};

const ROUNDS: usize = 5000;
const TOLERANCE: f64 = 1e-8;

pub struct Margin {
    weights: Vec<f64>,
    /// Row i: the coefficients of the product over the languages before i.
    before: Vec<Vec<f64>>,
    /// Row i: what each of those coefficients contributes to G, given the languages from i on.
    after: Vec<Vec<f64>>,
}

impl Margin {
    /// Fits the weights to `residues`, given the number of roots of each frequency, and says whether they settled.
    ///
    /// Neither argument counts the roots that all languages have.
    #[inline(always)]
    pub fn fit(sizes: &[f64], residues: &[f64]) -> (Self, bool) {
        let languages = residues.len();
        let triangle: Vec<_> = (0..=languages).map(|row| vec![0.0; row + 1]).collect();
        let mut fit = Self { weights: vec![1.0; languages], before: triangle.clone(), after: triangle };
        for _ in 0..ROUNDS {
            fit.expand(sizes);
            let (mut weights, mut settled) = (fit.weights.clone(), true);
            for (language, (weight, &wanted)) in weights.iter_mut().zip(residues).enumerate() {
                let expected = *weight * dot(&fit.before[language], &fit.after[language + 1][1..]);
                settled &= (expected - wanted).abs() < TOLERANCE;
                *weight = if wanted > 0.0 { *weight * wanted / expected } else { 0.0 };
            }
            let mean = weights.iter().sum::<f64>() / languages as f64;
            if settled || !mean.is_finite() {
                return (fit, settled);
            }
            fit.weights = weights.iter().map(|weight| weight / mean).collect();
        }
        fit.expand(sizes);
        (fit, false)
    }

    #[inline(always)]
    fn expand(&mut self, sizes: &[f64]) {
        let languages = self.weights.len();
        self.before[0][0] = 1.0;
        for (language, &weight) in self.weights.iter().enumerate() {
            let (done, rest) = self.before.split_at_mut(language + 1);
            multiply(&done[language], weight, &mut rest[0]);
        }
        for ((slot, &size), polynomial) in self.after[languages].iter_mut().zip(sizes).zip(&self.before[languages]) {
            *slot = if size > 0.0 { size / polynomial } else { 0.0 };
        }
        for (language, &weight) in self.weights.iter().enumerate().rev() {
            let (rest, done) = self.after.split_at_mut(language + 1);
            for ((slot, without), with) in rest[language].iter_mut().zip(&done[0]).zip(&done[0][1..]) {
                *slot = without + weight * with;
            }
        }
    }

    /// Fills the lower half of `out` with what each pair expects to share.
    #[inline(always)]
    pub fn expect(&self, out: &mut Grid<f64>) {
        let languages = self.weights.len();
        let (mut others, mut next) = (vec![0.0; languages], vec![0.0; languages]);
        for second in 0..languages {
            others[..=second].copy_from_slice(&self.before[second]);
            for first in second + 1..languages {
                let derivative = dot(&others[..first], &self.after[first + 1][2..]);
                out[(first, second)] = self.weights[first] * self.weights[second] * derivative;
                multiply(&others[..first], self.weights[first], &mut next[..=first]);
                std::mem::swap(&mut others, &mut next);
            }
        }
    }
}

/// The coefficients of `polynomial` times (1 + weight·x).
#[inline(always)]
fn multiply(polynomial: &[f64], weight: f64, product: &mut [f64]) {
    product[0] = polynomial[0];
    for ((slot, lower), same) in product[1..].iter_mut().zip(polynomial).zip(&polynomial[1..]) {
        *slot = same + weight * lower;
    }
    product[polynomial.len()] = weight * polynomial[polynomial.len() - 1];
}

/// The dot product of two slices of one length. The order of the sum is the same on every processor.
#[inline(always)]
fn dot(first: &[f64], second: &[f64]) -> f64 {
    let ((first, first_rest), (second, second_rest)) = (first.as_chunks::<LANES>(), second.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (first, second) in first.iter().zip(second) {
        sums = lanes!(|lane| sums[lane] + first[lane] * second[lane]);
    }
    sums.iter().sum::<f64>() + first_rest.iter().zip(second_rest).map(|(a, b)| a * b).sum::<f64>()
}
