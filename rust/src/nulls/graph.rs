//! Texts as paths through a graph. Walking it again, with each node's exits in a new order, uses every edge once and so
//! keeps the n-gram counts that the edges stand for.

use super::groups::shuffle_groups;
use crate::random::Stream;

#[derive(Default)]
pub struct Graph {
    /// Where each node's exits start in `exits`, and last their number.
    pub starts: Vec<u32>,
    /// The node that each exit leads to.
    pub exits: Vec<u32>,
    /// Each exit's place, from 1, among those that are shuffled with it.
    pub ordinals: Vec<u32>,
}

/// One thread's copy of the exits, and its progress through them.
#[derive(Default)]
pub struct Walk {
    pub exits: Vec<u32>,
    /// For each node, the place in `exits` of the next one to take.
    pub next: Vec<u32>,
    pub in_tree: Vec<bool>,
}

impl Graph {
    /// Each edge is the node that it leaves and the node that it enters. A node's exits keep their order.
    pub fn new(nodes: usize, edges: &[(u32, u32)]) -> Self {
        let mut starts = vec![0u32; nodes + 1];
        edges.iter().for_each(|edge| starts[edge.0 as usize] += 1);
        let ordinals = starts.iter().flat_map(|&degree| 1..=degree).collect();
        starts.iter_mut().fold(0, |start, degree| start + std::mem::replace(degree, start));
        let (mut free, mut exits) = (starts.clone(), vec![0; edges.len()]);
        for &(from, to) in edges {
            exits[free[from as usize] as usize] = to;
            free[from as usize] += 1;
        }
        Self { starts, exits, ordinals }
    }

    /// Shuffles the exits that `walk` holds, and makes it start at each node's first.
    pub fn shuffle(&self, stream: &mut Stream, walk: &mut Walk) {
        shuffle_groups(stream, &mut walk.exits, &self.ordinals);
        walk.next.clone_from(&self.starts);
    }
}

/// Where the next unused exit of `node` leads.
#[inline(always)]
pub fn leave(node: usize, exits: &[u32], next: &mut [u32]) -> usize {
    next[node] += 1;
    exits[next[node] as usize - 1] as usize
}
