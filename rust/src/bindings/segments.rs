use pyo3::prelude::*;

#[pymodule(submodule)]
pub mod segments {
    use numpy::{PyArray1, PyReadonlyArray1};
    use pyo3::prelude::*;

    use crate::bindings::arrays::Copied;
    use crate::bindings::wait::interruptible;
    use crate::ensure;
    use crate::laws::segments::Values;
    use crate::laws::segments::lengths::Law;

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

    fn law(parameters: [f64; 3], classes: usize) -> PyResult<Law> {
        ensure!(classes <= MOST_CLASSES, "a law of lengths has at most {MOST_CLASSES} classes");
        Ok(Law::new(parameters)?)
    }

    #[pyfunction]
    fn length_loss(parameters: [f64; 3], longer: Vec<f64>) -> PyResult<(f64, [f64; 3])> {
        Ok(law(parameters, longer.len())?.loss(&longer))
    }

    #[pyfunction]
    fn length_log_probabilities(py: Python<'_>, parameters: [f64; 3], classes: usize) -> PyResult<Array<'_, f64>> {
        Ok(PyArray1::from_vec(py, law(parameters, classes)?.log_probabilities(classes)))
    }
}
