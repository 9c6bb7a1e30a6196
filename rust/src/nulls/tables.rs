//! Long texts with few types: draw a twin's table of pairs without drawing the twin.
//!
//! By the BEST theorem, an arrangement of a text is a tree of each sign's last exit together with the order of its other
//! exits. The tree comes from a random Prüfer code, and the other exits form a random table with fixed margins. The
//! cost is about types² hypergeometric draws a text, whatever its length.

use super::{Kind, Null};
use crate::corpus::Corpus;
use crate::counts::{CLogC, PairSums, Repeats};
use crate::random::Stream;

/// One hypergeometric draw takes about as long as dealing and counting this many signs.
const SIGNS_PER_DRAW: usize = 300;

#[derive(Clone)]
pub struct Tables<'a> {
    corpus: &'a Corpus,
    /// The types that move, which leaves out markers.
    types: usize,
    /// Each text's counts, if the null keeps them.
    kept_counts: Option<Vec<u32>>,
    /// The last row counts first signs, and the last column last signs.
    table: Vec<u32>,
    undealt: Vec<u32>,
    counts: Vec<u32>,
    /// How often each type has yet to be entered.
    entries: Vec<u32>,
    code: Vec<usize>,
    /// For each type, one more than its mentions in the rest of the code; zero once it has its last exit.
    degrees: Vec<u32>,
}

impl<'a> Tables<'a> {
    /// The sampler, if it serves this null and beats shuffling. That must not depend on the machine, or seeds would
    /// not repeat.
    pub fn if_quicker(corpus: &'a Corpus, null: &Null) -> Option<Self> {
        let serves =
            null.kind == Kind::Within || (null.kind == Kind::Corpus && null.strata.is_empty() && !null.distinct);
        let draws = corpus.types().saturating_pow(2).saturating_mul(corpus.text_count());
        let pays = draws <= corpus.len() / SIGNS_PER_DRAW;
        (serves && pays && !(corpus.is_marked() && corpus.has_gaps())).then(|| Self::new(corpus, null.kind))
    }

    fn new(corpus: &'a Corpus, kind: Kind) -> Self {
        let types = corpus.types() - 2 * usize::from(corpus.is_marked());
        let kept_counts = (kind == Kind::Within).then(|| {
            let mut counts = vec![0; corpus.text_count() * types];
            for (span, counts) in corpus.movable_spans().zip(counts.chunks_mut(types)) {
                corpus.signs()[span].iter().for_each(|&sign| counts[sign as usize] += 1);
            }
            counts
        });
        let [undealt, counts, entries, degrees] = std::array::from_fn(|_| vec![0; types]);
        let table = vec![0; (types + 1) * (types + 1)];
        Self { corpus, types, kept_counts, table, undealt, counts, entries, code: Vec::new(), degrees }
    }

    pub fn draw(&mut self, stream: &mut Stream) -> PairSums {
        self.draw_table(stream);
        let c_log_c = CLogC::default();
        let side = self.types + usize::from(self.corpus.is_marked());
        let (mut repeats, mut rows) = (Repeats::default(), 0);
        for row in self.table.chunks(self.types + 1).take(side) {
            repeats =
                row[..side].iter().filter(|&&count| count > 1).fold(repeats, |sum, &count| sum.add(c_log_c, count, 1));
            rows += c_log_c.of(row[..side].iter().sum());
        }
        repeats.with_rows(rows, self.corpus.pair_count())
    }

    fn draw_table(&mut self, stream: &mut Stream) {
        self.table.fill(0);
        self.undealt.copy_from_slice(&self.corpus.counts()[..self.types]);
        for (text, span) in self.corpus.movable_spans().enumerate() {
            match &self.kept_counts {
                Some(kept) => self.counts.copy_from_slice(&kept[text * self.types..][..self.types]),
                None => stream.take_from(&mut self.undealt, span.len() as u32, |sign, count| self.counts[sign] = count),
            }
            self.add_last_exits(stream, span.len() as u32);
            // What leaves the marker is the text's first sign.
            let exits = self.counts.iter().map(|count| count.saturating_sub(1)).chain([1]);
            for (row, exits) in self.table.chunks_mut(self.types + 1).zip(exits) {
                stream.take_from(&mut self.entries, exits, |sign, count| row[sign] += count);
            }
        }
    }

    /// Draws the tree of last exits, which leads to an end marker.
    fn add_last_exits(&mut self, stream: &mut Stream, len: u32) {
        self.entries.copy_from_slice(&self.counts);
        self.degrees.iter_mut().zip(&self.counts).for_each(|(degree, &count)| *degree = count.min(1));
        self.code.clear();
        for drawn in 0..self.degrees.iter().sum::<u32>() - 1 {
            let (mut place, mut sign) = (stream.below(len - drawn), 0);
            while place >= self.entries[sign] {
                place -= self.entries[sign];
                sign += 1;
            }
            self.entries[sign] -= 1;
            self.degrees[sign] += 1;
            self.code.push(sign);
        }
        for &parent in self.code.iter().chain([&self.types]) {
            let leaf = self.degrees.iter().position(|&degree| degree == 1).expect("a tree has a leaf");
            self.degrees[leaf] = 0;
            self.table[leaf * (self.types + 1) + parent] += 1;
            if let Some(degree) = self.degrees.get_mut(parent) {
                *degree -= 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::statistics::rule::c_r;
    use crate::testing::{arrangements, assert_uniform_over, naive_pairs};
    use crate::twins::{self, Draws, Needs, Ranked};
    use crate::work::Work;

    #[test]
    fn tables_are_as_likely_as_under_full_enumeration() {
        for texts in [&["aabbcab"][..], &["aaaab"], &["aba", "c", "bba"], &["ab", "cd", "ae"], &["aaa"]] {
            let corpus = Corpus::spelled(texts);
            let (side, marked) = (corpus.types() + 1, corpus.with_markers());
            for null in [Kind::Corpus, Kind::Within] {
                let outcomes = arrangements(&marked, null).into_iter().map(|signs| {
                    let mut table = vec![0; side * side];
                    for ((a, b), count) in naive_pairs(&marked, &signs, 1) {
                        table[a as usize * side + (b as usize).min(side - 1)] = count;
                    }
                    table
                });
                let mut tables = Tables::new(&corpus, null);
                let drawn = (0..60_000).map(|index| {
                    tables.draw_table(&mut Stream::for_test(3, index));
                    tables.table.clone()
                });
                assert_uniform_over(outcomes, drawn);
            }
        }
    }

    #[test]
    fn long_texts_agree_with_the_shuffling_kernels() {
        const DRAWS: usize = 4000;
        let mut stream = Stream::for_test(4, 0);
        let mut codes: Vec<u32> = (0..30_000).map(|_| stream.below(7) / 2).collect();
        [5, 9000, 9001].into_iter().for_each(|place| codes[place] = 4);
        let one = Corpus::number(codes.clone(), 5, [30_000]).unwrap().0;
        let several = Corpus::number(codes, 5, [17_000, 1, 2, 12_997]).unwrap().0;
        for (corpus, null) in [
            (&one, Kind::Corpus),
            (&several, Kind::Corpus),
            (&several, Kind::Within),
            (&several.with_markers(), Kind::Corpus),
        ] {
            let mut tables = Tables::new(corpus, null);
            let direct: Vec<_> =
                (0..DRAWS as u64).map(|index| Some(tables.draw(&mut Stream::for_test(5, index)))).collect();
            let (ranked, draws) = (Ranked::new(corpus), Draws { seed: 6, numbers: 0..DRAWS });
            let each = |(): &mut (), twin: &mut twins::Twin, row: &mut [_]| row[0] = Some(twin.pair_sums(1));
            let shuffled = twins::measure(&ranked, &null.into(), &draws, &Work::new(1), (Needs::Signs, 1), || (), each)
                .unwrap()
                .rows;
            for figure in [PairSums::entropy, |sums: &PairSums| c_r(sums, 5)] {
                let [a, b] = [&direct, &shuffled].map(|all| {
                    let mut values: Vec<f64> = all.iter().flatten().map(figure).collect();
                    values.sort_by(f64::total_cmp);
                    values
                });
                let gap = |x: &f64| a.partition_point(|y| y <= x).abs_diff(b.partition_point(|y| y <= x));
                // Kolmogorov-Smirnov: two samples of n differ by 2.7 sqrt(2n) once in a million times.
                assert!((a.iter().chain(&b).map(gap).max().unwrap() as f64) < 2.7 * f64::sqrt(2.0 * DRAWS as f64));
            }
        }
    }
}
