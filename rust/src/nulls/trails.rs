//! The `pairs` null, and the Markov nulls on long texts: each text is retraced as a random Eulerian trail through the
//! graph of its K-grams, which keeps the counts of its (K+1)-grams.
//!
//! By the BEST theorem, a trail is a tree of last exits that leads to the final node, with any order of each node's
//! other exits. Wilson's loop-erased walks draw the tree uniformly, and shuffles draw the orders.

use rustc_hash::FxHashMap;

use super::Text;
use super::graph::{Graph, Walk, leave};
use crate::random::Stream;
use crate::twins::Sign;

/// The graphs of all texts. A node is one K-gram in one text.
#[derive(Default)]
pub struct Trails<S> {
    order: usize,
    graph: Graph,
    /// The last sign of each node.
    signs: Vec<S>,
    /// Whether a node is its text's last, and so the root of the tree.
    roots: Vec<bool>,
    /// Each text's first place, length and first node.
    texts: Vec<[u32; 3]>,
    /// The first K signs of each text.
    openings: Vec<S>,
}

impl<S: Sign> Trails<S> {
    /// No text may be shorter than `order`.
    pub(super) fn new<'a>(texts: impl Iterator<Item = Text<'a, S>>, order: usize, types: usize) -> Self {
        let mut trails = Self { order, ..Self::default() };
        // One more than the latest node of each K-gram. A single sign is its own number, and longer ones are given one.
        let (mut latest, mut numbers, mut edges) = (vec![0u32; types], FxHashMap::default(), Vec::new());
        for text in texts {
            let first = trails.signs.len() as u32;
            let mut before = None;
            for gram in text.signs.windows(order) {
                let unused = numbers.len();
                let number = if order == 1 { gram[0].index() } else { *numbers.entry(gram).or_insert(unused) };
                latest.resize(latest.len().max(number + 1), 0);
                if latest[number] <= first {
                    trails.signs.push(gram[order - 1]);
                    latest[number] = trails.signs.len() as u32;
                }
                edges.extend(before.replace(latest[number] - 1).map(|before| (before, latest[number] - 1)));
            }
            trails.roots.extend((first..trails.signs.len() as u32).map(|node| Some(node) == before));
            trails.texts.push([text.start as u32, text.signs.len() as u32, first]);
            trails.openings.extend_from_slice(&text.signs[..order]);
        }
        trails.graph = Graph::new(trails.signs.len(), &edges);
        // The exit that belongs to the tree must stay last, so it is shuffled by itself.
        for (&end, _) in trails.graph.starts[1..].iter().zip(&trails.roots).filter(|node| !node.1) {
            trails.graph.ordinals[end as usize - 1] = 1;
        }
        trails
    }

    /// Writes its texts to their places in `signs`.
    pub fn draw(&self, stream: &mut Stream, signs: &mut [S], walk: &mut Walk) {
        self.draw_last_exits(stream, walk);
        self.graph.shuffle(stream, walk);
        let (exits, next) = (&walk.exits[..], &mut walk.next[..]);
        for (&[start, len, first], opening) in self.texts.iter().zip(self.openings.chunks(self.order)) {
            let (head, rest) = signs[start as usize..][..len as usize].split_at_mut(self.order);
            head.copy_from_slice(opening);
            let mut node = first as usize;
            for sign in rest {
                node = leave(node, exits, next);
                *sign = self.signs[node];
            }
        }
    }

    /// Leaves in `walk.exits` each node's exits, with the one of a uniformly drawn tree last.
    fn draw_last_exits(&self, stream: &mut Stream, Walk { exits, in_tree, next: chosen }: &mut Walk) {
        let starts = &self.graph.starts;
        exits.clone_from(&self.graph.exits);
        in_tree.clone_from(&self.roots);
        chosen.resize(self.signs.len(), 0);
        for start in 0..self.signs.len() {
            let mut node = start;
            while !in_tree[node] {
                chosen[node] = starts[node] + stream.below(starts[node + 1] - starts[node]);
                node = exits[chosen[node] as usize] as usize;
            }
            node = start;
            while !in_tree[node] {
                in_tree[node] = true;
                let last = starts[node + 1] as usize - 1;
                exits.swap(chosen[node] as usize, last);
                node = exits[last] as usize;
            }
        }
    }
}
