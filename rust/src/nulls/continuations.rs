//! The Markov nulls on short texts: texts that agree in their last K signs at some position swap what comes next.
//!
//! The end of a text counts as something that comes next. So a twin keeps every (K+1)-gram at every position, and the
//! number of texts of each length. Its texts take the corpus's places for their length, in order.

use rustc_hash::FxHashMap;

use super::graph::{Graph, Walk, leave};
use super::{LONGEST_POOLED, Text};
use crate::random::Stream;
use crate::twins::Sign;

/// A node is a K-gram at one position in one pool of texts, or the end of the texts of one length in a pool.
#[derive(Default)]
pub struct Continuations<S> {
    /// The exits of an end are the first places of its texts, and are not shuffled.
    graph: Graph,
    /// The last sign of each node, or `None` for an end.
    signs: Vec<Option<S>>,
    /// Each text's first node, and how many signs it has up to there.
    texts: Vec<(u32, u32)>,
    /// Those signs, text after text.
    openings: Vec<S>,
}

impl<S: Sign> Continuations<S> {
    pub(super) fn new<'a>(texts: impl Iterator<Item = Text<'a, S>>, order: usize) -> Self {
        let (mut pooled, mut numbers, mut edges) = (Self::default(), FxHashMap::default(), Vec::new());
        for text in texts {
            let (opening, len) = (order.min(text.signs.len()), text.signs.len());
            let grams = (opening..=len).map(|end| (end, &text.signs[end - opening..end]));
            let mut path = grams.chain([(len, &[][..])]).map(|(end, gram)| {
                *numbers.entry((text.pool(), end, gram)).or_insert_with(|| {
                    pooled.signs.push(gram.last().copied());
                    pooled.signs.len() as u32 - 1
                })
            });
            let first = path.next().expect("a text has a first node");
            path.chain([text.start as u32]).fold(first, |from, to| {
                edges.push((from, to));
                to
            });
            pooled.texts.push((first, opening as u32));
            pooled.openings.extend_from_slice(&text.signs[..opening]);
        }
        pooled.graph = Graph::new(pooled.signs.len(), &edges);
        for (exits, _) in pooled.graph.starts.windows(2).zip(&pooled.signs).filter(|node| node.1.is_none()) {
            pooled.graph.ordinals[exits[0] as usize..exits[1] as usize].fill(1);
        }
        pooled
    }

    /// Writes its texts to their places in `signs`.
    pub fn draw(&self, stream: &mut Stream, signs: &mut [S], walk: &mut Walk) {
        self.retrace(stream, walk, |start, text| signs[start..][..text.len()].copy_from_slice(text));
    }

    /// Calls `place(start, signs)` for each new text, in the order of the texts that they open like.
    pub(super) fn retrace(&self, stream: &mut Stream, walk: &mut Walk, mut place: impl FnMut(usize, &[S])) {
        walk.exits.clone_from(&self.graph.exits);
        self.graph.shuffle(stream, walk);
        let (exits, next) = (&walk.exits[..], &mut walk.next[..]);
        let (mut openings, mut text) = (&self.openings[..], [S::default(); LONGEST_POOLED]);
        for &(first, opening) in &self.texts {
            let mut len = opening as usize;
            text[..len].copy_from_slice(openings.split_off(..len).expect("each text has an opening"));
            let mut node = leave(first as usize, exits, next);
            while let Some(sign) = self.signs[node] {
                text[len] = sign;
                (len, node) = (len + 1, leave(node, exits, next));
            }
            place(leave(node, exits, next), &text[..len]);
        }
    }
}
