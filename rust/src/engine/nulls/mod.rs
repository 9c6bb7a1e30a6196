//! The nulls, and the driver that measures a statistic on their twins.

mod bytes;
mod deal;
mod groups;
mod trails;

use std::ops::Range;
use std::str::FromStr;

use self::deal::Deal;
use self::groups::Groups;
use self::trails::{Trails, Walk};
use super::{Arrangement, Ranked, Sign};
use crate::error::{Error, Result};
use crate::random::Stream;
use crate::work::Work;

/// What a twin keeps, besides the text lengths and the corpus's sign counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Null {
    /// Nothing more.
    Corpus,
    /// Each text's own signs.
    Within,
    /// The signs at each position, among texts of one length.
    Position,
    /// Each text's pair counts and first sign.
    Pairs,
}

impl FromStr for Null {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "corpus" => Ok(Self::Corpus),
            "within" => Ok(Self::Within),
            "position" => Ok(Self::Position),
            "pairs" => Ok(Self::Pairs),
            _ => Err(Error::Input(format!("there is no null called {name:?}"))),
        }
    }
}

/// Which twins to draw. A twin depends on the seed and its number alone, so ranges may be drawn anywhere.
#[derive(Clone, Debug)]
pub struct Draws {
    pub seed: u64,
    pub numbers: Range<usize>,
}

impl Draws {
    pub fn stream(&self, index: usize) -> Stream {
        Stream::new(self.seed, (self.numbers.start + index) as u64)
    }
}

enum Shuffle<S> {
    Deal(Deal<S>),
    Groups(Groups<S>),
    Trails(Trails<S>),
}

pub struct Twins<'a, S> {
    ranked: &'a Ranked<'a, S>,
    shuffle: Shuffle<S>,
}

/// One thread's room for a twin.
#[derive(Default)]
struct Scratch<S> {
    signs: Vec<S>,
    spare: Vec<S>,
    walk: Walk,
    marked: Vec<S>,
}

impl<'a, S: Sign> Twins<'a, S> {
    pub fn new(ranked: &'a Ranked<'a, S>, null: Null) -> Self {
        let observed = ranked.observed();
        let texts = ranked.corpus().movable_spans().map(|span| &observed.signs[span]);
        let shuffle = match null {
            Null::Corpus => Shuffle::Deal(Deal::new(texts, ranked.counts().len())),
            Null::Within => Shuffle::Groups(Groups::of_texts(texts)),
            Null::Position => Shuffle::Groups(Groups::of_positions(texts)),
            Null::Pairs => Shuffle::Trails(Trails::new(texts, ranked.counts().len())),
        };
        Self { ranked, shuffle }
    }

    /// Calls `statistic(state, twin, row)` on each twin. Returns the rows of `width` values end to end, and the
    /// threads' states, on the terms of [`Work::fill`].
    pub fn measure<State: Send, T: Clone + Default + Send>(
        &self,
        draws: &Draws,
        work: &Work,
        width: usize,
        new_state: impl Fn() -> State + Sync,
        statistic: impl Fn(&mut State, Arrangement<'_, S>, &mut [T]) + Sync,
    ) -> Result<(Vec<T>, Vec<State>)> {
        let mut rows = vec![T::default(); draws.numbers.len() * width];
        let states = work.fill(
            &mut rows,
            width,
            || (Scratch::default(), new_state()),
            |(scratch, state), index, row| statistic(state, self.draw(&mut draws.stream(index), scratch), row),
        )?;
        Ok((rows, states.into_iter().map(|(_, state)| state).collect()))
    }

    fn draw<'s>(&'s self, stream: &mut Stream, scratch: &'s mut Scratch<S>) -> Arrangement<'s, S> {
        let Scratch { signs, spare, walk, marked } = scratch;
        let mut signs = match &self.shuffle {
            Shuffle::Deal(deal) => deal.draw(stream, signs, spare),
            Shuffle::Groups(groups) => groups.draw(stream, signs, spare),
            Shuffle::Trails(trails) => trails.draw(stream, signs, walk),
        };
        let observed = self.ranked.observed();
        if self.ranked.corpus().is_marked() {
            if marked.is_empty() {
                marked.extend_from_slice(&observed);
            }
            for span in self.ranked.corpus().movable_spans() {
                let text = signs.split_off(..span.len()).expect("a twin has every movable sign");
                marked[span].copy_from_slice(text);
            }
            signs = marked;
        }
        Arrangement { signs, ..observed }
    }
}

#[cfg(test)]
mod tests;
