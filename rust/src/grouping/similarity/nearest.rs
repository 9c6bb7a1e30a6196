//! The few best of many values, in one pass.

/// The places and values of the `count` highest, best first, without place `own` or NaN. Ties go to the lowest place.
pub fn highest(values: impl Iterator<Item = f64>, own: usize, count: usize) -> Vec<(u32, f64)> {
    // The sort is stable, and places arrive in order.
    let prune = |best: &mut Vec<(u32, f64)>| {
        best.sort_by(|a, b| b.1.total_cmp(&a.1));
        best.truncate(count);
    };
    let mut best = Vec::new();
    let mut floor = f64::NEG_INFINITY;
    for (place, value) in values.enumerate() {
        if value > floor && place != own {
            best.push((place as u32, value));
            if best.len() == 2 * count {
                prune(&mut best);
                floor = best[count - 1].1;
            }
        }
    }
    prune(&mut best);
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_go_to_the_lowest_place() {
        let values = [1.0, 9.0, 2.0, f64::NAN, 2.0, 0.0, 3.0, 2.0];
        assert_eq!(highest(values.into_iter(), 1, 2), [(6, 3.0), (2, 2.0)]);
        assert_eq!(highest(values.into_iter(), 1, 99).len(), 6);
    }
}
