//! The shuffle engine: twins of a corpus under a null, and any statistic measured on them.
//!
//! [`Ranked`] renumbers a corpus commonest sign first, in the narrowest integer that serves. [`Twins`] is the one driver
//! that draws its twins and hands each to a statistic. [`PairCounter`] counts their pairs. [`plug_in_null`] puts the
//! three together for the main job.

mod entropy;
mod nulls;
mod pairs;
mod plug_in;
mod ranked;
pub mod rule;
mod tables;
#[cfg(test)]
pub mod testing;

pub use entropy::{CLogC, PairEntropy, PairFigures};
pub use nulls::{Draws, Null, Twins};
pub use pairs::PairCounter;
pub use plug_in::{PlugInNull, observed_figures, plug_in_null};
pub use ranked::{Arrangement, Ranked, Sign, Width};
