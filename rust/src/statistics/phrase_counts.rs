//! Counting given phrases, all in one reading, by Aho and Corasick's automaton. They are given as in `phrase_search`.

use rustc_hash::FxHashMap;

use super::family_wise::{Family, FamilyWise};
use super::phrase_search::{LONGEST_PHRASE, numbers};
use super::{Meter, Settings};
use crate::corpus::MAX_SIGNS;
use crate::error::Result;
use crate::twins::{Ranked, Sign, Twin};
use crate::{ensure, with_signs};

/// A state is the opening of some phrase. Shorter ones come first, and 0 is the empty one.
pub struct Phrases {
    numbers: Vec<u32>,
    next: FxHashMap<(u32, u32), u32>,
    /// The longest proper suffix of each state that is a state too.
    links: Vec<u32>,
    /// With few signs, the step from every state by every rank, which needs no search. Otherwise empty.
    steps: Vec<u32>,
    longest: usize,
    /// For each place: whether a text starts there, and the longest state that ends there.
    opens: Vec<bool>,
    reached: Vec<u32>,
}

pub(super) const MOST_STEPS: usize = 1 << 24;
const LANES: usize = 8;

impl Phrases {
    fn step(&self, mut state: u32, number: u32) -> u32 {
        loop {
            match self.next.get(&(state, number)) {
                Some(&next) => return next,
                None if state == 0 => return 0,
                None => state = self.links[state as usize],
            }
        }
    }

    fn tabulate(&mut self) {
        let types = self.numbers.len();
        let ranks: FxHashMap<u32, usize> = self.numbers.iter().copied().zip(0..).collect();
        self.steps = vec![0; self.links.len() * types];
        for (&(state, number), &next) in &self.next {
            if let Some(rank) = ranks.get(&number) {
                self.steps[state as usize * types + rank] = next;
            }
        }
        for (state, &link) in self.links.iter().enumerate().skip(1) {
            let (earlier, own) = self.steps.split_at_mut(state * types);
            for (step, &inherited) in own.iter_mut().zip(&earlier[link as usize * types..][..types]) {
                *step = if *step == 0 { inherited } else { *step };
            }
        }
    }

    /// Fills `reached`. Each step waits for memory, so several stretches of the corpus are read side by side.
    fn read<S: Sign>(&mut self, signs: &[S]) {
        let (stretch, mut states) = (signs.len().div_ceil(LANES), [0; LANES]);
        // Each lane starts early enough to be in the right state when its own stretch begins.
        for step in 0..self.longest + stretch {
            for (lane, state) in states.iter_mut().enumerate() {
                let place = (lane * stretch + step).wrapping_sub(self.longest);
                let Some(sign) = signs.get(place) else { continue };
                *state *= u32::from(!self.opens[place]);
                *state = match self.steps.get(*state as usize * self.numbers.len() + sign.index()) {
                    Some(&next) => next,
                    None => self.step(*state, self.numbers[sign.index()]),
                };
                // What a lane writes before its stretch, the lane that owns the place writes over later.
                self.reached[place] = *state;
            }
        }
    }
}

pub type PhraseCounts = FamilyWise<Phrases>;

impl Family for Phrases {
    fn new(settings: &Settings, ranked: &Ranked) -> Result<(Self, Vec<u32>, usize)> {
        let (longest, rows) = (settings.whole("longest", 1..=LONGEST_PHRASE)?, settings.numbers("phrases")?);
        ensure!(rows.len() % longest == 0, "each phrase must be padded to the longest");
        let numbers = numbers(settings, ranked)?;
        let (mut opens, reached) = (vec![false; ranked.corpus().len()], vec![0; ranked.corpus().len()]);
        ranked.corpus().spans().for_each(|span| opens[span.start] = true);
        let mut phrases =
            Self { numbers, next: FxHashMap::default(), links: vec![0], steps: Vec::new(), longest, opens, reached };
        let mut states = vec![0; rows.len() / longest];
        for place in 0..longest {
            for (state, row) in states.iter_mut().zip(rows.chunks(longest)).filter(|each| each.1[place] != 0.0) {
                let (from, number, unused) = (*state, row[place] as u32, phrases.links.len() as u32);
                *state = *phrases.next.entry((from, number)).or_insert(unused);
                if *state == unused {
                    let link = if from == 0 { 0 } else { phrases.step(phrases.links[from as usize], number) };
                    phrases.links.push(link);
                }
            }
        }
        let len = phrases.links.len();
        if len * phrases.numbers.len() <= MOST_STEPS {
            phrases.tabulate();
        }
        Ok((phrases, states, len))
    }

    fn count(&mut self, twin: &mut Twin, counts: &mut [u32]) {
        counts.fill(0);
        with_signs!(twin.signs(), signs => self.read(signs));
        self.reached.iter().for_each(|&state| counts[state as usize] += 1);
        for (state, &link) in self.links.iter().enumerate().skip(1).rev() {
            counts[link as usize] += counts[state];
        }
    }
}

/// For each phrase: its count, how many whole texts hold it, and the first `named` of them, or NaN. The setting
/// `wholes` gives the whole text that each text is a piece of.
pub struct PhraseTexts {
    phrases: Phrases,
    states: Vec<u32>,
    wholes: Vec<usize>,
    named: usize,
}

impl Meter for PhraseTexts {
    fn new(settings: &Settings, ranked: &Ranked) -> Result<Self> {
        let ((phrases, states, _), wholes) =
            (Phrases::new(settings, ranked)?, settings.wholes("wholes", 0..=MAX_SIGNS)?);
        ensure!(wholes.len() == ranked.corpus().text_count(), "each text needs the number of its whole");
        Ok(Self { phrases, states, wholes, named: settings.whole("named", 0..=100)? })
    }

    fn measure(&mut self, twin: &mut Twin, row: &mut [f64]) {
        with_signs!(twin.signs(), signs => self.phrases.read(signs));
        let (links, width) = (&self.phrases.links, 2 + self.named);
        // For each state: its phrase, if it is one, and the last whole text that held it.
        let mut seen = vec![(None, usize::MAX); links.len()];
        self.states.iter().enumerate().for_each(|(phrase, &state)| seen[state as usize].0 = Some(phrase));
        row.fill(f64::NAN);
        row.chunks_mut(width).for_each(|figures| figures[..2].fill(0.0));
        let wholes = twin.corpus().spans().zip(&self.wholes).flat_map(|(span, &whole)| span.map(move |_| whole));
        for (whole, mut state) in wholes.zip(self.phrases.reached.iter().map(|&state| state as usize)) {
            while state != 0 {
                if let (Some(phrase), last) = &mut seen[state] {
                    let figures = &mut row[*phrase * width..][..width];
                    figures[0] += 1.0;
                    if std::mem::replace(last, whole) != whole {
                        if let Some(name) = figures.get_mut(2 + figures[1] as usize) {
                            *name = whole as f64;
                        }
                        figures[1] += 1.0;
                    }
                }
                state = links[state] as usize;
            }
        }
    }

    fn width(&self) -> usize {
        self.states.len() * (2 + self.named)
    }
}
