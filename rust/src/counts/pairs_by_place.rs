//! How often the pair that starts at each place occurs in the whole corpus.

use super::equal_keys::{CELLS_PER_KEY, EqualKeys};
use super::pair_table::key;
use crate::corpus::Corpus;
use crate::twins::Sign;

#[derive(Default)]
pub struct PairsByPlace {
    keys: Vec<u64>,
    dense: Vec<u32>,
    tally: EqualKeys,
    counts: Vec<u32>,
}

impl PairsByPlace {
    /// A count for each place. That of a text's last place means nothing.
    pub fn count<S: Sign>(&mut self, corpus: &Corpus, signs: &[S]) -> &[u32] {
        let types = corpus.types() as u64;
        let is_dense = types * types <= (CELLS_PER_KEY * signs.len()) as u64;
        let cell =
            |a: S, b: S| if is_dense { a.index() as u64 * types + b.index() as u64 } else { key(a.get(), b.get()) };
        let no_pair = if is_dense { types * types } else { u64::MAX };
        self.keys.clear();
        self.keys.extend(signs.windows(2).map(|pair| cell(pair[0], pair[1])).chain([no_pair]));
        corpus.spans().for_each(|span| self.keys[span.end - 1] = no_pair);
        self.counts.clear();
        if is_dense {
            self.dense.clear();
            self.dense.resize(no_pair as usize + 1, 0);
            self.keys.iter().for_each(|&key| self.dense[key as usize] += 1);
            self.counts.extend(self.keys.iter().map(|&key| self.dense[key as usize]));
        } else {
            let (leaders, counts) = self.tally.count(&self.keys);
            self.counts.extend(leaders.iter().map(|&leader| counts[leader as usize]));
        }
        &self.counts
    }
}
