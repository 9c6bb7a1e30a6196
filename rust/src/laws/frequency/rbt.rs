//! The Random Book Transformation: what a random sample of a text's tokens is expected to hold.

use super::MAX_TOKENS;
use crate::ensure;
use crate::error::Result;
use crate::work::Work;

/// Probabilities below this share of the largest are left out.
const NEGLIGIBLE: f64 = 1e-20;
pub(super) const LONGEST_SPECTRUM: f64 = 1e8;
const LONGEST_PRODUCT: u64 = 128;

/// Visits the outcomes of a unimodal law on `low..=high` with their probabilities relative to the mode's, and
/// returns the sum of those. `ratio(k)` is P(k + 1) / P(k) as a fraction. No factorial is formed, so none overflows.
pub fn around_mode(
    mode: f64,
    (low, high): (u64, u64),
    ratio: impl Fn(f64) -> (f64, f64),
    mut visit: impl FnMut(usize, f64),
) -> f64 {
    let mode = (mode as u64).clamp(low, high);
    visit(mode as usize, 1.0);
    let mut total = 1.0;
    let mut step = |weight: &mut f64, k: u64, (above, below): (f64, f64)| {
        *weight *= above / below;
        total += *weight;
        visit(k as usize, *weight);
        *weight > NEGLIGIBLE
    };
    let (mut rising, mut falling) = (1.0, 1.0);
    (mode..high).all(|k| step(&mut rising, k + 1, ratio(k as f64)));
    (low..mode).rev().all(|k| {
        let (above, below) = ratio(k as f64);
        step(&mut falling, k, (below, above))
    });
    total
}

/// A text's spectrum: `types` of its types occur `count` times, for each pair.
pub struct Spectrum {
    classes: Vec<(u64, f64)>,
    tokens: f64,
}

impl Spectrum {
    pub fn new(counts: Vec<u64>, types: Vec<f64>) -> Result<Self> {
        ensure!(counts.len() == types.len(), "give a number of types for each count");
        ensure!(types.iter().all(|&types| types >= 0.0), "a number of types cannot be negative or missing");
        let classes: Vec<_> = counts.into_iter().zip(types).filter(|&(_, types)| types > 0.0).collect();
        let tokens: f64 = classes.iter().map(|&(count, types)| count as f64 * types).sum();
        ensure!(
            tokens <= MAX_TOKENS as f64 && classes.iter().all(|&(count, _)| count <= MAX_TOKENS),
            "the counts may add up to at most {MAX_TOKENS}"
        );
        Ok(Self { classes, tokens })
    }

    /// The whole number of tokens, if a sample of `size` can be drawn from them.
    fn population(&self, size: u64) -> Result<u64> {
        let tokens = self.tokens.round() as u64;
        ensure!(size <= tokens, "a sample of {tokens} tokens holds from 0 to {tokens} of them, not {size}");
        ensure!(self.classes.iter().all(|&(count, _)| count <= tokens), "a count exceeds the {tokens} tokens");
        Ok(tokens)
    }

    /// The expected number of types that occur k = 0, 1, … times in `size` tokens, drawn without replacement
    /// (`exact`) or each kept with the same probability.
    pub fn sampled(&self, size: u64, exact: bool, work: &Work) -> Result<Vec<f64>> {
        let tokens = self.population(size)?;
        let (m, rest) = (size as f64, (tokens - size) as f64);
        let share = m / (tokens as f64).max(1.0);
        ensure!(
            self.classes.iter().all(|&(count, _)| count as f64 * share <= LONGEST_SPECTRUM),
            "the sample's commonest type would occur more than {LONGEST_SPECTRUM} times; take a smaller sample"
        );
        let (mut expected, mut window) = (vec![0.0], Vec::new());
        for &(count, types) in &self.classes {
            work.check()?;
            let j = count as f64;
            window.clear();
            let keep = |k, weight| window.push((k, weight));
            let total = if exact || size == 0 || size == tokens {
                let range = (count.saturating_sub(tokens - size), count.min(size));
                let mode = (j + 1.0) * (m + 1.0) / (tokens as f64 + 2.0);
                around_mode(mode, range, |k| ((j - k) * (m - k), (k + 1.0) * (rest - j + k + 1.0)), keep)
            } else {
                around_mode((j + 1.0) * share, (0, count), |k| ((j - k) * m, (k + 1.0) * rest), keep)
            };
            for &(k, weight) in &window {
                expected.resize(expected.len().max(k + 1), 0.0);
                expected[k] += types * weight / total;
            }
        }
        Ok(expected)
    }

    /// The expected number of types in `size` tokens drawn without replacement.
    pub fn vocabulary(&self, size: u64) -> Result<f64> {
        let tokens = self.population(size)?;
        Ok(self.classes.iter().map(|&(count, types)| types * chance_of_meeting(count, size, tokens)).sum())
    }
}

/// The chance that a sample of `size` tokens holds a type that occurs `count` times.
///
/// It is 1 − ∏ (1 − many / (tokens − i)) over i < few, where few and many are the smaller and the larger of the two.
fn chance_of_meeting(count: u64, size: u64, tokens: u64) -> f64 {
    let (few, many, all) = (count.min(size), count.max(size) as f64, tokens as f64);
    if count + size > tokens {
        return 1.0;
    }
    if few <= LONGEST_PRODUCT {
        return (0..few).fold(0.0, |met, i| met + (1.0 - met) * (many / (all - i as f64)));
    }
    // Sum the logarithms by Gauss's two-point rule. It is inaccurate only where the product is negligible anyway.
    let few = few as f64;
    let (centre, spread) = ((few - 1.0) / 2.0, ((few * few - 1.0) / 12.0).sqrt());
    let log_factor = |i: f64| (-many / (all - i)).ln_1p();
    -(few * (log_factor(centre - spread) + log_factor(centre + spread)) / 2.0).exp_m1()
}
