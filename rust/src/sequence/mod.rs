//! Statistics of sign order beyond the plug-in entropy of pairs.

pub mod blocks;
pub mod conditional;
pub mod curve;
pub mod dice;
pub mod estimators;
mod family;
mod pair_table;
pub mod pairs;
pub mod shuffles;
mod sieve;
mod tally;

use crate::corpus::Corpus;
use crate::ensure;
use crate::error::Result;

fn ensure_span(corpus: &Corpus, distance: usize) -> Result<()> {
    ensure!(distance > 0 && corpus.spans().any(|span| span.len() > distance), "no text has two signs {distance} apart");
    Ok(())
}
