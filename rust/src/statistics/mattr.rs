//! The moving-average type-token ratio (MATTR): the mean share of distinct signs in a window that slides along each text.

use super::{Meter, Settings};
use crate::corpus::MAX_SIGNS;
use crate::error::Result;
use crate::twins::{Ranked, Sign, Twin};
use crate::with_signs;

pub struct Mattr {
    window: usize,
    /// For each sign, one more than the latest place that it was seen at.
    seen_before: Vec<u32>,
}

impl Meter for Mattr {
    fn new(settings: &Settings, ranked: &Ranked) -> Result<Self> {
        Ok(Self { window: settings.whole("window", 1..=MAX_SIGNS)?, seen_before: vec![0; ranked.counts().len()] })
    }

    fn measure(&mut self, twin: &mut Twin, row: &mut [f64]) {
        let (window, seen_before, mut windows, mut types) = (self.window, &mut self.seen_before[..], 0, 0);
        seen_before.fill(0);
        for span in twin.corpus().movable_spans().filter(|span| span.len() >= window) {
            let last_start = span.end - window;
            windows += span.len() - window + 1;
            // A sign is the first of its type in the windows that hold it and start after its last occurrence.
            with_signs!(twin.signs(), signs => for (place, sign) in span.clone().zip(&signs[span.clone()]) {
                let after_last = std::mem::replace(&mut seen_before[sign.index()], place as u32 + 1) as usize;
                let first_start = after_last.max(span.start).max((place + 1).saturating_sub(window));
                types += (place.min(last_start) + 1).saturating_sub(first_start);
            });
        }
        row[0] = types as f64 / (windows * window) as f64;
    }
}
