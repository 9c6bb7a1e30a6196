//! The entropy rate by Lempel-Ziv match lengths: the mean of log i / (m + 1), where m is the length of the longest block
//! that starts at the i-th sign and also lies wholly before it. No block crosses the end of a text.
//!
//! A suffix automaton of the whole corpus finds all match lengths in linear time. Each of its states stands for the
//! blocks that end at the same places.

use super::{Meter, Settings};
use crate::corpus::MAX_SIGNS;
use crate::error::Result;
use crate::twins::{Ranked, Sign, Twin};
use crate::{ensure, with_signs};

/// The automaton takes about 100 bytes a sign on each thread, and numbers its slots in 32 bits.
const MOST_SIGNS: usize = 50_000_000;
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct State {
    /// The length of its longest block.
    longest: u32,
    /// The state of the longest suffix of its blocks that ends at more places.
    link: u32,
    /// The place just after the first occurrence of its blocks.
    first_end: u32,
    /// Its transitions are a small hash table: `size` slots from `start` on, of which `used` are filled.
    start: u32,
    size: u32,
    used: u32,
}

#[derive(Default)]
struct Automaton {
    states: Vec<State>,
    /// A sign and the state that it leads to, or `NONE` for both.
    slots: Vec<(u32, u32)>,
}

impl Automaton {
    fn build(&mut self, signs: impl Iterator<Item = u32>) {
        self.states.clear();
        self.slots.clear();
        let mut last = self.add_state(0, 0);
        for (end, sign) in (1..).zip(signs) {
            let (added, mut state) = (self.add_state(end, end), last);
            while state != NONE && self.next(state, sign) == NONE {
                self.insert(state, sign, added);
                state = self.states[state as usize].link;
            }
            self.states[added as usize].link = if state == NONE { 0 } else { self.split(state, sign) };
            last = added;
        }
    }

    /// The state whose longest block is that of `state` followed by `sign`. It is split off if there is none yet.
    fn split(&mut self, mut state: u32, sign: u32) -> u32 {
        let (target, longest) = (self.next(state, sign), self.states[state as usize].longest + 1);
        let old = self.states[target as usize];
        if old.longest == longest {
            return target;
        }
        let copy = self.states.len() as u32;
        self.states.push(State { longest, start: self.slots.len() as u32, ..old });
        self.slots.extend_from_within(old.start as usize..(old.start + old.size) as usize);
        self.states[target as usize].link = copy;
        while state != NONE && self.next(state, sign) == target {
            let slot = self.slot(state, sign);
            (self.slots[slot].1, state) = (copy, self.states[state as usize].link);
        }
        copy
    }

    fn add_state(&mut self, longest: u32, first_end: u32) -> u32 {
        self.states.push(State { longest, link: NONE, first_end, start: self.slots.len() as u32, size: 2, used: 0 });
        self.slots.extend([(NONE, NONE); 2]);
        self.states.len() as u32 - 1
    }

    /// The slot that has `sign`, or the empty one where it belongs.
    #[inline]
    fn slot(&self, state: u32, sign: u32) -> usize {
        let State { start, size, .. } = self.states[state as usize];
        let mut slots = (sign..).map(|probe| (start + (probe & (size - 1))) as usize);
        slots.find(|&slot| [sign, NONE].contains(&self.slots[slot].0)).expect("a table is never full")
    }

    #[inline]
    fn next(&self, state: u32, sign: u32) -> u32 {
        self.slots[self.slot(state, sign)].1
    }

    fn insert(&mut self, state: u32, sign: u32, target: u32) {
        let old = self.states[state as usize];
        if 2 * old.used >= old.size {
            self.states[state as usize] = State { start: self.slots.len() as u32, size: 4 * old.size, used: 0, ..old };
            self.slots.resize(self.slots.len() + 4 * old.size as usize, (NONE, NONE));
            for slot in old.start..old.start + old.size {
                let (sign, target) = self.slots[slot as usize];
                if sign != NONE {
                    self.insert(state, sign, target);
                }
            }
        }
        let slot = self.slot(state, sign);
        self.slots[slot] = (sign, target);
        self.states[state as usize].used += 1;
    }
}

pub struct LzRate {
    /// log i for each sign that counts, from i = 1.
    logs: Vec<f64>,
    /// The texts end to end, each followed by a sign that no text has.
    signs: Vec<u32>,
    automaton: Automaton,
}

impl Meter for LzRate {
    fn new(settings: &Settings, ranked: &Ranked) -> Result<Self> {
        let signs: usize = ranked.corpus().movable_spans().map(|span| span.len()).sum();
        ensure!(signs <= MOST_SIGNS, "lz-rate takes at most {MOST_SIGNS} signs; set a budget");
        let logs = (1..=settings.whole("first", 1..=MAX_SIGNS)?.min(signs)).map(|i| libm::log2(i as f64)).collect();
        Ok(Self { logs, signs: Vec::new(), automaton: Automaton::default() })
    }

    fn measure(&mut self, twin: &mut Twin, row: &mut [f64]) {
        let (signs, automaton, divider) = (&mut self.signs, &mut self.automaton, twin.corpus().types() as u32);
        signs.clear();
        with_signs!(twin.signs(), ranks => for span in twin.corpus().movable_spans() {
            signs.extend(ranks[span].iter().map(|rank| rank.get()).chain([divider]));
        });
        automaton.build(signs.iter().copied());
        let (mut state, mut matched, mut sum) = (0, 0, 0.0);
        let places = (0..signs.len()).filter(|&place| signs[place] != divider);
        for (place, log) in places.zip(&self.logs) {
            while signs[place + matched] != divider {
                let next = automaton.next(state, signs[place + matched]);
                if automaton.states[next as usize].first_end as usize > place {
                    break;
                }
                (state, matched) = (next, matched + 1);
            }
            sum += log / (matched + 1) as f64;
            // Without its first sign, this match is the start of the next place's.
            matched = matched.saturating_sub(1);
            let link = automaton.states[state as usize].link;
            if link != NONE && automaton.states[link as usize].longest as usize >= matched {
                state = link;
            }
        }
        row[0] = sum / self.logs.len() as f64;
    }
}
