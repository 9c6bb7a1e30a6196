//! Models that generate new corpora. Unlike a twin, such a corpus need not have any given sign counts.

pub mod controls;
pub mod dice;
