use numpy::{Element, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;

use super::arrays::Copied;
use crate::engine::Draws;
use crate::ensure;
use crate::sequence::curve::Curve;
use crate::sequence::estimators::Spectrum;

/// The most numbers that one call may return.
const MAX_VALUES: usize = 1 << 30;
/// What a twin as an object counts as, however few its signs.
const VALUES_PER_OBJECT: usize = 256;
/// Beyond these, rounding would show in NSB's weights.
const MAX_TOTAL: u128 = 1_000_000_000_000;
const MAX_POSSIBLE: f64 = 1e100;

/// Twins that each give `width` numbers.
fn rows_of(draws: (u64, usize, usize), width: usize) -> PyResult<Draws> {
    let draws = super::engine::draws(draws)?;
    ensure!(width > 0, "there is nothing to measure");
    ensure!(draws.numbers.len() <= MAX_VALUES / width, "one call draws at most {} of these twins", MAX_VALUES / width);
    Ok(draws)
}

fn table<T: Element>(py: Python<'_>, values: Vec<T>, width: usize) -> PyResult<Bound<'_, PyArray2<T>>> {
    let shape = [values.len() / width, width];
    PyArray1::from_vec(py, values).reshape(shape)
}

fn curve_from(parts: &Bound<'_, PyAny>) -> PyResult<Curve> {
    let (kept, smoothed, merged) = parts.extract()?;
    Ok(Curve { kept, smoothed, merged })
}

fn spectrum(counts: &PyReadonlyArray1<'_, u64>, possible: f64) -> PyResult<Spectrum> {
    let counts = counts.copied()?;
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
    use std::collections::BTreeMap;
    use std::f64::consts::LOG2_E;
    use std::sync::Arc;

    use numpy::{PyArray1, PyArray2, PyReadonlyArray1};
    use pyo3::prelude::*;
    use pyo3::types::{PyDict, PyTuple};

    use super::Copied;
    use super::{rows_of, spectrum, table};
    use crate::bindings::corpus::PyCorpus;
    use crate::bindings::wait::interruptible;
    use crate::engine::{Null, PairFigures};
    use crate::ensure;
    use crate::sequence::blocks::{self, LONGEST};
    use crate::sequence::conditional::{self, Conditional};
    use crate::sequence::curve::{self, Curve};
    use crate::sequence::dice::{self, Reading};
    use crate::sequence::estimators::{Estimate, Estimator, Nsb};
    use crate::sequence::{pairs, shuffles};

    #[pymodule_export]
    const LEAST_PAIR_COUNT: u32 = pairs::LEAST_COUNT;
    #[pymodule_export]
    const MAX_ROLLS: usize = dice::MOST_ROLLS;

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
        let entropies = interruptible(py, threads, move |work| blocks::null(&corpus, null, estimator, &draws, work))?;
        table(py, entropies, LONGEST)
    }

    #[pyfunction]
    fn kneser_ney_discounts(py: Python<'_>, corpus: &PyCorpus, lag: usize) -> PyResult<(f64, f64, f64, bool)> {
        let corpus = corpus.0.clone();
        let discounts = interruptible(py, 1, move |_| conditional::kneser_ney_discounts(&corpus, lag))?;
        let [once, twice, more] = discounts.amounts;
        Ok((once, twice, more, discounts.fell_back))
    }

    /// The number of possible signs, each roll's figures, and how many rolls got each verdict.
    type Rolls<'py> = (u32, Bound<'py, PyArray2<f64>>, BTreeMap<&'static str, usize>);

    #[pyfunction]
    fn roll_dice<'py>(
        py: Python<'py>,
        reading: &str,
        signs: usize,
        draws: (u64, usize, usize),
        threads: usize,
    ) -> PyResult<Rolls<'py>> {
        let (reading, draws) = (reading.parse::<Reading>()?, rows_of(draws, 3)?);
        let possible = reading.possible;
        let record = |figures: PairFigures, types| {
            let per_type = figures.pair_types as f64 / types as f64;
            ([figures.c_r(types), figures.u_r(types).unwrap_or(f64::NAN), per_type], figures.verdict(types))
        };
        let rolls = interruptible(py, threads, move |work| reading.roll(signs, &draws, work, record))?;
        let mut verdicts = BTreeMap::new();
        rolls.iter().for_each(|roll| *verdicts.entry(roll.1).or_default() += 1);
        Ok((possible, table(py, rolls.iter().flat_map(|roll| roll.0).collect(), 3)?, verdicts))
    }

    /// Each point's pairs and entropy, and whether Kneser-Ney used its fixed discounts.
    #[pyfunction]
    fn curve_points(
        py: Python<'_>,
        corpus: &PyCorpus,
        #[pyo3(from_py_with = super::curve_from)] curve: Curve,
    ) -> PyResult<Vec<(u32, Option<f64>, bool)>> {
        let corpus = corpus.0.clone();
        let points = interruptible(py, 1, move |_| curve.observed(&corpus))?;
        Ok(points.iter().map(|point| (point.pairs, point.entropy, point.fell_back)).collect())
    }

    #[pyfunction]
    fn curve_null<'py>(
        py: Python<'py>,
        corpus: &PyCorpus,
        #[pyo3(from_py_with = super::curve_from)] curve: Curve,
        null: &str,
        draws: (u64, usize, usize),
        threads: usize,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (corpus, null, width) = (corpus.0.clone(), null.parse::<Null>()?, curve.kept.len());
        let draws = rows_of(draws, width)?;
        table(py, interruptible(py, threads, move |work| curve.null(&corpus, null, &draws, work))?, width)
    }

    #[pyfunction]
    fn curve_control(types: u32, rigid: bool, seed: u64) -> PyResult<PyCorpus> {
        Ok(curve::control(types, rigid, seed)?.into())
    }

    /// Each of its three steps visits the twins once.
    #[pyclass(frozen)]
    struct PairTest {
        test: Arc<pairs::PairTest>,
        threads: usize,
    }

    #[pymethods]
    impl PairTest {
        #[new]
        fn new(
            py: Python<'_>,
            corpus: &PyCorpus,
            null: &str,
            lag: usize,
            draws: (u64, usize, usize),
            threads: usize,
        ) -> PyResult<Self> {
            let (corpus, null, draws) = (corpus.0.clone(), null.parse()?, rows_of(draws, 1)?);
            let arrangements = pairs::Arrangements::new(corpus, null, lag, draws)?;
            let test = interruptible(py, threads, move |work| pairs::PairTest::new(arrangements, work))?;
            Ok(Self { test: Arc::new(test), threads })
        }

        fn columns<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
            let test = self.test.clone();
            let tested = interruptible(py, self.threads, move |work| test.pairs(work))?;
            let (columns, cells) = (PyDict::new(py), tested.iter().map(|pair| pair.cell));
            columns.set_item("first", PyArray1::from_iter(py, cells.clone().map(|cell| cell.first)))?;
            columns.set_item("second", PyArray1::from_iter(py, cells.clone().map(|cell| cell.second)))?;
            columns.set_item("count", PyArray1::from_iter(py, cells.map(|cell| i64::from(cell.count))))?;
            columns.set_item("null_mean", PyArray1::from_iter(py, tested.iter().map(|pair| pair.mean)))?;
            columns.set_item("null_sd", PyArray1::from_iter(py, tested.iter().map(|pair| pair.variance.sqrt())))?;
            Ok(columns)
        }

        fn maxima<'py>(
            &self,
            means: PyReadonlyArray1<'py, f64>,
            scales: PyReadonlyArray1<'py, f64>,
        ) -> PyResult<Bound<'py, PyArray1<f64>>> {
            let (py, test) = (means.py(), self.test.clone());
            let (means, scales) = (means.copied()?, scales.copied()?);
            Ok(PyArray1::from_vec(py, interruptible(py, self.threads, move |work| test.maxima(&means, &scales, work))?))
        }
    }

    /// Each twin, with the labels in the order of its own numbers.
    #[pyfunction]
    fn twin_corpora<'py>(
        py: Python<'py>,
        corpus: &PyCorpus,
        labels: Bound<'py, PyTuple>,
        null: &str,
        draws: (u64, usize, usize),
        threads: usize,
    ) -> PyResult<Vec<(PyCorpus, Bound<'py, PyTuple>)>> {
        let (corpus, null, labels) = (corpus.0.clone(), null.parse::<Null>()?, Vec::from_iter(labels.iter_borrowed()));
        ensure!(!corpus.is_empty() && labels.len() == corpus.types(), "there must be signs, and a label for each");
        let draws = rows_of(draws, corpus.len().max(super::VALUES_PER_OBJECT))?;
        let twins = interruptible(py, threads, move |work| shuffles::corpora(&corpus, null, &draws, work))?;
        let labelled = |used: Vec<u32>| PyTuple::new(py, used.iter().map(|&sign| labels[sign as usize]));
        twins.into_iter().map(|(twin, used)| Ok((twin.into(), labelled(used)?))).collect()
    }

    #[pyfunction]
    fn twin_signs<'py>(
        py: Python<'py>,
        corpus: &PyCorpus,
        null: &str,
        draws: (u64, usize, usize),
        threads: usize,
    ) -> PyResult<Bound<'py, PyArray2<u32>>> {
        let (corpus, null, width) = (corpus.0.clone(), null.parse::<Null>()?, corpus.0.len());
        let draws = rows_of(draws, width)?;
        table(py, interruptible(py, threads, move |work| shuffles::signs(&corpus, null, &draws, work))?, width)
    }
}
