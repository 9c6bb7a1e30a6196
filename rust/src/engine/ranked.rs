//! A corpus with its signs numbered commonest first, in the narrowest integer that serves.

use std::cmp::Reverse;
use std::ops::Deref;

use crate::corpus::Corpus;

pub trait Sign: fearless_simd::SimdIntElement + bytemuck::Pod + Send + Sync {
    const LARGEST: u32;
    /// Keeps the low bits of `value`.
    fn of(value: u32) -> Self;
    fn get(self) -> u32;

    #[inline(always)]
    fn index(self) -> usize {
        self.get() as usize
    }
}

macro_rules! sign {
    ($($integer:ty),+) => {$(
        impl Sign for $integer {
            const LARGEST: u32 = <$integer>::MAX as u32;

            #[inline(always)]
            fn of(value: u32) -> Self {
                value as Self
            }

            #[inline(always)]
            fn get(self) -> u32 {
                self.into()
            }
        }
    )+};
}

sign!(u8, u16, u32);

/// The integer that a corpus's signs are held in. It picks the kernels too, so it depends on the corpus alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    /// So few types that a table of all pairs is quick to scan.
    Byte,
    /// Twice the number of types, and every count, fit sixteen bits.
    Short,
    Full,
}

impl Width {
    pub fn of(corpus: &Corpus) -> Self {
        let types = corpus.types();
        if types <= 256 && types * types <= corpus.len() * 3 / 2 + 256 {
            Self::Byte
        } else if types <= 32_000 && corpus.counts().iter().all(|&count| count <= u16::MAX.into()) {
            Self::Short
        } else {
            Self::Full
        }
    }
}

/// Evaluates `$body` with `$ranked` bound to the [`Ranked`] form of `$corpus`, whatever its [`Width`].
#[macro_export]
macro_rules! with_ranked {
    ($corpus:expr, $ranked:ident => $body:expr) => {
        match $crate::engine::Width::of($corpus) {
            $crate::engine::Width::Byte => {
                let $ranked = &$crate::engine::Ranked::<u8>::new($corpus);
                $body
            }
            $crate::engine::Width::Short => {
                let $ranked = &$crate::engine::Ranked::<u16>::new($corpus);
                $body
            }
            $crate::engine::Width::Full => {
                let $ranked = &$crate::engine::Ranked::<u32>::new($corpus);
                $body
            }
        }
    };
}

pub struct Ranked<'a, S> {
    corpus: &'a Corpus,
    signs: Vec<S>,
    counts: Vec<u32>,
    originals: Vec<u32>,
}

impl<'a, S: Sign> Ranked<'a, S> {
    /// Ties go by first appearance.
    pub fn new(corpus: &'a Corpus) -> Self {
        assert!(corpus.types().saturating_sub(1) <= S::LARGEST as usize);
        let mut originals: Vec<u32> = (0..corpus.types() as u32).collect();
        originals.sort_by_key(|&sign| Reverse(corpus.counts()[sign as usize]));
        let mut ranks = vec![S::default(); originals.len()];
        for (rank, &sign) in (0..).zip(&originals) {
            ranks[sign as usize] = S::of(rank);
        }
        let signs = corpus.signs().iter().map(|&sign| ranks[sign as usize]).collect();
        let counts = originals.iter().map(|&sign| corpus.counts()[sign as usize]).collect();
        Self { corpus, signs, counts, originals }
    }

    /// Gives the texts' spans and sizes. Its signs are not ranks.
    pub fn corpus(&self) -> &'a Corpus {
        self.corpus
    }

    /// How often each rank occurs, in falling order.
    pub fn counts(&self) -> &[u32] {
        &self.counts
    }

    /// The corpus's sign number for each rank.
    pub fn originals(&self) -> &[u32] {
        &self.originals
    }

    /// The ranks in the order that was observed.
    pub fn observed(&self) -> Arrangement<'_, S> {
        Arrangement { signs: &self.signs, counts: &self.counts }
    }
}

/// The ranks of a corpus in some order: the observed one or a twin's.
///
/// Only the engine makes one, so kernels may rely on each rank occurring exactly as often as [`Ranked::counts`] says.
#[derive(Clone, Copy)]
pub struct Arrangement<'a, S> {
    pub(super) signs: &'a [S],
    pub(super) counts: &'a [u32],
}

impl<S> Deref for Arrangement<'_, S> {
    type Target = [S];

    fn deref(&self) -> &[S] {
        self.signs
    }
}
