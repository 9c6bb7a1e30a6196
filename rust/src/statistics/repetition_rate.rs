//! Sproat's repetition rate: of the signs that repeat an earlier one of their text, the share that follow it directly.

use super::{Meter, Settings};
use crate::error::Result;
use crate::twins::{Ranked, Sign, Twin};
use crate::with_signs;

pub struct RepetitionRate {
    /// For each sign, the number of the latest text that it was seen in, from 1.
    seen_in: Vec<u32>,
}

impl Meter for RepetitionRate {
    fn new(_: &Settings, ranked: &Ranked) -> Result<Self> {
        Ok(Self { seen_in: vec![0; ranked.counts().len()] })
    }

    fn measure(&mut self, twin: &mut Twin, row: &mut [f64]) {
        let (seen_in, mut repeats, mut adjacent) = (&mut self.seen_in[..], 0, 0);
        seen_in.fill(0);
        with_signs!(twin.signs(), signs => for (number, span) in (1..).zip(twin.corpus().movable_spans()) {
            let text = &signs[span];
            repeats += text.iter().filter(|sign| std::mem::replace(&mut seen_in[sign.index()], number) == number).count();
            adjacent += text.iter().zip(&text[1..]).filter(|(first, second)| first == second).count();
        });
        row[0] = adjacent as f64 / repeats as f64;
    }
}
