//! The two corpora that bound Rao's curves.

use crate::corpus::Corpus;
use crate::ensure;
use crate::error::Result;
use crate::random::{Purpose, Stream};

const CONTROL_TEXTS: usize = 10_000;
const CONTROL_LENGTH: usize = 20;

/// One of Rao's controls. Its signs are uniformly random or, if `rigid`, each has one successor.
pub fn control(types: u32, rigid: bool, seed: u64) -> Result<Corpus> {
    const SIGNS: usize = CONTROL_TEXTS * CONTROL_LENGTH;
    ensure!((1..=SIGNS).contains(&(types as usize)), "a control has 1 to {SIGNS} types");
    let (mut stream, mut sign) = (Stream::new(seed, Purpose::Control, 0), 0);
    let codes = (0..SIGNS).map(|place| {
        sign = if rigid && place % CONTROL_LENGTH > 0 { (sign + 1) % types } else { stream.below(types) };
        sign
    });
    Ok(Corpus::number(codes.collect(), types as usize, std::iter::repeat_n(CONTROL_LENGTH, CONTROL_TEXTS))?.0)
}
