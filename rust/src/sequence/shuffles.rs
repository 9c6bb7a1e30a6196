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
