use pyo3::prelude::*;

#[pymodule(submodule)]
pub mod similarity {
    use std::sync::Arc;

    use numpy::{PyArray1, PyReadonlyArray1};
    use pyo3::prelude::*;
    use pyo3::pybacked::PyBackedStr;

    use crate::bindings::arrays::Copied;
    use crate::bindings::corpus::PyCorpus;
    use crate::bindings::wait::interruptible;
    use crate::grouping::similarity::{self as core, Centroids};

    type Floats<'py> = Bound<'py, PyArray1<f64>>;
    type Given<'py> = PyReadonlyArray1<'py, f64>;
    /// The fields of `Centroids`, from `of` on.
    type GivenCentroids<'py> = (PyReadonlyArray1<'py, u32>, Given<'py>, Given<'py>, Given<'py>);

    fn copied((of, with_profiles, with_centroids, squares): GivenCentroids<'_>) -> PyResult<Centroids> {
        Ok(Centroids {
            count: with_centroids.len()?.isqrt(),
            of: of.copied()?,
            with_profiles: with_profiles.copied()?,
            with_centroids: with_centroids.copied()?,
            squares: squares.copied()?,
        })
    }

    #[pymodule_export]
    const LEAST_OF_OWN: f64 = core::LEAST_OF_OWN;
    #[pymodule_export]
    const NEGLIGIBLE: f64 = core::NEGLIGIBLE;
    #[pymodule_export]
    const LONGEST_GRAM: usize = core::LONGEST_GRAM;

    #[pyfunction]
    fn characters(py: Python<'_>, texts: Vec<PyBackedStr>) -> PyResult<(PyCorpus, Vec<usize>)> {
        let (corpus, lengths) = py.detach(|| core::characters(&texts))?;
        Ok((corpus.into(), lengths))
    }

    #[pyclass(frozen, module = "symcore._core.similarity")]
    struct Profiles(Arc<core::Profiles>);

    #[pymethods]
    impl Profiles {
        #[new]
        fn new(corpus: &PyCorpus, cuts: PyReadonlyArray1<'_, u32>, n: usize) -> PyResult<Self> {
            let (py, corpus, cuts) = (cuts.py(), Arc::clone(&corpus.0), cuts.copied()?);
            Ok(Self(Arc::new(interruptible(py, 1, move |work| core::Profiles::new(&corpus, &cuts, n, work))?)))
        }

        #[getter]
        fn squares<'py>(&self, py: Python<'py>) -> Floats<'py> {
            PyArray1::from_slice(py, self.0.squares())
        }

        fn set_products<'py>(
            &self,
            sets: PyReadonlyArray1<'py, u32>,
            set_count: usize,
            threads: usize,
        ) -> PyResult<Floats<'py>> {
            let (py, profiles, sets) = (sets.py(), Arc::clone(&self.0), sets.copied()?);
            let sums = interruptible(py, threads, move |work| core::set_products(&profiles, &sets, set_count, work))?;
            Ok(PyArray1::from_vec(py, sums))
        }

        fn compare<'py>(
            &self,
            centroids: GivenCentroids<'py>,
            ranking: Option<GivenCentroids<'py>>,
            keep: usize,
            whole: bool,
            threads: usize,
        ) -> PyResult<(Bound<'py, PyArray1<u32>>, [Floats<'py>; 4])> {
            let (py, profiles) = (centroids.0.py(), Arc::clone(&self.0));
            let (centroids, ranking) = (copied(centroids)?, ranking.map(copied).transpose()?);
            let found = interruptible(py, threads, move |work| {
                core::compare(&profiles, &centroids, ranking.as_ref(), keep, whole, work)
            })?;
            let floats = [found.cosines, found.scores, found.sums, found.matrix];
            Ok((PyArray1::from_vec(py, found.neighbours), floats.map(|values| PyArray1::from_vec(py, values))))
        }
    }
}
