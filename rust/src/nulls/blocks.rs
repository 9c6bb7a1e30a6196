//! The `blocks` null: each text is cut into consecutive blocks, which change places.
//!
//! What is left over at a text's end stays there. A twin is then cut at the same places as the corpus, so the corpus is
//! a twin of each of its twins, as an exact test requires.

use super::Text;
use super::groups::shuffle_groups;
use crate::random::Stream;
use crate::twins::Sign;

#[derive(Default)]
pub struct Blocks<S> {
    size: usize,
    signs: Vec<S>,
    /// Where each whole block starts.
    starts: Vec<u32>,
    /// Each block's place in its text, from 1.
    ordinals: Vec<u32>,
}

impl<S: Sign> Blocks<S> {
    pub(super) fn new<'a>(texts: impl Iterator<Item = Text<'a, S>>, size: usize) -> Self {
        let mut blocks = Self { size, ..Self::default() };
        for text in texts {
            let count = text.signs.len() / size;
            blocks.signs.extend_from_slice(text.signs);
            blocks.starts.extend((0..count).map(|block| (text.start + block * size) as u32));
            blocks.ordinals.extend(1..=count as u32);
        }
        blocks
    }

    pub fn draw<'s>(&self, stream: &mut Stream, signs: &'s mut Vec<S>, sources: &mut Vec<u32>) -> &'s [S] {
        sources.clone_from(&self.starts);
        shuffle_groups(stream, sources, &self.ordinals);
        signs.clone_from(&self.signs);
        for (&start, &source) in self.starts.iter().zip(&*sources) {
            signs[start as usize..][..self.size].copy_from_slice(&self.signs[source as usize..][..self.size]);
        }
        signs
    }
}
