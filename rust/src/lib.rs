//! The loops of symcore: whatever runs over signs, pairs or resamples.
//!
//! Only `bindings` knows Python. Long work goes through [`work::Work`], and randomness comes from a
//! [`random::Stream`] per replicate, so that a seed gives the same numbers on any number of threads.

pub mod corpus;
pub mod engine;
pub mod error;
pub mod grouping;
pub mod laws;
pub mod random;
pub mod repetition;
pub mod sequence;
pub mod simd;
pub mod text;
pub mod work;

#[cfg(feature = "python")]
mod bindings;
