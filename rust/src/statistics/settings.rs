//! A statistic's options, as they arrive from its caller.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use crate::ensure;
use crate::error::{Error, Result};

/// A single number, or a flag, is a list of one.
#[derive(Clone, Debug)]
pub enum Setting {
    Text(String),
    Numbers(Vec<f64>),
}

#[derive(Clone, Debug, Default)]
pub struct Settings(pub HashMap<String, Setting>);

impl Settings {
    pub fn text(&self, name: &str) -> Result<&str> {
        match self.0.get(name) {
            Some(Setting::Text(text)) => Ok(text),
            _ => Err(Error::Input(format!("{name} must be given as text"))),
        }
    }

    pub fn numbers(&self, name: &str) -> Result<&[f64]> {
        match self.0.get(name) {
            Some(Setting::Numbers(numbers)) => Ok(numbers),
            _ => Err(Error::Input(format!("{name} must be given as numbers"))),
        }
    }

    pub fn wholes(&self, name: &str, range: RangeInclusive<usize>) -> Result<Vec<usize>> {
        let numbers = self.numbers(name)?;
        let fits = |&number: &f64| number as usize as f64 == number && range.contains(&(number as usize));
        ensure!(numbers.iter().all(fits), "{name} must be a whole number from {} to {}", range.start(), range.end());
        Ok(numbers.iter().map(|&number| number as usize).collect())
    }

    pub fn whole(&self, name: &str, range: RangeInclusive<usize>) -> Result<usize> {
        let numbers = self.wholes(name, range)?;
        ensure!(numbers.len() == 1, "{name} must be one number");
        Ok(numbers[0])
    }
}
