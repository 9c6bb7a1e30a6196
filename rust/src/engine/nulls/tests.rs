use super::*;
use crate::corpus::Corpus;
use crate::engine::testing::{arrangements, assert_uniform_over, naive_pairs, zipf_corpus};
use crate::random::assert_fits;
use crate::simd::on_every_level;
use crate::with_ranked;

const NULLS: [Null; 4] = [Null::Corpus, Null::Within, Null::Position, Null::Pairs];

fn drawn<S: Sign>(twins: &Twins<S>, count: usize) -> Vec<Vec<u32>> {
    let original = |rank: &S| twins.ranked.originals()[rank.index()];
    let copy = |(): &mut (), twin: Arrangement<S>, row: &mut [Vec<u32>]| row[0] = twin.iter().map(original).collect();
    on_every_level(|| twins.measure(&Draws { seed: 7, numbers: 0..count }, &Work::new(1), 1, || (), copy).unwrap().0)
}

#[test]
fn every_null_is_uniform_over_its_arrangements() {
    for texts in [&["aba", "c", "bca"][..], &["ab", "ba", "cc", "a"], &["abacaba"], &["aa"]] {
        let plain = Corpus::spelled(texts);
        for corpus in [&plain, &plain.with_markers()] {
            for null in NULLS {
                let twins = drawn(&Twins::new(&Ranked::<u16>::new(corpus), null), 20_000);
                assert_uniform_over(arrangements(corpus, null), twins);
            }
        }
    }
}

#[test]
fn the_pairs_null_finds_all_27_trails() {
    let corpus = Corpus::spelled(&["ACCCACGATGATG"]);
    let trails = arrangements(&corpus, Null::Pairs);
    assert_eq!(trails.len(), 27);
    assert_uniform_over(trails, drawn(&Twins::new(&Ranked::<u8>::new(&corpus), Null::Pairs), 20_000));
}

#[test]
fn dealing_by_bytes_is_uniform_whatever_the_rates() {
    let corpus = Corpus::spelled(&["aab", "a", "bca"]);
    let ranked = Ranked::<u8>::new(&corpus);
    for limits in [vec![100], vec![120, 180], vec![130, 220, 255], vec![0, 90]] {
        let twins = Twins { ranked: &ranked, shuffle: Shuffle::Deal(Deal::with_limits(vec![4, 2, 1], limits)) };
        assert_uniform_over(arrangements(&corpus, Null::Corpus), drawn(&twins, 20_000));
    }
}

#[test]
fn dealing_by_bytes_favours_no_place() {
    for len in [2048, 3000, 16_200] {
        let corpus = zipf_corpus(5, len, 50);
        let count = 4_000_000 / len;
        let mut tallies = vec![[0.0; 5]; len];
        for twin in drawn(&Twins::new(&Ranked::<u8>::new(&corpus), Null::Corpus), count) {
            twin.iter().zip(&mut tallies).for_each(|(&sign, tally)| tally[sign as usize] += 1.0);
        }
        let expected = |sign: usize| f64::from(corpus.counts()[sign]) * count as f64 / len as f64;
        assert_fits(tallies.iter().flat_map(|tally| (0..5).map(|sign| (tally[sign], expected(sign)))));
    }
}

#[test]
fn twins_of_large_corpora_keep_what_their_null_says() {
    let sorted = |signs: &[u32]| {
        let mut signs = signs.to_vec();
        signs.sort_unstable();
        signs
    };
    for (types, len) in [(1, 700), (2, 70_000), (30, 7000), (256, 70_000), (257, 7000), (33_000, 70_000)] {
        let plain = zipf_corpus(types, len, 40);
        for (corpus, null) in [&plain, &plain.with_markers()].into_iter().flat_map(|c| NULLS.map(|null| (c, null))) {
            let twin = with_ranked!(corpus, ranked => drawn(&Twins::new(ranked, null), 2)).remove(1);
            assert_eq!(sorted(&twin), sorted(corpus.signs()));
            assert_eq!(twin == corpus.signs(), types == 1);
            if matches!(null, Null::Within | Null::Pairs) {
                assert!(corpus.spans().all(|span| sorted(&twin[span.clone()]) == sorted(&corpus.signs()[span])));
            }
            if null == Null::Pairs {
                assert_eq!(naive_pairs(corpus, &twin, 1), naive_pairs(corpus, corpus.signs(), 1));
            }
        }
    }
}
