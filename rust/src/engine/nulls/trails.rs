//! The `pairs` null: each text is retraced as a random Eulerian trail through the graph of its pairs.
//!
//! By the BEST theorem, a trail is a tree of last exits that leads to the final sign, with any order of each sign's
//! other exits. Wilson's loop-erased walks draw the tree uniformly, and shuffles draw the orders.

use crate::dispatch;
use crate::engine::Sign;
use crate::random::{Lanes, Stream};

/// The graphs of all texts. A node is one sign type in one text.
#[derive(Default)]
pub struct Trails<S> {
    signs: Vec<S>,
    /// Where each node's exits start in `exits`, and last their number.
    starts: Vec<u32>,
    /// The node that each exit leads to.
    exits: Vec<u32>,
    /// Each exit's place among those of its node, from 1. A last exit is a group of its own.
    ordinals: Vec<u32>,
    /// Each text's first node and length.
    texts: Vec<(u32, u32)>,
    /// Whether a node is its text's last, and so the root of the tree.
    roots: Vec<bool>,
}

#[derive(Default)]
pub struct Walk {
    exits: Vec<u32>,
    in_tree: Vec<bool>,
    /// An exit for each node: first its last one, then the next to take.
    chosen: Vec<u32>,
}

impl<S: Sign> Trails<S> {
    pub fn new<'a>(texts: impl Iterator<Item = &'a [S]>, types: usize) -> Self {
        let mut trails = Self { starts: vec![0], ..Self::default() };
        // One more than each sign's latest node.
        let mut latest = vec![0u32; types];
        let (mut nodes, mut free) = (Vec::new(), Vec::new());
        for text in texts {
            let first = trails.signs.len();
            nodes.clear();
            for &sign in text {
                if latest[sign.index()] as usize <= first {
                    trails.signs.push(sign);
                    latest[sign.index()] = trails.signs.len() as u32;
                }
                nodes.push(latest[sign.index()] as usize - 1);
            }
            let root = nodes[text.len() - 1];
            free.clear();
            free.resize(trails.signs.len() - first, 0u32);
            nodes[..text.len() - 1].iter().for_each(|node| free[node - first] += 1);
            for (node, free) in (first..).zip(&mut free) {
                let degree = std::mem::replace(free, trails.ordinals.len() as u32);
                trails
                    .ordinals
                    .extend((1..=degree).map(|place| if place == degree && node != root { 1 } else { place }));
                trails.starts.push(trails.ordinals.len() as u32);
                trails.roots.push(node == root);
            }
            trails.exits.resize(trails.ordinals.len(), 0);
            for pair in nodes.windows(2) {
                trails.exits[free[pair[0] - first] as usize] = pair[1] as u32;
                free[pair[0] - first] += 1;
            }
            trails.texts.push((first as u32, text.len() as u32));
        }
        trails
    }

    pub fn draw<'s>(&self, stream: &mut Stream, signs: &'s mut Vec<S>, walk: &mut Walk) -> &'s [S] {
        self.draw_last_exits(stream, walk);
        let Walk { exits, chosen: next, .. } = walk;
        dispatch!(simd => Lanes::new(simd, stream).shuffle_groups(exits, &self.ordinals));
        next.clone_from(&self.starts);
        signs.clear();
        for &(first, len) in &self.texts {
            let mut node = first as usize;
            signs.push(self.signs[node]);
            signs.extend((1..len).map(|_| {
                next[node] += 1;
                node = exits[next[node] as usize - 1] as usize;
                self.signs[node]
            }));
        }
        signs
    }

    /// Leaves in `walk.exits` each node's exits, with the one of a uniformly drawn tree last.
    fn draw_last_exits(&self, stream: &mut Stream, Walk { exits, in_tree, chosen }: &mut Walk) {
        exits.clone_from(&self.exits);
        in_tree.clone_from(&self.roots);
        chosen.resize(self.signs.len(), 0);
        for start in 0..self.signs.len() {
            let mut node = start;
            while !in_tree[node] {
                chosen[node] = self.starts[node] + stream.below(self.starts[node + 1] - self.starts[node]);
                node = exits[chosen[node] as usize] as usize;
            }
            node = start;
            while !in_tree[node] {
                in_tree[node] = true;
                let last = self.starts[node + 1] as usize - 1;
                exits.swap(chosen[node] as usize, last);
                node = exits[last] as usize;
            }
        }
    }
}
