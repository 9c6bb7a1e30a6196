//! Repeated signs and repeated texts.

use foldhash::HashSet;

use crate::corpus::Corpus;

/// Sproat's repetition rate: of the signs that repeat an earlier one of their text, the share that follow it directly.
pub fn rate(corpus: &Corpus) -> Option<f64> {
    // One more than the latest text that each sign was seen in.
    let mut seen_in = vec![0u32; corpus.types()];
    let (mut repeats, mut adjacent) = (0, 0);
    for (number, text) in (1..).zip(corpus.texts()) {
        repeats +=
            text.iter().filter(|&&sign| std::mem::replace(&mut seen_in[sign as usize], number) == number).count();
        adjacent += text.windows(2).filter(|pair| pair[0] == pair[1]).count();
    }
    (repeats > 0).then(|| adjacent as f64 / repeats as f64)
}

pub fn repeats_earlier_text(corpus: &Corpus) -> Vec<bool> {
    let mut seen = HashSet::default();
    corpus.texts().map(|text| !seen.insert(text)).collect()
}
