//! The twins themselves, for a statistic that is not ours.

use crate::corpus::Corpus;
use crate::engine::{Draws, Null, Sign, Twins};
use crate::error::Result;
use crate::with_ranked;
use crate::work::Work;

/// Each twin's signs in the corpus's own numbers, end to end. The corpus must not be empty.
pub fn signs(corpus: &Corpus, null: Null, draws: &Draws, work: &Work) -> Result<Vec<u32>> {
    with_ranked!(corpus, ranked => Ok(Twins::new(ranked, null).measure(
        draws,
        work,
        corpus.len(),
        || ranked.originals(),
        |&mut originals, twin, row| row.iter_mut().zip(twin.iter()).for_each(|(sign, rank)| *sign = originals[rank.index()]),
    )?.0))
}

/// Each twin as a corpus, with the sign of the original that each of its own numbers stands for.
pub fn corpora(corpus: &Corpus, null: Null, draws: &Draws, work: &Work) -> Result<Vec<(Corpus, Vec<u32>)>> {
    let twins = with_ranked!(corpus, ranked => Twins::new(ranked, null).measure(draws, work, 1, || (), |(), twin, row| {
        let ranks = twin.iter().map(|rank| rank.get()).collect();
        let (twin, mut used) = Corpus::number(ranks, corpus.types(), corpus.spans().map(|span| span.len()))
            .expect("a twin has the sizes of a valid corpus");
        used.iter_mut().for_each(|rank| *rank = ranked.originals()[*rank as usize]);
        row[0] = Some((twin, used));
    })?.0);
    Ok(twins.into_iter().flatten().collect())
}
