//! The loops of `symcore frequency`.

pub mod parts;
pub mod rbt;
pub mod rgf;

/// The most tokens that a list of counts may stand for. Every count and half-integer below it is an exact float.
pub const MAX_TOKENS: u64 = 10_000_000_000_000;
