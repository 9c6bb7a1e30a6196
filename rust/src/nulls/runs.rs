//! The `runs` null: a text's runs of one sign change places, the last one aside, and two runs of one sign never meet.
//!
//! No quick way is known to draw such an arrangement directly. So a Markov chain proposes to swap two runs, and refuses
//! if that would join two. It walks from the corpus to a hub, and from the hub to each twin (Besag and Clifford's
//! parallel scheme). Since the chain is symmetric, the corpus and its twins are exchangeable under the null, and a
//! p-value is exact however short the walks are. Their length only affects the power.

use std::hint::select_unpredictable;

use super::Text;
use crate::random::{Purpose, Stream};
use crate::twins::Sign;

/// A walk aims at this many accepted swaps for each run, and makes at most so many proposals for each.
const SWAPS_PER_RUN: f64 = 3.0;
const MOST_PROPOSALS_PER_RUN: f64 = 30.0;

#[derive(Clone, Copy)]
pub struct Run {
    sign: u32,
    length: u32,
}

/// Stands before each text, so that its first run has a neighbour too.
const NO_RUN: Run = Run { sign: u32::MAX, length: 0 };

pub struct Runs {
    hub: Vec<Run>,
    /// Each text's number of runs with its `NO_RUN`, and the number of proposals in its walk.
    texts: Vec<(usize, usize)>,
    signs: usize,
}

impl Runs {
    pub(super) fn new<'a, S: Sign>(texts: impl Iterator<Item = Text<'a, S>>, types: usize, seed: u64) -> Self {
        let (mut chain, mut counts) = (Self { hub: Vec::new(), texts: Vec::new(), signs: 0 }, vec![0u32; types]);
        for text in texts {
            let first = chain.hub.len();
            chain.hub.push(NO_RUN);
            let runs = text.signs.chunk_by(|a, b| a == b);
            chain.hub.extend(runs.map(|run| Run { sign: run[0].get(), length: run.len() as u32 }));
            chain.texts.push((chain.hub.len() - first, proposals(&chain.hub[first + 1..], &mut counts)));
            chain.signs += text.signs.len();
        }
        let mut hub = std::mem::take(&mut chain.hub);
        chain.walk(&mut Stream::new(seed, Purpose::Hub, 0), &mut hub);
        Self { hub, ..chain }
    }

    pub fn draw<'s, S: Sign>(&self, stream: &mut Stream, signs: &'s mut Vec<S>, runs: &mut Vec<Run>) -> &'s [S] {
        const SHORT: usize = 8;
        runs.clone_from(&self.hub);
        self.walk(stream, runs);
        signs.resize(self.signs + SHORT, S::default());
        let mut place = 0;
        for run in runs {
            // A fixed number of signs is written without a branch, and the next run overwrites those too many.
            signs[place..][..SHORT].fill(S::of(run.sign));
            if run.length as usize > SHORT {
                signs[place..][..run.length as usize].fill(S::of(run.sign));
            }
            place += run.length as usize;
        }
        &signs[..self.signs]
    }

    fn walk(&self, stream: &mut Stream, mut runs: &mut [Run]) {
        for &(count, proposals) in &self.texts {
            let text = runs.split_off_mut(..count).expect("the texts add up");
            (0..proposals).for_each(|_| propose(text, stream.word()));
        }
    }
}

/// How long a text's walk is. That depends only on what the null keeps. `counts` is zero before and after.
fn proposals(runs: &[Run], counts: &mut [u32]) -> usize {
    let movable = runs.len() - 1;
    if movable < 2 {
        return 0;
    }
    runs.iter().for_each(|run| counts[run.sign as usize] += 1);
    let equal: u64 = runs.iter().map(|run| u64::from(std::mem::take(&mut counts[run.sign as usize])).pow(2)).sum();
    let differs = 1.0 - (equal - runs.len() as u64) as f64 / (runs.len() * movable) as f64;
    // A swap is accepted if both runs differ from both of their new neighbours.
    let accepted = (differs * differs) * (differs * differs);
    movable * (SWAPS_PER_RUN / accepted).min(MOST_PROPOSALS_PER_RUN).ceil() as usize
}

/// One step. Which two runs are proposed does not depend on the arrangement, and that makes the chain symmetric.
#[inline(always)]
fn propose(text: &mut [Run], random: u64) {
    let movable = text.len() as u64 - 2;
    let a = 1 + (((random >> 32) * movable) >> 32) as usize;
    let anywhere = 1 + ((u64::from(random as u32) * movable) >> 32) as usize;
    // One proposal in four is of neighbours: in a strict cycle such as abcabc, no other swap changes anything.
    let b = select_unpredictable(random & 3 == 0, (a + 1).min(movable as usize), anywhere);
    let (first, second) = (text[a], text[b]);
    // After the swap, a neighbour that is the other run of the two has changed as well.
    let after = |place: usize| {
        select_unpredictable(place == a, second, select_unpredictable(place == b, first, text[place])).sign
    };
    let meets = |place: usize, run: Run| (after(place - 1) == run.sign) | (after(place + 1) == run.sign);
    let refused = meets(a, second) | meets(b, first);
    (text[a], text[b]) = select_unpredictable(refused, (first, second), (second, first));
}
