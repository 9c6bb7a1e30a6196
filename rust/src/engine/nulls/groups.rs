//! The `within` and `position` nulls: signs change places only inside their group.

use crate::dispatch;
use crate::engine::Sign;
use crate::random::{Lanes, Stream};

#[derive(Default)]
pub struct Groups<S> {
    /// The signs, group after group.
    signs: Vec<S>,
    /// Each sign's place in its group, from 1.
    ordinals: Vec<u32>,
    /// For each place of the corpus, its place in `signs`. Empty if the two orders are the same.
    sources: Vec<u32>,
}

impl<S: Sign> Groups<S> {
    pub fn of_texts<'a>(texts: impl Iterator<Item = &'a [S]>) -> Self {
        let mut groups = Self::default();
        for text in texts {
            groups.signs.extend_from_slice(text);
            groups.ordinals.extend(1..=text.len() as u32);
        }
        groups
    }

    /// A group for each position from the start, among texts of one length.
    pub fn of_positions<'a>(texts: impl Iterator<Item = &'a [S]>) -> Self {
        let mut end = 0;
        let mut texts: Vec<(usize, &[S])> = (texts.map(|text| {
            end += text.len();
            (end - text.len(), text)
        }))
        .collect();
        texts.sort_by_key(|(_, text)| text.len());
        let mut groups = Self { sources: vec![0; end], ..Self::default() };
        for alike in texts.chunk_by(|a, b| a.1.len() == b.1.len()) {
            for position in 0..alike[0].1.len() {
                for (ordinal, (start, text)) in (1..).zip(alike) {
                    groups.sources[start + position] = groups.signs.len() as u32;
                    groups.signs.push(text[position]);
                    groups.ordinals.push(ordinal);
                }
            }
        }
        groups
    }

    pub fn draw<'s>(&self, stream: &mut Stream, signs: &'s mut Vec<S>, grouped: &'s mut Vec<S>) -> &'s [S] {
        grouped.clone_from(&self.signs);
        dispatch!(simd => Lanes::new(simd, stream).shuffle_groups(grouped, &self.ordinals));
        if self.sources.is_empty() {
            return grouped;
        }
        let grouped = grouped.as_slice();
        signs.clear();
        signs.extend(self.sources.iter().map(|&source| grouped[source as usize]));
        signs
    }
}
