//! The numbers of the signs met so far, under every way in which they were written.

use foldhash::HashMap;

/// The longest string that is its own key. The sixteenth byte holds the length.
const SHORT: usize = 15;

#[derive(Default)]
pub struct Lexicon {
    short: HashMap<(u64, u64), u32>,
    long: HashMap<Box<[u8]>, u32>,
    labels: String,
    ends: Vec<usize>,
}

impl Lexicon {
    /// The number of the first `length` bytes of `window`. Bytes to spare after them make this faster.
    #[inline(always)]
    pub fn get(&self, window: &[u8], length: usize) -> Option<u32> {
        if length <= SHORT { self.short.get(&key(window, length)) } else { self.long.get(&window[..length]) }.copied()
    }

    pub fn remember(&mut self, written: &str, number: u32) {
        if written.len() <= SHORT {
            self.short.insert(key(written.as_bytes(), written.len()), number);
        } else {
            self.long.insert(written.as_bytes().into(), number);
        }
    }

    /// The number of a sign as it is written. `normalise` is called once for each way of writing it.
    pub fn number(&mut self, written: &str, normalise: fn(&str) -> String) -> u32 {
        if let Some(number) = self.get(written.as_bytes(), written.len()) {
            return number;
        }
        let label = normalise(written);
        let number = if label == written {
            self.labels.push_str(&label);
            self.ends.push(self.labels.len());
            self.ends.len() as u32 - 1
        } else {
            self.number(&label, str::to_owned)
        };
        self.remember(written, number);
        number
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn label(&self, number: u32) -> &str {
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.labels[start..self.ends[number as usize]]
    }

    /// Frees all but the labels.
    pub fn close(&mut self) {
        (self.short, self.long) = Default::default();
    }
}

#[inline(always)]
fn key(window: &[u8], length: usize) -> (u64, u64) {
    let bytes = window.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; SHORT + 1];
        padded[..window.len()].copy_from_slice(window);
        padded
    });
    let kept = u128::from_le_bytes(bytes) & ((1 << (8 * length)) - 1);
    (kept as u64, (kept >> 64) as u64 | (length as u64) << 56)
}
