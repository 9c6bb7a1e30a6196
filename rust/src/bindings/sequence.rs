use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::engine::Draws;
use crate::ensure;
use crate::sequence::estimators::Spectrum;

/// The most numbers that one call may return.
const MAX_VALUES: usize = 1 << 30;
/// Beyond these, rounding would show in NSB's weights.
const MAX_TOTAL: u128 = 1_000_000_000_000;
const MAX_POSSIBLE: f64 = 1e100;

/// Twins that each give `width` numbers.
fn rows_of(draws: (u64, usize, usize), width: usize) -> PyResult<Draws> {
    let draws = super::engine::draws(draws)?;
    ensure!(width > 0, "there are no signs");
    ensure!(draws.numbers.len() <= MAX_VALUES / width, "one call draws at most {} of these twins", MAX_VALUES / width);
    Ok(draws)
}

fn spectrum(counts: &PyReadonlyArray1<'_, u64>, possible: f64) -> PyResult<Spectrum> {
    let counts = counts.as_array().to_vec();
    let total: u128 = counts.iter().map(|&count| u128::from(count)).sum();
    ensure!((1..=MAX_TOTAL).contains(&total), "the counts must add up to between 1 and 10^12");
    let spectrum = Spectrum::of(&counts);
    let seen = spectrum.types();
    ensure!(
        (seen as f64..=MAX_POSSIBLE).contains(&possible),
        "possible must be from the {seen} outcomes seen to 10^100"
    );
    Ok(spectrum)
}

#[pymodule(submodule)]
pub mod sequence {
    use std::f64::consts::LOG2_E;

    use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1};
    use pyo3::prelude::*;

    use super::{rows_of, spectrum};
    use crate::bindings::corpus::PyCorpus;
    use crate::bindings::wait::interruptible;
    use crate::engine::Null;
    use crate::ensure;
    use crate::sequence::blocks::{self, LONGEST};
    use crate::sequence::conditional::{self, Conditional};
    use crate::sequence::estimators::{Estimate, Estimator, Nsb};

    #[pyfunction]
    fn entropy(counts: PyReadonlyArray1<'_, u64>, estimator: &str, possible: f64) -> PyResult<f64> {
        Ok(Estimate::new(estimator.parse()?, possible).bits(&spectrum(&counts, possible)?))
    }

    #[pyfunction]
    fn nsb_deviation(counts: PyReadonlyArray1<'_, u64>, possible: f64) -> PyResult<f64> {
        Ok(Nsb::new(possible).deviation(&spectrum(&counts, possible)?) * LOG2_E)
    }

    #[pyfunction]
    fn conditional_entropy(
        py: Python<'_>,
        corpus: &PyCorpus,
        context: usize,
        lag: usize,
        estimator: &str,
    ) -> PyResult<f64> {
        let (corpus, conditional) = (corpus.0.clone(), Conditional { context, lag, method: estimator.parse()? });
        interruptible(py, 1, move |_| conditional.observed(&corpus))
    }

    #[pyfunction]
    fn conditional_null<'py>(
        corpus: &Bound<'py, PyCorpus>,
        null: &str,
        context: usize,
        lag: usize,
        estimator: &str,
        draws: (u64, usize, usize),
        threads: usize,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let (py, corpus, null, draws) =
            (corpus.py(), corpus.get().0.clone(), null.parse::<Null>()?, rows_of(draws, 1)?);
        let conditional = Conditional { context, lag, method: estimator.parse()? };
        let entropies = interruptible(py, threads, move |work| conditional.null(&corpus, null, &draws, work))?;
        Ok(PyArray1::from_vec(py, entropies))
    }

    #[pyfunction]
    fn block_entropies(py: Python<'_>, corpus: &PyCorpus, estimator: &str) -> PyResult<[Option<f64>; LONGEST]> {
        let (corpus, estimator) = (corpus.0.clone(), estimator.parse::<Estimator>()?);
        interruptible(py, 1, move |_| Ok(blocks::observed(&corpus, estimator)))
    }

    #[pyfunction]
    fn block_null<'py>(
        py: Python<'py>,
        corpus: &PyCorpus,
        null: &str,
        estimator: &str,
        draws: (u64, usize, usize),
        threads: usize,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (corpus, null, estimator) = (corpus.0.clone(), null.parse::<Null>()?, estimator.parse::<Estimator>()?);
        ensure!(!corpus.is_empty(), "there are no signs");
        let draws = rows_of(draws, LONGEST)?;
        let shape = [draws.numbers.len(), LONGEST];
        let entropies = interruptible(py, threads, move |work| blocks::null(&corpus, null, estimator, &draws, work))?;
        PyArray1::from_vec(py, entropies).reshape(shape)
    }

    #[pyfunction]
    fn kneser_ney_discounts(py: Python<'_>, corpus: &PyCorpus, lag: usize) -> PyResult<(f64, f64, f64, bool)> {
        let corpus = corpus.0.clone();
        let discounts = interruptible(py, 1, move |_| conditional::kneser_ney_discounts(&corpus, lag))?;
        let [once, twice, more] = discounts.amounts;
        Ok((once, twice, more, discounts.fell_back))
    }
}
