//! Bootstrap support for the groups of two trees, and the levels of shuffled tables.

use rustc_hash::FxHashSet;

use super::levels::{Estimator, Levels};
use super::summary::Summary;
use super::table::{Sample, Table};
use super::trees::{Joiner, Merge, Rule};
use super::words::WordList;
use crate::error::Result;
use crate::random::{Purpose, Stream};
use crate::simd::vectorised;
use crate::work::Work;

/// Rounds of trades between a twin and the table that it starts from.
const TRADES: usize = 16;

pub struct Support {
    /// For each merge of each of the two trees, the number of resamples in which its own method finds its group.
    pub own: [Vec<u32>; 2],
    /// Likewise by a second method, whose bias is different. Zeros unless asked for.
    pub second: [Vec<u32>; 2],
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
    own: [Tally; 2],
    second: [Tally; 2],
}

impl Bootstrap {
    /// Tallies the trees of one resample, and says whether some pair shared nothing in it.
    ///
    /// The second method of the broad front is neighbour joining of `Slr`. That tree's own second method is neighbour
    /// joining of the sliced levels or, if there are none, the broad front.
    fn replicate(&mut self, table: &Table, estimator: Estimator, both: bool, mut stream: Stream) -> bool {
        self.sample.redraw(table, &mut stream);
        self.levels.estimate(&self.sample, estimator);
        let gaps = self.levels.close_gaps();
        self.levels.break_ties(&mut stream);
        let front = self.joiner.join(&self.levels.values, Rule::Average);
        self.own[0].add(front);
        if estimator != Estimator::Slr {
            if both {
                self.levels.take_logarithms();
                self.second[1].add(self.joiner.join(&self.levels.values, Rule::Neighbours));
            }
            self.levels.switch_to_slr(&self.sample);
            self.levels.close_gaps();
            self.levels.break_ties(&mut stream);
        } else if both {
            self.second[1].add(front);
        }
        self.levels.take_logarithms();
        let joined = self.joiner.join(&self.levels.values, Rule::Neighbours);
        self.own[1].add(joined);
        if both {
            self.second[0].add(joined);
        }
        gaps
    }
}

/// `trees` are the broad front, which may be `rooted`, and the tree of neighbour joining.
#[expect(clippy::too_many_arguments)]
pub fn support(
    table: &Table,
    estimator: Estimator,
    trees: [&[Merge]; 2],
    rooted: bool,
    both: bool,
    resamples: usize,
    seed: u64,
    work: &Work,
) -> Result<Support> {
    let languages = table.languages();
    let new_state = || Bootstrap {
        sample: Sample::of(table),
        levels: Levels::new(languages),
        joiner: Joiner::new(languages),
        own: [Tally::new(trees[0], rooted), Tally::new(trees[1], false)],
        second: trees.map(|tree| Tally::new(tree, false)),
    };
    let mut gaps = vec![false; resamples];
    let states = work.fill(&mut gaps, 1, new_state, |state, index, gaps| {
        gaps[0] = state.replicate(table, estimator, both, Stream::new(seed, Purpose::Replicate, index));
    })?;
    let total = |tallies: fn(&Bootstrap) -> &[Tally; 2]| {
        [0, 1].map(|tree| {
            let count = |merge: usize| states.iter().map(|state| tallies(state)[tree].counts[merge]).sum();
            (0..languages - 1).map(count).collect()
        })
    };
    let with_gaps = gaps.into_iter().map(u32::from).sum();
    Ok(Support { own: total(|state| &state.own), second: total(|state| &state.second), with_gaps })
}

/// The summaries of tables with the same frequencies and residues (in each slice, if `by_slice`), and no other structure.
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
    let trade = |sample: &mut Sample, stream: &mut Stream| {
        vectorised(
            #[inline(always)]
            || sample.trade(&markets, stream),
        );
    };
    summaries(given, trade, |twin| twin, estimator, count, seed, work)
}

/// The summaries of word lists in which languages have traded words of the same concept.
pub fn word_twins(list: &WordList, estimator: Estimator, count: usize, seed: u64, work: &Work) -> Result<Vec<Summary>> {
    let sample = |deal| Sample::of(&list.table(&deal));
    summaries(list.given(), |deal, stream| list.trade(deal, stream), sample, estimator, count, seed, work)
}

/// All twins start from one table that is itself a run of trades away from the given one. The given table and its
/// twins are then exchangeable under the null, however fast trades mix (Besag and Clifford's parallel method).
fn summaries<T: Clone + Sync>(
    given: T,
    trade: impl Fn(&mut T, &mut Stream) + Sync,
    sample: impl Fn(T) -> Sample + Sync,
    estimator: Estimator,
    count: usize,
    seed: u64,
    work: &Work,
) -> Result<Vec<Summary>> {
    let shuffled = |mut state: T, index: usize| {
        let mut stream = Stream::new(seed, Purpose::CognateTwin, index);
        (0..TRADES).for_each(|_| trade(&mut state, &mut stream));
        state
    };
    let hub = shuffled(given, 0);
    work.map(
        count,
        || None,
        |levels, index| {
            let twin = sample(shuffled(hub.clone(), index + 1));
            let levels = levels.get_or_insert_with(|| Levels::new(twin.languages()));
            levels.estimate(&twin, estimator);
            levels.close_gaps();
            Summary::of(levels)
        },
    )
}
