use pyo3::prelude::*;

#[pymodule(submodule)]
pub mod segments {
    use numpy::{PyArray1, PyReadonlyArray1};
    use pyo3::prelude::*;

    use crate::bindings::arrays::Copied;
    use crate::bindings::wait::interruptible;
    use crate::ensure;
    use crate::laws::segments::Values;
    use crate::laws::segments::lengths::{self, Law};
    use crate::laws::{type_token, zipf};

    type Array<'py, T> = Bound<'py, PyArray1<T>>;

    #[pymodule_export]
    const MOST_CLASSES: usize = 10_000;

    /// The length and the type of each segment of the values.
    #[pyfunction]
    fn cut<'py>(py: Python<'py>, values: PyReadonlyArray1<'py, u16>) -> PyResult<(Array<'py, u32>, Array<'py, u32>)> {
        let values = Values::new(values.copied()?)?;
        let (lengths, types) = interruptible(py, 1, move |_| Ok(values.segments()))?;
        Ok((PyArray1::from_vec(py, lengths), PyArray1::from_vec(py, types)))
    }

    fn check_classes(classes: usize) -> PyResult<()> {
        ensure!(classes <= MOST_CLASSES, "a law of lengths has at most {MOST_CLASSES} classes");
        Ok(())
    }

    fn check_search(values: &[f64], bounds: &[(f64, f64)]) -> PyResult<()> {
        let positive = values.len() > 1 && values.iter().all(|value| (f64::MIN_POSITIVE..1e100).contains(value));
        ensure!(
            positive && bounds.iter().all(|(low, high)| low <= high),
            "a fit needs positive data and rising bounds"
        );
        Ok(())
    }

    #[pyfunction]
    fn length_log_probabilities(py: Python<'_>, parameters: [f64; 3], classes: usize) -> PyResult<Array<'_, f64>> {
        check_classes(classes)?;
        Ok(PyArray1::from_vec(py, Law::new(parameters)?.log_probabilities(classes)))
    }

    #[pyfunction]
    fn fit_lengths(py: Python<'_>, longer: Vec<f64>, bounds: [(f64, f64); 3]) -> PyResult<Option<[f64; 3]>> {
        check_classes(longer.len())?;
        check_search(&longer, &bounds)?;
        ensure!(bounds[1].0 > 0.0, "t must be positive");
        Ok(py.detach(|| lengths::fit(&longer, bounds)))
    }

    #[pyfunction]
    fn fit_type_token(py: Python<'_>, curve: PyReadonlyArray1<'_, f64>, free: usize) -> PyResult<Option<[f64; 3]>> {
        let curve = curve.copied()?;
        check_search(&curve, &[])?;
        Ok(py.detach(|| type_token::fit(&curve, free)))
    }

    #[pyfunction]
    fn fit_ranks(
        py: Python<'_>,
        shares: PyReadonlyArray1<'_, f64>,
        start: [f64; 2],
        bounds: [(f64, f64); 2],
    ) -> PyResult<Option<[f64; 2]>> {
        let shares = shares.copied()?;
        check_search(&shares, &bounds)?;
        Ok(py.detach(|| zipf::fit_ranks(&shares, start, bounds)))
    }

    /// The best point and its bounds; X² and its degrees of freedom; the first rank's count; the interval of a.
    type SpectrumFit = ([f64; 3], [(f64, f64); 3], f64, usize, f64, [Option<f64>; 2]);

    #[pyfunction]
    fn fit_spectrum(py: Python<'_>, counts: PyReadonlyArray1<'_, f64>) -> PyResult<Option<SpectrumFit>> {
        let counts = counts.copied()?;
        check_search(&counts, &[])?;
        ensure!(counts.iter().all(|&count| count >= 1.0), "each type must have been seen");
        let found = py.detach(|| zipf::fit_spectrum(&counts));
        Ok(found.map(|fit| {
            (fit.best.point, zipf::BOUNDS, fit.best.value, zipf::DEGREES_OF_FREEDOM, fit.first, fit.interval)
        }))
    }
}
