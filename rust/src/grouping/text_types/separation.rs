//! How far apart two categories lie when their documents are dealt to them at random.

use super::MAX_SCORES;
use crate::ensure;
use crate::error::Result;
use crate::random::{Purpose, Stream};
use crate::work::Work;

/// For each permutation, the largest squared length of the sum of `size` random points, in `tries` draws.
///
/// If the points are centred, that sum is proportional to the difference between the centroids of those drawn and the
/// rest.
pub fn shuffled_separations(
    points: &[f64],
    features: usize,
    size: usize,
    tries: usize,
    permutations: usize,
    seed: u64,
    work: &Work,
) -> Result<Vec<f64>> {
    ensure!(features > 0 && points.len() / features <= crate::corpus::MAX_SIGNS, "the points do not fit");
    let documents = points.len() / features;
    ensure!(size <= documents, "{size} of {documents} documents cannot be drawn");
    ensure!(permutations <= MAX_SCORES && tries <= super::MAX_CATEGORIES, "there are too many draws");
    let new_state = || (Vec::new(), vec![0.0; features]);
    work.map(permutations, new_state, |(order, sum), replicate| {
        let mut stream = Stream::new(seed, Purpose::Replicate, replicate);
        order.clear();
        order.extend(0..documents);
        let mut largest = 0.0;
        for _ in 0..tries {
            sum.fill(0.0);
            for place in 0..size {
                order.swap(place, place + stream.below((documents - place) as u32) as usize);
                sum.iter_mut().zip(&points[order[place] * features..]).for_each(|(sum, value)| *sum += value);
            }
            largest = sum.iter().map(|value| value * value).sum::<f64>().max(largest);
        }
        largest
    })
}
