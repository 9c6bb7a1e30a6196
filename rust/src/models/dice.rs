//! Corpora rolled with seven dice, for the writing rule to judge.

use std::str::FromStr;

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use rustc_hash::FxHashMap;

use crate::counts::equal_keys::{CELLS_PER_KEY, EqualKeys};
use crate::counts::sieve::Sieve;
use crate::counts::{CLogC, PairSums};
use crate::error::{Error, Result};
use crate::random::{Lanes, Stream};
use crate::simd::{bits_where, keep};
use crate::statistics::rule::{c_r, u_r};
use crate::twins::Draws;
use crate::work::Work;
use crate::{dispatch, ensure};

const SHORTEST: usize = 3;
const LONGEST: usize = 14;
const MOST_SIGNS: usize = 1_000_000;
pub const MOST_ROLLS: usize = 1_000_000;
/// The ways in which seven dice fall.
const SEVEN: u32 = 6u32.pow(7);

/// What a sign is.
pub struct Reading {
    pub possible: u32,
    /// The sign of each toss of seven dice, unless all signs are equally likely.
    signs: Option<Vec<u16>>,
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

impl Reading {
    fn uniform(possible: u32) -> Self {
        Self { possible, signs: None }
    }

    /// A function of seven dice that ignores their order, put together from those of four and of three.
    fn combined(worth: fn(u32) -> u32, join: fn(u32, u32) -> u32) -> Self {
        let tosses = |dice: u32| {
            let value = move |toss: u32| (0..dice).map(|die| worth(toss / 6u32.pow(die) % 6 + 1)).reduce(join);
            numbered((0..6u32.pow(dice)).filter_map(value))
        };
        let ((rows, fours), (columns, threes)) = (tosses(4), tosses(3));
        let (table, values) =
            numbered(fours.iter().flat_map(|&four| threes.iter().map(move |&three| join(four, three))));
        let spelled = |row: &[u32]| columns.iter().map(|&column| row[column as usize] as u16).collect();
        let table: Vec<Vec<u16>> = table.chunks(threes.len()).map(spelled).collect();
        let signs = Vec::from_iter(rows.iter().map(|&row| &table[row as usize][..])).concat();
        Self { possible: values.len() as u32, signs: Some(signs) }
    }
}

impl FromStr for Reading {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "sum" => Ok(Self::combined(|face| face, |a, b| a + b)),
            "product" => Ok(Self::combined(|face| face, |a, b| a * b)),
            // An octal digit counts each face.
            "unordered" => Ok(Self::combined(|face| 8u32.pow(face), |a, b| a + b)),
            "ordered" => Ok(Self::uniform(SEVEN)),
            "one-die" => Ok(Self::uniform(6)),
            "die-and-face" => Ok(Self::uniform(7 * 6)),
            _ => Err(Error::Input(format!("there is no reading of the dice called {name:?}"))),
        }
    }
}

#[derive(Default)]
struct Counter {
    table: Vec<u32>,
    tally: EqualKeys,
    sieve: Sieve,
}

impl Counter {
    /// How many keys are distinct; and of the first `counted`, the sum of c log c and how many occur once.
    #[inline(always)]
    fn sums(&mut self, keys: &[u64], possible: u64, counted: usize) -> (usize, u128, usize) {
        let (leaders, counts) = if possible > (CELLS_PER_KEY * keys.len()) as u64 {
            let (leaders, counts) = self.tally.count(keys);
            (Some(leaders), counts)
        } else {
            self.table.clear();
            self.table.resize(possible as usize, 0);
            let table = &mut self.table[..];
            keys.iter().for_each(|&key| table[key as usize] += 1);
            (None, table)
        };
        let types: u32 = counts.iter().map(|&count| count.min(1)).sum();
        for index in counted..keys.len() {
            counts[leaders.map_or(keys[index] as usize, |leaders| leaders[index] as usize)] -= 1;
        }
        let (c_log_c, mut sum, mut once) = (CLogC::default(), 0, counted);
        for count in self.sieve.outside(counts, 0..=1).iter().map(|&index| counts[index as usize]) {
            sum += c_log_c.of(count);
            once -= count as usize;
        }
        (types as usize, sum, once)
    }
}

/// Draws `len` numbers, each exactly uniform below `bound`, by leaving out the random bits that are not.
#[inline(always)]
fn draw<'a, V: Simd>(simd: V, random: &mut Lanes<V>, bound: u32, len: usize, list: &'a mut Vec<u32>) -> &'a mut [u32] {
    list.resize(len + 64, 0);
    let mut found = 0;
    while found < len {
        let mut values = [0; 64];
        for values in values.as_chunks_mut().0 {
            (random.bytes().bitcast::<u32x16<V>>() & (bound.next_power_of_two() - 1)).store_array(values);
        }
        let small = bits_where(
            simd,
            &values,
            #[inline(always)]
            |values| values.simd_lt(bound),
        );
        found = keep(simd, &values, small, list, found);
    }
    &mut list[..len]
}

/// By how much each text exceeds the shortest: uniform given the total. All but one are drawn until the last can make
/// up the rest.
#[inline(always)]
fn draw_excesses<'a, V: Simd>(simd: V, random: &mut Lanes<V>, signs: usize, list: &'a mut Vec<u32>) -> &'a [u32] {
    let (texts, choices) = (text_count(signs), (LONGEST - SHORTEST + 1) as u32);
    loop {
        let others: u32 = draw(simd, random, choices, texts - 1, list).iter().sum();
        list[texts - 1] = ((signs - SHORTEST * texts) as u32).wrapping_sub(others);
        if list[texts - 1] < choices {
            return &list[..texts];
        }
    }
}

/// One thread's room for a roll.
#[derive(Default)]
struct Roll {
    excesses: Vec<u32>,
    tosses: Vec<u32>,
    signs: Vec<u64>,
    keys: Vec<u64>,
    counter: Counter,
}

impl Roll {
    /// The sums over pairs and the number of types of a new corpus of `len` signs.
    #[inline(always)]
    fn measure<V: Simd>(&mut self, simd: V, stream: &mut Stream, reading: &Reading, len: usize) -> (PairSums, usize) {
        let (mut random, possible) = (Lanes::new(simd, stream), u64::from(reading.possible));
        let excesses = draw_excesses(simd, &mut random, len, &mut self.excesses);
        let pairs = len - excesses.len();
        self.signs.resize(len, 0);
        self.keys.resize(pairs, 0);
        let (signs, keys) = (&mut self.signs[..], &mut self.keys[..]);
        let outcomes = if reading.signs.is_some() { SEVEN } else { reading.possible };
        let tosses = signs.iter_mut().zip(&*draw(simd, &mut random, outcomes, len, &mut self.tosses));
        match reading.signs.as_deref() {
            None => tosses.for_each(|(sign, &toss)| *sign = toss.into()),
            Some(table) => tosses.for_each(|(sign, &toss)| *sign = table[toss as usize].into()),
        }
        // Signs are independent, so which ones end the texts does not affect the distribution. The last ones are used.
        for ((key, first), second) in keys.iter_mut().zip(&*signs).zip(&signs[1..]) {
            *key = first * possible + second;
        }
        let mut start = 0;
        for (&excess, &last) in excesses.iter().zip(&signs[pairs..]) {
            start += SHORTEST + excess as usize - 1;
            keys[start - 1] = signs[start - 1] * possible + last;
        }
        let (pair_types, cells, once) = self.counter.sums(keys, possible * possible, pairs);
        let (types, rows, _) = self.counter.sums(signs, possible, pairs);
        (PairSums { rows, cells, pairs, pair_types, once }, types)
    }
}

impl Reading {
    /// Rolls corpora of `signs` signs in texts of average length. Gives each one's C_r, U_r, and pair types per type.
    pub fn roll(&self, signs: usize, draws: &Draws, work: &Work) -> Result<Vec<[f64; 3]>> {
        ensure!((SHORTEST..=MOST_SIGNS).contains(&signs), "a roll has {SHORTEST} to {MOST_SIGNS} signs");
        ensure!(draws.numbers.len() <= MOST_ROLLS, "one call makes at most {MOST_ROLLS} rolls");
        work.map(draws.numbers.len(), Roll::default, |roll, index| {
            let (sums, types) = dispatch!(simd => roll.measure(simd, &mut draws.stream(index), self, signs));
            [c_r(&sums, types), u_r(&sums, types), sums.pair_types as f64 / types as f64]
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
    use crate::testing::assert_uniform_over;

    #[test]
    fn the_published_size_has_the_published_texts() {
        assert_eq!(text_count(638), 75);
        assert!((SHORTEST..999).all(|n| (SHORTEST * text_count(n)..=LONGEST * text_count(n)).contains(&n)));
    }

    #[test]
    fn lengths_are_uniform_given_their_total() {
        let all = (3..=14).flat_map(|a| (3..=14).flat_map(move |b| (3..=14).map(move |c| [a, b, c])));
        let drawn = (0..30_000).map(|index| {
            let (mut stream, mut list) = (Stream::for_test(0, index), Vec::new());
            dispatch!(simd => draw_excesses(simd, &mut Lanes::new(simd, &mut stream), 22, &mut list));
            [0, 1, 2].map(|text| SHORTEST + list[text] as usize)
        });
        assert_uniform_over(all.filter(|lengths| lengths.iter().sum::<usize>() == 22), drawn);
    }
}
