//! Texts that may be copies of others, judged by which signs they have and never by the order of those signs.

use foldhash::HashSet;

use crate::corpus::Corpus;
use crate::random::split_mix;

/// In longer texts nearly any few signs occur together, so that says nothing about copying.
const LONGEST: usize = 50;
/// A fragment is compared with at most this many texts, which keeps the time linear.
const MOST_COMPARED: usize = 4096;

/// Which texts to keep: of those with equal signs, the one that comes first in `turns`; and no fragment, a short text
/// at a gap whose signs another short text has too.
pub fn originals(corpus: &Corpus, turns: &[u32]) -> Vec<bool> {
    let texts: Vec<&[u32]> = corpus.texts().collect();
    let (mut kept, mut seen) = (vec![false; texts.len()], HashSet::default());
    for &text in turns {
        let hash = texts[text as usize].iter().map(|&sign| split_mix(0, sign as usize)).fold(0, u64::wrapping_add);
        kept[text as usize] |= seen.insert(hash);
    }
    if !corpus.has_gaps() {
        return kept;
    }
    let short = Vec::from_iter((0..texts.len()).filter(|&text| kept[text] && texts[text].len() <= LONGEST));
    // For each sign, the texts that have it, with a bit set for each of their signs: a quick way to rule most out.
    let mut holders: Vec<Vec<(u64, usize)>> = vec![Vec::new(); corpus.types()];
    let bits = |text: usize| texts[text].iter().fold(0u64, |bits, &sign| bits | 1 << (sign % 64));
    for &text in &short {
        let holder = (bits(text), text);
        for &sign in texts[text] {
            if holders[sign as usize].last() != Some(&holder) {
                holders[sign as usize].push(holder);
            }
        }
    }
    let count = |text: usize, sign: &u32| texts[text].iter().filter(|&other| other == sign).count();
    for text in short.into_iter().filter(|&text| corpus.gaps(text) != [false; 2]) {
        let fewest = texts[text].iter().map(|&sign| &holders[sign as usize]).min_by_key(|holders| holders.len());
        let own = bits(text);
        kept[text] = !fewest.into_iter().flatten().take(MOST_COMPARED).any(|&(theirs, other)| {
            own & !theirs == 0
                && other != text
                && texts[text].iter().all(|sign| count(text, sign) <= count(other, sign))
        });
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fragment_of_another_text_is_no_original() {
        let corpus = Corpus::spelled(&["abcd", "dcba", "cb", "bc", "bb", "ad", "de"]);
        let gaps = [false, false, true, true, true, false, true].map(|gap| [gap, false]);
        let kept = originals(&corpus.with_gaps(gaps.to_vec()).unwrap(), &[1, 0, 2, 3, 4, 5, 6]);
        assert_eq!(kept, [false, true, false, false, true, true, true]);
    }
}
