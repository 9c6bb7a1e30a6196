//! Slow versions that nobody could doubt, for tests to compare with.

use std::collections::BTreeMap;

use crate::corpus::Corpus;
use crate::nulls::Kind;
use crate::random::{Stream, assert_fits};

pub fn naive_pairs(corpus: &Corpus, signs: &[u32], lag: usize) -> BTreeMap<(u32, u32), u32> {
    let mut counts = BTreeMap::new();
    for window in corpus.spans().flat_map(|span| signs[span].windows(lag + 1)) {
        *counts.entry((window[0], window[lag])).or_default() += 1;
    }
    counts
}

/// Every distinct arrangement that the null allows. The Python tests enumerate all nulls, with strata and gaps.
pub fn arrangements(corpus: &Corpus, null: Kind) -> Vec<Vec<u32>> {
    let kept = |signs: &[u32]| {
        let mut facts = Vec::new();
        for (text, span) in corpus.spans().enumerate() {
            let signs = &signs[span];
            facts.extend(signs.iter().enumerate().map(|(place, &sign)| match null {
                Kind::Corpus => (0, 0, sign),
                Kind::Within | Kind::Runs => (text, 0, sign),
                Kind::Position => (signs.len(), place, sign),
                Kind::Pairs => (text, place.checked_sub(1).map_or(usize::MAX, |before| signs[before] as usize), sign),
                _ => unimplemented!("{null:?}"),
            }));
            if null == Kind::Runs {
                let runs = signs.chunk_by(|a, b| a == b).rev().enumerate();
                facts.extend(runs.map(|(from_end, run)| (text, 2 * run.len() + usize::from(from_end == 0), run[0])));
            }
        }
        facts.sort_unstable();
        facts
    };
    let mut all = vec![corpus.signs().to_vec()];
    let places: Vec<usize> = corpus.movable_spans().flatten().collect();
    for (fixed, &place) in places.iter().enumerate() {
        let swapped = |signs: &Vec<u32>, other: usize| {
            let mut signs = signs.clone();
            signs.swap(place, other);
            signs
        };
        all = (all.iter().flat_map(|signs| places[fixed..].iter().map(move |&other| (signs, other))))
            .map(|(signs, other)| {
                let mut signs = swapped(signs, other);
                // Sorting the places still open makes equal beginnings equal.
                let mut rest: Vec<u32> = places[fixed + 1..].iter().map(|&open| signs[open]).collect();
                rest.sort_unstable();
                places[fixed + 1..].iter().zip(rest).for_each(|(&open, sign)| signs[open] = sign);
                signs
            })
            .collect();
        all.sort_unstable();
        all.dedup();
    }
    let observed = kept(corpus.signs());
    all.retain(|signs| kept(signs) == observed);
    all
}

/// Fails unless `drawn` looks like uniform picks from the list of `outcomes`, in which one may stand several times.
pub fn assert_uniform_over<T: Ord + std::fmt::Debug>(
    outcomes: impl IntoIterator<Item = T>,
    drawn: impl IntoIterator<Item = T>,
) {
    let mut cells = BTreeMap::new();
    outcomes.into_iter().for_each(|outcome| cells.entry(outcome).or_insert((0.0, 0.0)).1 += 1.0);
    drawn.into_iter().for_each(|outcome| cells.get_mut(&outcome).unwrap_or_else(|| panic!("{outcome:?}")).0 += 1.0);
    let (draws, ways) = cells.values().fold((0.0, 0.0), |sum, cell| (sum.0 + cell.0, sum.1 + cell.1));
    assert_fits(cells.into_values().map(|(observed, weight)| (observed, weight * draws / ways)));
}

/// About `types` types with frequencies that fall by rank, in texts of 1 to `longest` signs.
pub fn zipf_corpus(types: usize, len: usize, longest: u32) -> Corpus {
    let mut stream = Stream::for_test(types as u64, len as u64);
    let mut codes: Vec<u32> = (0..len).map(|_| (types as f64 + 1.0).powf(stream.uniform()) as u32 - 1).collect();
    codes.iter_mut().zip(0..types as u32).for_each(|(code, sign)| *code = sign);
    stream.shuffle(&mut codes);
    let mut left = len;
    let lengths = std::iter::from_fn(|| {
        let length = left.min(1 + stream.below(longest) as usize);
        left -= length;
        (length > 0).then_some(length)
    });
    Corpus::number(codes, types, lengths).unwrap().0
}
