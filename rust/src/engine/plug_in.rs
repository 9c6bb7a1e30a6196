//! The main job: the plug-in entropy of a corpus and of its twins.

use super::tables::Tables;
use super::{Draws, Null, PairEntropy, PairFigures, Twins};
use crate::corpus::Corpus;
use crate::error::Result;
use crate::work::Work;
use crate::{ensure, with_ranked};

#[derive(Debug, PartialEq)]
pub struct PlugInNull {
    pub entropies: Vec<f64>,
    /// The twins that pass the writing rule's gate.
    pub passing: usize,
}

fn ensure_pairs(corpus: &Corpus, lag: usize) -> Result<()> {
    ensure!(lag > 0 && corpus.spans().any(|span| span.len() > lag), "no text has two signs {lag} apart");
    Ok(())
}

pub fn observed_figures(corpus: &Corpus, lag: usize) -> Result<PairFigures> {
    ensure_pairs(corpus, lag)?;
    Ok(with_ranked!(corpus, ranked => PairEntropy::new(ranked, lag).measure(ranked.observed())))
}

pub fn plug_in_null(corpus: &Corpus, null: Null, lag: usize, draws: &Draws, work: &Work) -> Result<PlugInNull> {
    ensure_pairs(corpus, lag)?;
    let record = |figures: PairFigures, passing: &mut usize, row: &mut [f64]| {
        row[0] = figures.entropy;
        *passing += usize::from(figures.passes_gate(corpus.types()));
    };
    if lag == 1 && Tables::pays(corpus, null) {
        let (tables, mut entropies) = (Tables::new(corpus, null), vec![0.0; draws.numbers.len()]);
        let states = work.fill(
            &mut entropies,
            1,
            || (tables.clone(), 0),
            |(tables, passing), index, row| record(tables.measure(&mut draws.stream(index)), passing, row),
        )?;
        return Ok(PlugInNull { entropies, passing: states.iter().map(|state| state.1).sum() });
    }
    with_ranked!(corpus, ranked => {
        let (entropies, states) = Twins::new(ranked, null).measure(
            draws,
            work,
            1,
            || (PairEntropy::new(ranked, lag), 0),
            |(entropy, passing), twin, row| record(entropy.measure(twin), passing, row),
        )?;
        Ok(PlugInNull { entropies, passing: states.iter().map(|state| state.1).sum() })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::testing::zipf_corpus;
    use crate::simd::on_every_level;

    /// Pinned here too, so that a cross-compiled test shows another processor family to give the same bits.
    #[test]
    fn a_seed_gives_pinned_values() {
        let last = |types: usize, len: usize, texts: usize, null| {
            let codes = (0..len).map(|place| (types * 4 / (place * place % (types * 4 + 1) + 4)) as u32).collect();
            let corpus = Corpus::number(codes, types + 1, vec![len / texts; texts]).unwrap().0;
            plug_in_null(&corpus, null, 1, &Draws { seed: 1, numbers: 0..30 }, &Work::new(1)).unwrap().entropies[29]
        };
        let found = on_every_level(|| {
            [
                last(3, 50_000, 2, Null::Corpus),
                last(30, 6000, 60, Null::Corpus),
                last(30, 6000, 60, Null::Within),
                last(20_000, 6000, 600, Null::Corpus),
                last(20_000, 200_000, 2000, Null::Corpus),
            ]
        });
        assert_eq!(
            found,
            [1.7379037107026656, 2.687446355235185, 2.6829251710944195, 2.796383776667105, 2.9078556154207886]
        );
    }

    #[test]
    fn a_seed_gives_the_same_numbers_however_the_work_is_done() {
        for (types, len, longest) in [(2, 40_000, 90_000), (25, 3000, 90), (900, 3000, 30)] {
            let corpus = zipf_corpus(types, len, longest);
            for null in [Null::Corpus, Null::Within, Null::Position, Null::Pairs] {
                let run =
                    |numbers, threads| plug_in_null(&corpus, null, 1, &Draws { seed: 9, numbers }, &Work::new(threads));
                let whole = on_every_level(|| run(0..40, 1).unwrap());
                assert_eq!(whole, run(0..40, 3).unwrap());
                assert_eq!(whole.entropies[17..], run(17..40, 2).unwrap().entropies);
            }
        }
    }
}
