//! Hypergeometric draws at any size, by Stadlober's ratio of uniforms.
//!
//! Logarithms come from `libm`, because the system's differ between machines in the last digit.

use std::sync::LazyLock;

use libm::{lgamma, log, log1p};

use super::Stream;

static LOG_FACTORIALS: LazyLock<Vec<f64>> = LazyLock::new(|| (0..4096).map(|n| lgamma(f64::from(n + 1))).collect());

/// ln(to! / from!), without the cancellation that subtracting two huge logarithms would bring.
fn log_factorial_ratio(to: i64, from: i64) -> f64 {
    let table = &*LOG_FACTORIALS;
    let (a, b) = (to as f64, from as f64);
    match (table.get(to as usize), table.get(from as usize)) {
        (Some(top), Some(bottom)) => top - bottom,
        // Stirling's series; its next term is below 1e-13 here.
        (None, None) => (b + 0.5) * log1p((a - b) / b) + (a - b) * (log(a) - 1.0) + (b - a) / (12.0 * a * b),
        _ => lgamma(a + 1.0) - lgamma(b + 1.0),
    }
}

/// The number of good items among `sample` drawn from `good + bad`, where `good` and `sample` are at most half of all.
struct Hypergeometric {
    good: i64,
    bad: i64,
    sample: i64,
    mode: i64,
    centre: f64,
    width: f64,
}

impl Hypergeometric {
    fn new(good: i64, bad: i64, sample: i64) -> Self {
        let (all, drawn) = ((good + bad) as f64, sample as f64);
        let share = good as f64 / all;
        let variance = drawn * share * (1.0 - share) * (all - drawn) / (all - 1.0);
        // sqrt(8/e) and 3 - sqrt(12/e) make a hat that covers every such distribution.
        let width = 1.715_527_769_921_413_5 * (variance + 0.5).sqrt() + 0.898_916_162_058_898_8;
        let mode = (sample + 1) * (good + 1) / (good + bad + 2);
        Self { good, bad, sample, mode, centre: drawn * share + 0.5, width }
    }

    /// ln(P(hits) / P(mode)).
    fn log_weight(&self, hits: i64) -> f64 {
        let Self { good, bad, sample, mode, .. } = *self;
        log_factorial_ratio(mode, hits)
            + log_factorial_ratio(good - mode, good - hits)
            + log_factorial_ratio(sample - mode, sample - hits)
            + log_factorial_ratio(bad - sample + mode, bad - sample + hits)
    }

    fn draw(&self, stream: &mut Stream) -> i64 {
        loop {
            let height = 1.0 - stream.uniform();
            let x = self.centre + self.width * (stream.uniform() - 0.5) / height;
            if x < 0.0 || x >= (self.good.min(self.sample) + 1) as f64 {
                continue;
            }
            // Two bounds on 2 ln(height) settle most cases without the logarithm.
            let weight = self.log_weight(x as i64);
            if height * (4.0 - height) - 3.0 <= weight
                || (height * (height - weight) < 1.0 && 2.0 * log(height) <= weight)
            {
                return x as i64;
            }
        }
    }
}

impl Stream {
    fn hypergeometric(&mut self, good: u32, bad: u32, sample: u32) -> u32 {
        let left = good + bad - sample;
        if good == 0 || sample == 0 {
            0
        } else if good > bad {
            sample - self.hypergeometric(bad, good, sample)
        } else if sample > left {
            good - self.hypergeometric(good, bad, left)
        } else {
            Hypergeometric::new(good.into(), bad.into(), sample.into()).draw(self) as u32
        }
    }

    /// Takes `sample` items out of an urn that holds `urn[kind]` of each kind, and tells `taken(kind, how_many)`.
    pub fn take_from(&mut self, urn: &mut [u32], mut sample: u32, mut taken: impl FnMut(usize, u32)) {
        let mut others: u32 = urn.iter().sum();
        for (kind, count) in urn.iter_mut().enumerate() {
            others -= *count;
            let hits = self.hypergeometric(*count, others, sample);
            *count -= hits;
            sample -= hits;
            taken(kind, hits);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::assert_fits;

    /// Each value within twelve deviations of the mean with its probability, from the ratio of neighbouring terms.
    fn exact(good: u32, bad: u32, sample: u32) -> Vec<(u32, f64)> {
        let (g, b, s) = (f64::from(good), f64::from(bad), f64::from(sample));
        let mean = s * g / (g + b);
        let reach = 12.0 * (mean * b / (g + b) * (g + b - s) / (g + b)).sqrt() + 12.0;
        let first = ((mean - reach).max(0.0) as u32).max(sample.saturating_sub(bad));
        let (mut weight, mut weights) = (1.0, Vec::new());
        for hits in first..=((mean + reach) as u32).min(good).min(sample) {
            weights.push((hits, weight));
            let k = f64::from(hits);
            weight *= (g - k) * (s - k) / ((k + 1.0) * (b - s + k + 1.0));
        }
        let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
        weights.into_iter().map(|(hits, weight)| (hits, weight / total)).collect()
    }

    #[test]
    fn weights_are_right_and_lie_under_the_hat() {
        let sizes = [1, 2, 3, 4, 5, 7, 12, 30, 80, 1000, 4090, 4100, 7000, 4_600_000, 500_000_000];
        for (good, bad, sample) in sizes.into_iter().flat_map(|g| sizes.map(|b| sizes.map(|s| (g, b, s)))).flatten() {
            if good > bad || 2 * sample > good + bad {
                continue;
            }
            let law = Hypergeometric::new(good.into(), bad.into(), sample.into());
            let exact = exact(good, bad, sample);
            let peak = exact.iter().map(|&(_, p)| p).fold(0.0, f64::max);
            for (hits, p) in exact.into_iter().filter(|&(_, p)| p > 1e-100) {
                assert!((law.log_weight(hits.into()) - (p / peak).ln()).abs() < 1e-8, "{good} {bad} {sample} {hits}");
                let furthest = (f64::from(hits) - law.centre).abs().max((f64::from(hits + 1) - law.centre).abs());
                assert!(furthest * (p / peak).sqrt() <= law.width / 2.0, "{good} {bad} {sample} {hits}");
            }
        }
    }

    #[test]
    fn draws_follow_the_distribution() {
        const DRAWS: usize = 100_000;
        let mut stream = Stream::for_test(2, 0);
        for (good, bad, sample) in [
            (1, 1, 1),
            (5, 3, 6),
            (80, 6920, 80),
            (3, 999_999_997, 400_000_000),
            (1_150_000, 3_450_000, 1_100_000),
            (600_000_000, 400_000_000, 700_000_000),
        ] {
            let mut drawn: Vec<u32> = (0..DRAWS).map(|_| stream.hypergeometric(good, bad, sample)).collect();
            drawn.sort_unstable();
            // Neighbouring values are pooled until they expect a hundredth of the draws.
            let mut cells = vec![(0.0, 0.0)];
            for (hits, p) in exact(good, bad, sample) {
                if cells.last().unwrap().1 > DRAWS as f64 / 100.0 && p > 1e-7 {
                    cells.push((0.0, 0.0));
                }
                let cell = cells.last_mut().unwrap();
                cell.0 += (drawn.partition_point(|&x| x <= hits) - drawn.partition_point(|&x| x < hits)) as f64;
                cell.1 += p * DRAWS as f64;
            }
            assert_eq!(cells.iter().map(|cell| cell.0).sum::<f64>(), DRAWS as f64);
            assert_fits(cells);
        }
    }
}
