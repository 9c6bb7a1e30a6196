use std::collections::BTreeMap;

use super::*;
use crate::corpus::Corpus;
use crate::engine::testing::{naive_pairs, zipf_corpus};
use crate::engine::{PairEntropy, PairFigures};
use crate::random::Stream;
use crate::simd::on_every_level;
use crate::with_ranked;

fn naive_figures(corpus: &Corpus, lag: usize) -> PairFigures {
    let cells = naive_pairs(corpus, corpus.signs(), lag);
    let mut rows = BTreeMap::new();
    cells.iter().for_each(|(pair, &count)| *rows.entry(pair.0).or_insert(0.0) += f64::from(count));
    let pairs = cells.values().sum::<u32>() as usize;
    let bits: f64 =
        cells.iter().map(|(pair, &count)| f64::from(count) * (rows[&pair.0] / f64::from(count)).log2()).sum();
    let once = cells.values().filter(|&&count| count == 1).count();
    PairFigures { entropy: bits / pairs as f64, pairs, pair_types: cells.len(), once }
}

fn assert_counts_right<S: Sign>(ranked: &Ranked<S>, lag: usize) {
    let expected = naive_figures(ranked.corpus(), lag);
    if expected.pairs == 0 {
        return;
    }
    let figures = on_every_level(|| {
        let mut entropy = PairEntropy::new(ranked, lag);
        // The second call meets whatever the first left behind.
        entropy.measure(ranked.observed());
        entropy.measure(ranked.observed())
    });
    assert!((figures.entropy - expected.entropy).abs() < 1e-10, "{figures:?} {expected:?}");
    assert_eq!(figures, PairFigures { entropy: figures.entropy, ..expected });
}

#[test]
fn all_kernels_agree_on_small_corpora() {
    for len in 2..150 {
        for (types, longest) in [(1, 5), (3, 200), (len / 3 + 1, 7), (len, 3)] {
            let corpus = zipf_corpus(types.min(len), len, longest);
            for lag in [1, 2, 40] {
                assert_counts_right(&Ranked::<u8>::new(&corpus), lag);
                assert_counts_right(&Ranked::<u16>::new(&corpus), lag);
                assert_counts_right(&Ranked::<u32>::new(&corpus), lag);
            }
        }
    }
}

#[test]
fn counts_are_right_across_the_limits_of_each_width() {
    for types in [2, 255, 256, 257, 3000, 32_000, 32_001, 65_535, 65_536, 65_537] {
        for len in [65_537, 200_000] {
            let corpus = zipf_corpus(types, len, 60);
            with_ranked!(&corpus, ranked => assert_counts_right(ranked, 1));
        }
    }
}

#[test]
fn one_pair_may_be_very_common() {
    for run in [255, 256, 257, 65_535, 65_536, 65_537, 65_538] {
        for types in [3, 1000] {
            let codes: Vec<u32> = std::iter::repeat_n(0, run).chain((1..types).chain(1..types)).collect();
            let corpus = Corpus::number(codes.clone(), types as usize, [codes.len()]).unwrap().0;
            with_ranked!(&corpus, ranked => assert_counts_right(ranked, 1));
        }
    }
}

#[test]
fn rows_may_be_full_and_tall() {
    // A cycle fills every row with one partner; its shuffle spreads them.
    for count in [2, 20, 21, 40, 41, 80, 81, 160, 161] {
        let mut codes: Vec<u32> = (0..700).cycle().take(700 * count).collect();
        for _ in 0..2 {
            let corpus = Corpus::number(codes.clone(), 700, [codes.len()]).unwrap().0;
            assert_counts_right(&Ranked::<u16>::new(&corpus), 1);
            assert_counts_right(&Ranked::<u32>::new(&corpus), 1);
            Stream::new(8, 0).shuffle(&mut codes);
        }
    }
}
