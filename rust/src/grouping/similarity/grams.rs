//! Every occurrence of an n-gram as one exact key, sorted so that counting is reading off runs.

use rustc_hash::FxHashMap;

use crate::corpus::Corpus;
use crate::error::Result;
use crate::random::Stream;
use crate::work::Work;

/// The counters of a wider digit would not stay in the nearest cache.
const DIGIT_BITS: u32 = 12;

/// Keys in rising order, each an n-gram's number above `document_bits` bits of a document's number.
pub struct Occurrences {
    pub keys: Vec<u64>,
    pub document_bits: u32,
}

/// The texts of `n` signs or more are the documents. With a `stream`, each is shuffled first.
pub fn occurrences(corpus: &Corpus, n: usize, stream: Option<Stream>, work: &Work) -> Result<Occurrences> {
    let spans = corpus.spans().filter(|span| span.len() >= n);
    let shuffled = stream.map(|mut stream| {
        let mut signs = corpus.signs().to_vec();
        spans.clone().for_each(|span| stream.shuffle(&mut signs[span]));
        signs
    });
    let signs = shuffled.as_deref().unwrap_or(corpus.signs());

    // An n-gram is a number in base `types`, made dense again whenever it would outgrow its key.
    let types = corpus.types() as u64;
    let mut keys: Vec<u64> = signs.iter().map(|&sign| sign.into()).collect();
    let mut bound = types;
    for ahead in 1..n.min(signs.len()) {
        work.check()?;
        if bound.checked_mul(types).is_none() {
            bound = renumber(&mut keys);
        }
        keys.iter_mut().zip(&signs[ahead..]).for_each(|(key, &sign)| *key = *key * types + u64::from(sign));
        bound *= types;
    }
    let document_bits = bits(spans.clone().count() as u64);
    if bits(bound) + document_bits > u64::BITS {
        bound = renumber(&mut keys);
    }

    // Leave out the windows that run past the end of a document.
    let mut kept = 0;
    for (span, document) in spans.zip(0..) {
        let windows = span.len() + 1 - n;
        keys.copy_within(span.start..span.start + windows, kept);
        keys[kept..kept + windows].iter_mut().for_each(|key| *key = *key << document_bits | document);
        kept += windows;
    }
    keys.truncate(kept);
    Ok(Occurrences { keys: sort(keys, document_bits, bits(bound), work)?, document_bits })
}

/// The bits that numbers below `bound` need.
fn bits(bound: u64) -> u32 {
    u64::BITS - bound.saturating_sub(1).leading_zeros()
}

fn renumber(keys: &mut [u64]) -> u64 {
    let mut numbers = FxHashMap::default();
    for key in keys {
        let next = numbers.len() as u64;
        *key = *numbers.entry(*key).or_insert(next);
    }
    numbers.len() as u64
}

/// A radix sort by the `width` bits from `low` up. It is stable, so documents stay in order for free.
fn sort(mut keys: Vec<u64>, low: u32, width: u32, work: &Work) -> Result<Vec<u64>> {
    let passes = width.div_ceil(DIGIT_BITS);
    let mut spare = vec![0; keys.len()];
    for pass in 0..passes {
        work.check()?;
        let digit_bits = width.div_ceil(passes);
        let digit = |key: u64| (key >> (low + pass * digit_bits)) as usize & ((1 << digit_bits) - 1);
        let mut places = [0u32; 1 << DIGIT_BITS];
        keys.iter().for_each(|&key| places[digit(key)] += 1);
        let mut start = 0;
        for place in &mut places {
            (*place, start) = (start, start + *place);
        }
        for &key in &keys {
            let place = &mut places[digit(key)];
            spare[*place as usize] = key;
            *place += 1;
        }
        std::mem::swap(&mut keys, &mut spare);
    }
    Ok(keys)
}
