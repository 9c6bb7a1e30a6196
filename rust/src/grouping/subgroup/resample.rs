//! Bootstrap support for the groups of two trees, and the levels of shuffled tables.

use rustc_hash::FxHashSet;

use super::levels::{Estimator, Levels};
use super::summary::Summary;
use super::table::{Sample, Table};
use super::trees::{Joiner, Merge, Rule};
use crate::error::Result;
use crate::random::{Purpose, Stream};
use crate::simd::vectorised;
use crate::work::Work;

/// Rounds of trades between a twin and the table that it starts from.
const TRADES: usize = 16;

pub struct Support {
    /// For each merge of each of the two trees, the number of resamples whose broad front has its group.
    pub front: [Vec<u32>; 2],
    /// Likewise for the resamples' trees of neighbour joining.
    pub neighbours: [Vec<u32>; 2],
    /// The resamples in which some pair shared nothing.
    pub with_gaps: u32,
}

/// Recognises the groups of one tree in others. A group is named by the exclusive or of its leaves' random keys.
struct Tally {
    /// The leaves' keys, then room for those of the merges.
    keys: Vec<u128>,
    /// The key of all leaves if a group counts as its complement, else zero.
    complement: u128,
    wanted: Vec<u128>,
    found: FxHashSet<u128>,
    counts: Vec<u32>,
}

impl Tally {
    fn new(tree: &[Merge], rooted: bool) -> Self {
        let mut stream = Stream::new(0, Purpose::Replicate, 0);
        let keys: Vec<_> =
            (0..=tree.len()).map(|_| u128::from(stream.word()) << 64 | u128::from(stream.word())).collect();
        let complement = if rooted { 0 } else { keys.iter().fold(0, |all, key| all ^ key) };
        let (wanted, found, counts) = (Vec::new(), FxHashSet::default(), vec![0; tree.len()]);
        let mut tally = Self { keys, complement, wanted, found, counts };
        tally.wanted = names(&mut tally.keys, complement, tree).collect();
        tally
    }

    fn add(&mut self, tree: &[Merge]) {
        self.found.clear();
        self.found.extend(names(&mut self.keys, self.complement, tree));
        for (count, name) in self.counts.iter_mut().zip(&self.wanted) {
            *count += u32::from(self.found.contains(name));
        }
    }
}

fn names(keys: &mut Vec<u128>, complement: u128, tree: &[Merge]) -> impl Iterator<Item = u128> {
    keys.truncate(tree.len() + 1);
    tree.iter().map(move |&[first, second]| {
        let key = keys[first] ^ keys[second];
        keys.push(key);
        key.min(key ^ complement)
    })
}

struct Bootstrap {
    sample: Sample,
    levels: Levels,
    joiner: Joiner,
    front: [Tally; 2],
    neighbours: [Tally; 2],
}

impl Bootstrap {
    /// Tallies the trees of one resample, and says whether some pair shared nothing in it.
    fn replicate(&mut self, table: &Table, estimator: Estimator, mut stream: Stream) -> bool {
        self.sample.redraw(table, &mut stream);
        self.levels.estimate(&self.sample, estimator);
        let gaps = self.levels.close_gaps();
        self.levels.break_ties(&mut stream);
        let tree = self.joiner.join(&self.levels.values, Rule::Average);
        self.front.iter_mut().for_each(|tally| tally.add(tree));
        if estimator != Estimator::Slr {
            self.levels.switch_to_slr(&self.sample);
            self.levels.close_gaps();
            self.levels.break_ties(&mut stream);
        }
        self.levels.take_logarithms();
        let tree = self.joiner.join(&self.levels.values, Rule::Neighbours);
        self.neighbours.iter_mut().for_each(|tally| tally.add(tree));
        gaps
    }
}

/// `trees` are the broad front, which may be `rooted`, and the tree of neighbour joining.
pub fn support(
    table: &Table,
    estimator: Estimator,
    trees: [&[Merge]; 2],
    rooted: bool,
    resamples: usize,
    seed: u64,
    work: &Work,
) -> Result<Support> {
    let languages = table.languages();
    let new_state = || Bootstrap {
        sample: Sample::of(table),
        levels: Levels::new(languages),
        joiner: Joiner::new(languages),
        front: [Tally::new(trees[0], rooted), Tally::new(trees[1], false)],
        neighbours: trees.map(|tree| Tally::new(tree, false)),
    };
    let mut gaps = vec![false; resamples];
    let states = work.fill(&mut gaps, 1, new_state, |state, index, gaps| {
        gaps[0] = state.replicate(table, estimator, Stream::new(seed, Purpose::Replicate, index));
    })?;
    let total = |tallies: fn(&Bootstrap) -> &[Tally; 2]| {
        [0, 1].map(|tree| {
            let count = |merge: usize| states.iter().map(|state| tallies(state)[tree].counts[merge]).sum();
            (0..languages - 1).map(count).collect()
        })
    };
    let with_gaps = gaps.into_iter().map(u32::from).sum();
    Ok(Support { front: total(|state| &state.front), neighbours: total(|state| &state.neighbours), with_gaps })
}

/// The summaries of tables with the same frequencies and residues (in each slice, if `by_slice`), and no other structure.
///
/// All twins start from one table that is itself a run of trades away from the given one. The given table and its
/// twins are then exchangeable under the null, however fast trades mix (Besag and Clifford's parallel method).
pub fn twins(
    table: &Table,
    estimator: Estimator,
    by_slice: bool,
    count: usize,
    seed: u64,
    work: &Work,
) -> Result<Vec<Summary>> {
    let given = Sample::of(table);
    let markets = given.markets(by_slice);
    let shuffled = |mut sample: Sample, index: usize| {
        let mut stream = Stream::new(seed, Purpose::CognateTwin, index);
        for _ in 0..TRADES {
            vectorised(
                #[inline(always)]
                || sample.trade(&markets, &mut stream),
            );
        }
        sample
    };
    let hub = shuffled(given, 0);
    work.map(
        count,
        || Levels::new(table.languages()),
        |levels, index| {
            let twin = shuffled(hub.clone(), index + 1);
            levels.estimate(&twin, estimator);
            levels.close_gaps();
            Summary::of(levels)
        },
    )
}
