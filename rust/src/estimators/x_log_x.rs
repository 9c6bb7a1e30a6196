//! Sums of −p log p, eight terms at a time.
//!
//! Only the four basic operations are used, never fused, so every processor gives the same bits. The sum is kept in
//! fixed point, so the order of its terms does not matter.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u64x8};

use crate::dispatch;
use crate::simd::window;

/// One bit in fixed point.
pub const ONE: f64 = (1u64 << 51) as f64;
/// Added to a term between −1 and 1, this leaves it in the low bits, in fixed point.
const ALIGNER: f64 = 3.0;
/// The float whose low bits count in ones.
const WHOLE: f64 = (1u64 << 52) as f64;
const BIAS: u64 = 1023;
/// The series of 2 artanh(s) / s in s², in bits. The next term is under 3e-17 of the first.
const SERIES: [f64; 10] = {
    let (mut series, mut power) = ([0.0; 10], 0);
    while power < series.len() {
        series[power] = 2.0 * LOG2_E / (2 * power + 1) as f64;
        power += 1;
    }
    series
};

/// Splits x into e and s, where x = 2^e (1 + s) / (1 − s) and the fraction lies between √½ and √2. Finite at zero.
#[inline(always)]
fn reduce<V: Simd>(x: f64x8<V>) -> (f64x8<V>, f64x8<V>) {
    let bits: u64x8<V> = x.bitcast();
    let biased = (bits + (1f64.to_bits() - FRAC_1_SQRT_2.to_bits())) >> 52;
    let mantissa: f64x8<V> = (bits - ((biased - BIAS) << 52)).bitcast();
    let exponent = (biased | WHOLE.to_bits()).bitcast::<f64x8<V>>() - (WHOLE + BIAS as f64);
    (exponent, (mantissa - 1.0) / (mantissa + 1.0))
}

/// log₂((1 + s) / (1 − s)).
#[inline(always)]
fn log_ratio<V: Simd>(s: f64x8<V>) -> f64x8<V> {
    let (square, [a, b, c, d, e, f, g, h, i, j]) = (s * s, SERIES);
    let fourth = square * square;
    let eighth = fourth * fourth;
    let (low, middle) = (square * b + a + (square * d + c) * fourth, square * f + e + (square * h + g) * fourth);
    s * (low + (middle + (square * j + i) * eighth) * eighth)
}

/// The sum of −p log₂ p over shares from 0 to 1, in fixed point.
pub fn sum(shares: &[f64]) -> i64 {
    dispatch!(simd => sum_at(simd, shares))
}

#[inline(always)]
fn sum_at<V: Simd>(simd: V, shares: &[f64]) -> i64 {
    let mut sums = u64x8::splat(simd, 0);
    let (mut reduced, (eights, rest)) = ([(f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0)); 32], shares.as_chunks());
    // Two short loops keep more vectors in flight than one long one.
    for eights in eights.chunks(reduced.len()).chain([&[window(rest, 0, 0.0)][..]]) {
        for (reduced, shares) in reduced.iter_mut().zip(eights) {
            *reduced = reduce(f64x8::load_array_ref(simd, shares));
        }
        for (&(exponent, s), shares) in reduced.iter().zip(eights) {
            let terms = f64x8::load_array_ref(simd, shares) * (exponent + log_ratio(s));
            sums += (f64x8::splat(simd, ALIGNER) - terms).bitcast::<u64x8<V>>() - ALIGNER.to_bits();
        }
    }
    sums.reduce_sum() as i64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;
    use crate::simd::on_every_level;

    #[test]
    fn each_term_is_right_to_the_last_place_at_every_level() {
        let mut stream = Stream::for_test(0, 0);
        let random = (0..20_000).map(|index| stream.uniform() / f64::from(1 << (index % 30)));
        let shares: Vec<f64> = random.chain([0.0, 0.5, FRAC_1_SQRT_2, 1.0]).collect();
        let terms = on_every_level(|| shares.iter().map(|&share| sum(&[share])).collect::<Vec<_>>());
        for (&share, &term) in shares.iter().zip(&terms) {
            assert!((term as f64 + share * libm::log2(share.max(1e-300)) * ONE).abs() <= 1.5, "{share}");
        }
        assert_eq!(sum(&shares[..999]), terms[..999].iter().sum::<i64>());
    }
}
