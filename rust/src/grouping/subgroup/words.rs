//! Twins of a word list, in which languages trade whole words. Roots that compete for a concept then still do.

use super::table::Table;
use crate::ensure;
use crate::error::Result;
use crate::random::Stream;

/// A word's kind has a bit for each sort of root in it: its concept's commonest, another shared one, an unshared one.
const KINDS: usize = 8;
/// The kind of a word that is missing or doubtful, and is never traded.
const FIXED: u8 = KINDS as u8;

/// A word is all that one language has for one concept.
pub struct WordList {
    cells: Vec<i8>,
    concepts: Vec<u32>,
    languages: usize,
    /// For each language, the kind of its word for each concept.
    kinds: Vec<Vec<u8>>,
}

/// For each language and concept, the language whose word it now holds.
pub type Deal = Vec<Vec<u16>>;

impl WordList {
    /// `cells` is as for a `Table`, and `concepts` numbers the concept of each root.
    pub fn new(cells: Vec<i8>, languages: usize, concepts: Vec<u32>) -> Result<Self> {
        let roots = Table::new(&cells, languages)?.roots();
        let in_range = concepts.iter().all(|&concept| (concept as usize) < roots);
        ensure!(concepts.len() == roots && in_range, "each root needs a concept, numbered from 0");
        let rows = || cells.chunks_exact(languages).zip(concepts.iter().map(|&concept| concept as usize));
        let frequency = |root: &[i8]| root.iter().filter(|&&cell| cell == 1).count();
        let mut highest = vec![0; rows().map(|(_, concept)| concept + 1).max().unwrap_or(0)];
        rows().for_each(|(root, concept)| highest[concept] = highest[concept].max(frequency(root)));
        let mut kinds = vec![vec![0; highest.len()]; languages];
        for (root, concept) in rows() {
            let sort = match frequency(root) {
                1 => 1,
                count if count < highest[concept] => 2,
                _ => 4,
            };
            for (kinds, &cell) in kinds.iter_mut().zip(root) {
                kinds[concept] |= [FIXED, 0, sort][(cell + 1) as usize];
            }
        }
        Ok(Self { cells, concepts, languages, kinds })
    }

    /// Every language with its own words.
    pub fn given(&self) -> Deal {
        self.kinds.iter().zip(0..).map(|(kinds, language)| vec![language; kinds.len()]).collect()
    }

    /// Pairs the languages at random. Each pair deals its words anew, so that both keep their number of each kind.
    ///
    /// A conservative language thus keeps as many of the commonest roots. The step is as likely as its reverse.
    pub fn trade(&self, deal: &mut Deal, stream: &mut Stream) {
        let mut order: Vec<usize> = (0..self.languages).collect();
        stream.shuffle(&mut order);
        let mut offers = Vec::new();
        for &[first, second] in order.as_chunks().0 {
            // A market holds the concepts whose two words are of the same two kinds.
            let (mut left, mut owed) = ([0; KINDS * KINDS], [0; KINDS * KINDS]);
            offers.clear();
            for (concept, (&own, &other)) in deal[first].iter().zip(&deal[second]).enumerate() {
                let [own, other] = [own, other].map(|source| self.kinds[source as usize][concept] as usize);
                if own.max(other) < KINDS {
                    let market = own.min(other) * KINDS + own.max(other);
                    left[market] += 1;
                    owed[market] += u32::from(own > other);
                    offers.push((concept, market, own.cmp(&other)));
                }
            }
            for &(concept, market, rank) in &offers {
                let swaps = if rank.is_eq() {
                    stream.below(2) == 1
                } else {
                    let takes = stream.below(left[market]) < owed[market];
                    left[market] -= 1;
                    owed[market] -= u32::from(takes);
                    takes != rank.is_gt()
                };
                if swaps {
                    (deal[first][concept], deal[second][concept]) = (deal[second][concept], deal[first][concept]);
                }
            }
        }
    }

    pub fn table(&self, deal: &Deal) -> Table {
        let mut cells = Vec::with_capacity(self.cells.len());
        for (root, &concept) in self.cells.chunks_exact(self.languages).zip(&self.concepts) {
            cells.extend(deal.iter().map(|sources| root[sources[concept as usize] as usize]));
        }
        Table::new(&cells, self.languages).expect("the same cells made a table before")
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::random::assert_fits;

    #[test]
    fn trades_reach_every_deal_with_the_same_kinds_equally_often() {
        // In two concepts one of three languages has its own root, and the third concept's last word is missing.
        let cells = [[1, 1, 0], [0, 0, 1], [0, 1, 1], [1, 0, 0], [1, 1, -1]].concat();
        let (list, mut seen) = (WordList::new(cells, 3, vec![0, 0, 1, 1, 2]).unwrap(), HashMap::new());
        for replicate in 0..8000 {
            let (mut deal, mut stream) = (list.given(), Stream::for_test(1, replicate));
            (0..60).for_each(|_| list.trade(&mut deal, &mut stream));
            *seen.entry(deal).or_insert(0.0) += 1.0;
        }
        // The unshared words lie in 2 ways, and each concept's two shared words in 2.
        assert_eq!(seen.len(), 16);
        assert_fits(seen.into_values().map(|count| (count, 500.0)));
    }
}
