//! A logarithm that vectorises. A library's would take a fifth of the time of a resample.

/// The natural logarithm of a positive normal number.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    use std::f64::consts::{FRAC_1_SQRT_2, LN_2};
    // x = m·2^exponent with m from √½ to √2, and ln m = 2·(s + s³/3 + …) with s² < 0.03.
    let exponent = (x.to_bits() as i64).wrapping_sub(FRAC_1_SQRT_2.to_bits() as i64) >> 52;
    let m = f64::from_bits(x.to_bits().wrapping_sub((exponent << 52) as u64));
    let s = (m - 1.0) / (m + 1.0);
    let series =
        [19.0, 17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0].iter().fold(0.0, |sum, n| sum * (s * s) + 2.0 / n);
    f64::from(exponent as i32) * LN_2 + s * series
}

#[cfg(test)]
mod tests {
    #[test]
    fn ln_agrees_with_the_library() {
        for x in (-4000..4000).map(|step| 1.013_f64.powi(step)) {
            assert!((super::ln(x) - x.ln()).abs() <= 4.0 * f64::EPSILON * x.ln().abs(), "{x}");
        }
    }
}
