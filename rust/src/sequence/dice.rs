//! Corpora rolled with seven dice, for the writing rule to judge.

use std::str::FromStr;

use rustc_hash::FxHashMap;

use super::tally::Tally;
use crate::engine::{CLogC, Draws, PairFigures};
use crate::ensure;
use crate::error::{Error, Result};
use crate::random::Stream;
use crate::work::Work;

const SHORTEST: usize = 3;
const LONGEST: usize = 14;
const MOST_SIGNS: usize = 1_000_000;
pub const MOST_ROLLS: usize = 1_000_000;
/// The ways in which three, four and seven dice fall.
const THREE: u32 = 6u32.pow(3);
const FOUR: u32 = 6u32.pow(4);
const SEVEN: u32 = THREE * FOUR;
/// The most keys that get a counter each.
const WIDEST_TABLE: u64 = 1 << 20;

/// What a sign is.
pub enum Reading {
    /// One of so many equally likely outcomes.
    Uniform(u32),
    /// A function of seven dice that ignores their order.
    Combined(Combined),
}

/// A toss's sign, looked up by the values of its first four and last three dice.
pub struct Combined {
    rows: Vec<u32>,
    columns: Vec<u32>,
    signs: Vec<u32>,
    possible: u32,
}

/// A number for each value, by first appearance, and the value of each number.
fn numbered(values: impl Iterator<Item = u32>) -> (Vec<u32>, Vec<u32>) {
    let (mut numbers, mut distinct) = (FxHashMap::default(), Vec::new());
    let number = |value| {
        *numbers.entry(value).or_insert_with(|| {
            distinct.push(value);
            distinct.len() as u32 - 1
        })
    };
    (values.map(number).collect(), distinct)
}

impl Combined {
    fn new(worth: fn(u32) -> u32, join: fn(u32, u32) -> u32) -> Self {
        let tosses = |dice: u32| {
            let value = move |toss: u32| (0..dice).map(|die| worth(toss / 6u32.pow(die) % 6 + 1)).reduce(join);
            numbered((0..6u32.pow(dice)).filter_map(value))
        };
        let ((rows, fours), (columns, threes)) = (tosses(4), tosses(3));
        let (signs, values) =
            numbered(fours.iter().flat_map(|&four| threes.iter().map(move |&three| join(four, three))));
        let rows = rows.iter().map(|row| row * threes.len() as u32).collect();
        Self { rows, columns, signs, possible: values.len() as u32 }
    }

    #[inline(always)]
    fn sign(&self, toss: u32) -> u32 {
        self.signs[(self.rows[(toss / THREE) as usize] + self.columns[(toss % THREE) as usize]) as usize]
    }
}

impl FromStr for Reading {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "sum" => Ok(Self::Combined(Combined::new(|face| face, |a, b| a + b))),
            "product" => Ok(Self::Combined(Combined::new(|face| face, |a, b| a * b))),
            // An octal digit counts each face.
            "unordered" => Ok(Self::Combined(Combined::new(|face| 8u32.pow(face), |a, b| a + b))),
            "ordered" => Ok(Self::Uniform(SEVEN)),
            "one-die" => Ok(Self::Uniform(6)),
            "die-and-face" => Ok(Self::Uniform(7 * 6)),
            _ => Err(Error::Input(format!("there is no reading of the dice called {name:?}"))),
        }
    }
}

#[derive(Default)]
struct Counter {
    /// Zero between calls.
    table: Vec<u32>,
    tally: Tally,
}

/// The sum of c log c over some keys' counts, how many keys occur, and how many once.
type Sums = (u128, usize, usize);

impl Counter {
    #[inline(always)]
    fn sums(&mut self, keys: &[u64], possible: u64) -> Sums {
        let c_log_c = CLogC::default();
        let add = |(sum, types, once): Sums, count| {
            (sum + c_log_c.of(count), types + usize::from(count > 0), once + usize::from(count == 1))
        };
        if possible > WIDEST_TABLE {
            return self.tally.count(keys).1.iter().copied().fold((0, 0, 0), add);
        }
        self.table.resize(self.table.len().max(possible as usize), 0);
        let table = &mut self.table[..possible as usize];
        keys.iter().for_each(|&key| table[key as usize] += 1);
        if table.len() <= keys.len() {
            return table.iter_mut().map(std::mem::take).fold((0, 0, 0), add);
        }
        keys.iter().map(|&key| std::mem::take(&mut table[key as usize])).fold((0, 0, 0), add)
    }
}

/// Lengths that are uniform given their total: all but one are drawn until the last can make up the rest.
fn draw_lengths(stream: &mut Stream, lengths: &mut [usize], signs: usize) {
    loop {
        lengths[1..].fill_with(|| SHORTEST + stream.below((LONGEST - SHORTEST + 1) as u32) as usize);
        lengths[0] = signs.saturating_sub(lengths[1..].iter().sum());
        if (SHORTEST..=LONGEST).contains(&lengths[0]) {
            return;
        }
    }
}

impl Reading {
    pub fn possible(&self) -> u32 {
        match self {
            Self::Uniform(possible) => *possible,
            Self::Combined(combined) => combined.possible,
        }
    }

    /// Rolls corpora of `signs` signs in texts of average length, and records each one's figures and number of types.
    pub fn roll<T: Send>(
        &self,
        signs: usize,
        draws: &Draws,
        work: &Work,
        record: impl Fn(PairFigures, usize) -> T + Sync,
    ) -> Result<Vec<T>> {
        ensure!((SHORTEST..=MOST_SIGNS).contains(&signs), "a roll has {SHORTEST} to {MOST_SIGNS} signs");
        ensure!(draws.numbers.len() <= MOST_ROLLS, "one call makes at most {MOST_ROLLS} rolls");
        let (texts, possible) = (text_count(signs), u64::from(self.possible()));
        let new_state = || (vec![0; texts], vec![0u64; signs], vec![0u64; signs - texts], Counter::default());
        work.map(draws.numbers.len(), new_state, |(lengths, rolled, keys, counter), index| {
            let mut stream = draws.stream(index);
            draw_lengths(&mut stream, lengths, signs);
            match self {
                Self::Uniform(possible) => rolled.fill_with(|| stream.below(*possible).into()),
                Self::Combined(combined) => rolled.fill_with(|| combined.sign(stream.below(SEVEN)).into()),
            }
            // The signs are independent, so it is all one which of them end a text. Here they are the last ones.
            let (mut start, pairs) = (0, keys.len());
            for (key, pair) in keys.iter_mut().zip(rolled.windows(2)) {
                *key = pair[0] * possible + pair[1];
            }
            for (length, &last) in lengths.iter().zip(&rolled[pairs..]) {
                start += length - 1;
                keys[start - 1] = rolled[start - 1] * possible + last;
            }
            let (cells, pair_types, once) = counter.sums(keys, possible * possible);
            let entropy = CLogC::entropy(counter.sums(&rolled[..pairs], possible).0, cells, pairs);
            record(PairFigures { entropy, pairs, pair_types, once }, counter.sums(rolled, possible).1)
        })
    }
}

/// The nearest number of texts of average length.
fn text_count(signs: usize) -> usize {
    ((4 * signs + SHORTEST + LONGEST) / (2 * (SHORTEST + LONGEST))).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::testing::assert_uniform_over;

    #[test]
    fn the_published_size_has_the_published_texts() {
        assert_eq!(text_count(638), 75);
        assert!((SHORTEST..999).all(|n| (SHORTEST * text_count(n)..=LONGEST * text_count(n)).contains(&n)));
    }

    #[test]
    fn lengths_are_uniform_given_their_total() {
        let all = (3..=14).flat_map(|a| (3..=14).flat_map(move |b| (3..=14).map(move |c| [a, b, c])));
        let drawn = (0..30_000).map(|index| {
            let mut lengths = [0; 3];
            draw_lengths(&mut Stream::new(0, index), &mut lengths, 22);
            lengths
        });
        assert_uniform_over(all.filter(|lengths| lengths.iter().sum::<usize>() == 22), drawn);
    }
}
