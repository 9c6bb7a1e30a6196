//! Estimators of entropy.

mod gamma;
mod kneser_ney;
mod nsb;
mod spectrum;
mod x_log_x;

use std::f64::consts::LOG2_E;
use std::str::FromStr;

pub use kneser_ney::{Discounts, KneserNey};
pub use nsb::Nsb;
pub use spectrum::Spectrum;

use crate::counts::CLogC;
use crate::error::{Error, Result};

/// The estimators that need only a [`Spectrum`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Estimator {
    PlugIn,
    MillerMadow,
    ChaoShen,
    Nsb,
}

/// The ways to a conditional entropy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Blocks(Estimator),
    KneserNey,
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "plug-in" => Ok(Self::Blocks(Estimator::PlugIn)),
            "miller-madow" => Ok(Self::Blocks(Estimator::MillerMadow)),
            "chao-shen" => Ok(Self::Blocks(Estimator::ChaoShen)),
            "nsb" => Ok(Self::Blocks(Estimator::Nsb)),
            "kneser-ney" => Ok(Self::KneserNey),
            _ => Err(Error::Input(format!("there is no estimator called {name:?}"))),
        }
    }
}

impl FromStr for Estimator {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.parse()? {
            Method::Blocks(estimator) => Ok(estimator),
            Method::KneserNey => {
                Err(Error::Input("Kneser-Ney estimates only the entropy of one sign given another".into()))
            }
        }
    }
}

impl Estimator {
    /// The conditional entropy in bits, if it can be had in fixed point, where what cancels does so exactly.
    pub(super) fn exact_difference(self, contexts: &Spectrum, blocks: &Spectrum) -> Option<f64> {
        let correction = match self {
            Self::PlugIn => 0.0,
            Self::MillerMadow => miller_madow(blocks.types() - contexts.types(), blocks.total()) * LOG2_E,
            Self::ChaoShen | Self::Nsb => return None,
        };
        let table = CLogC::default();
        let [rows, cells] = [contexts, blocks].map(|spectrum| {
            spectrum.classes().iter().map(|&(count, how_many)| table.of(count as u32) * u128::from(how_many)).sum()
        });
        Some(CLogC::entropy(rows, cells, blocks.total() as usize) + correction)
    }
}

/// An estimator, with what it remembers from one twin to the next.
pub struct Estimate {
    estimator: Estimator,
    nsb: Nsb,
}

impl Estimate {
    /// Only NSB asks how many outcomes are `possible`.
    pub fn new(estimator: Estimator, possible: f64) -> Self {
        Self { estimator, nsb: Nsb::new(possible) }
    }

    pub fn of_blocks(estimator: Estimator, types: usize, size: usize) -> Self {
        Self::new(estimator, std::iter::repeat_n(types as f64, size).product())
    }

    /// The spectrum must not be empty.
    pub fn bits(&mut self, spectrum: &Spectrum) -> f64 {
        let nats = match self.estimator {
            _ if spectrum.types() == 1 && self.estimator != Estimator::Nsb => 0.0,
            Estimator::PlugIn => plug_in(spectrum),
            Estimator::MillerMadow => plug_in(spectrum) + miller_madow(spectrum.types() - 1, spectrum.total()),
            Estimator::ChaoShen => chao_shen(spectrum),
            Estimator::Nsb => self.nsb.mean(spectrum),
        };
        nats * LOG2_E
    }
}

fn plug_in(spectrum: &Spectrum) -> f64 {
    let total = spectrum.total() as f64;
    spectrum.sum(|count| count / total * libm::log(total / count))
}

fn miller_madow(free_types: u64, total: u64) -> f64 {
    free_types as f64 / (2 * total) as f64
}

fn chao_shen(spectrum: &Spectrum) -> f64 {
    let total = spectrum.total() as f64;
    // If nothing repeats, the coverage would be zero.
    let coverage = (spectrum.total() - spectrum.once()).max(1) as f64 / total;
    spectrum.sum(|count| {
        let share = coverage * count / total;
        share * libm::log(share) / libm::expm1(total * libm::log1p(-share))
    })
}
