use pyo3::prelude::*;

#[pymodule(submodule)]
pub mod subgroup {
    use std::sync::Arc;

    use numpy::ndarray::Array2;
    use numpy::{IntoPyArray, PyArray2, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
    use pyo3::prelude::*;

    use crate::bindings::arrays::Copied;
    use crate::bindings::wait::interruptible;
    use crate::ensure;
    use crate::error::{Error, Result};
    use crate::grouping::subgroup::{self as core, Estimator, Grid, Joiner, Levels, Merge, Rule, Sample, Summary};

    #[pymodule_export]
    const MAX_LANGUAGES: usize = core::MAX_LANGUAGES;
    #[pymodule_export]
    const MAX_ROOTS: usize = core::MAX_ROOTS;
    #[pymodule_export]
    const MAX_REPLICATES: usize = 1_000_000;

    type Matrix<'py> = Bound<'py, PyArray2<f64>>;
    type Estimate<'py> = (Matrix<'py>, Matrix<'py>, Matrix<'py>, bool, (f64, f64));
    type Counts = [Vec<u32>; 2];

    #[pyclass(frozen, module = "symcore._core.subgroup")]
    struct Table(Arc<core::Table>);

    #[pymethods]
    impl Table {
        #[new]
        fn new(py: Python<'_>, cells: PyReadonlyArray2<'_, i8>) -> PyResult<Self> {
            let (roots, languages) = (cells.shape()[0], cells.shape()[1]);
            ensure!(roots <= MAX_ROOTS && languages <= MAX_LANGUAGES, "the table is too large");
            let cells = cells.copied()?;
            Ok(Self(Arc::new(py.detach(|| core::Table::new(&cells, languages))?)))
        }

        fn levels<'py>(&self, py: Python<'py>, estimator: &str) -> PyResult<Estimate<'py>> {
            let (table, estimator) = (Arc::clone(&self.0), named(estimator)?);
            let (levels, settled) = interruptible(py, 1, move |_| {
                let (sample, mut levels) = (Sample::of(&table), Levels::new(table.languages()));
                let settled = levels.estimate(&sample, estimator);
                Ok((levels, settled))
            })?;
            let square = |grid: &Grid<f64>| {
                Array2::from_shape_fn([grid.columns(); 2], |(row, column)| grid.pair(row, column)).into_pyarray(py)
            };
            let summary = Summary::of(&levels);
            let summary = (summary.spread, summary.correlation);
            Ok((square(&levels.values), square(&levels.shared), square(&levels.slices_used), settled, summary))
        }

        #[expect(clippy::too_many_arguments)]
        fn support(
            &self,
            py: Python<'_>,
            estimator: &str,
            front: Vec<Merge>,
            neighbours: Vec<Merge>,
            rooted: bool,
            both: bool,
            resamples: usize,
            seed: u64,
            threads: usize,
        ) -> PyResult<(Counts, Counts, u32)> {
            let (table, estimator) = (Arc::clone(&self.0), named(estimator)?);
            ensure!(resamples <= MAX_REPLICATES, "there can be at most {MAX_REPLICATES} resamples");
            for tree in [&front, &neighbours] {
                let leaves = table.languages();
                let in_order = tree.iter().zip(leaves..).all(|(merge, node)| merge.iter().all(|&child| child < node));
                ensure!(tree.len() + 1 == leaves && in_order, "a tree must merge the table's languages");
            }
            let support = interruptible(py, threads, move |work| {
                core::support(&table, estimator, [&front, &neighbours], rooted, both, resamples, seed, work)
            })?;
            Ok((support.own, support.second, support.with_gaps))
        }

        fn twins<'py>(
            &self,
            py: Python<'py>,
            estimator: &str,
            by_slice: bool,
            count: usize,
            seed: u64,
            threads: usize,
        ) -> PyResult<Matrix<'py>> {
            let (table, estimator) = (Arc::clone(&self.0), named(estimator)?);
            ensure!(count <= MAX_REPLICATES, "there can be at most {MAX_REPLICATES} twins");
            let twins =
                interruptible(py, threads, move |work| core::twins(&table, estimator, by_slice, count, seed, work))?;
            Ok(rows(py, &twins))
        }
    }

    #[pyfunction]
    fn word_twins<'py>(
        py: Python<'py>,
        cells: PyReadonlyArray2<'_, i8>,
        concepts: PyReadonlyArray1<'_, u32>,
        estimator: &str,
        count: usize,
        seed: u64,
        threads: usize,
    ) -> PyResult<Matrix<'py>> {
        let (roots, languages, estimator) = (cells.shape()[0], cells.shape()[1], named(estimator)?);
        ensure!(roots.max(concepts.len()) <= MAX_ROOTS && languages <= MAX_LANGUAGES, "the table is too large");
        ensure!(count <= MAX_REPLICATES, "there can be at most {MAX_REPLICATES} twins");
        let (cells, concepts) = (cells.copied()?, concepts.copied()?);
        let twins = interruptible(py, threads, move |work| {
            core::word_twins(&core::WordList::new(cells, languages, concepts)?, estimator, count, seed, work)
        })?;
        Ok(rows(py, &twins))
    }

    fn rows<'py>(py: Python<'py>, twins: &[Summary]) -> Matrix<'py> {
        let rows: Vec<_> = twins.iter().map(|twin| [twin.spread, twin.correlation]).collect();
        Array2::from(rows).into_pyarray(py)
    }

    #[pyfunction]
    fn neighbour_joining(py: Python<'_>, distances: PyReadonlyArray2<'_, f64>) -> PyResult<Vec<Merge>> {
        let leaves = distances.shape()[0];
        ensure!(
            distances.shape()[1] == leaves && (2..=MAX_LANGUAGES).contains(&leaves),
            "distances must be a square matrix"
        );
        let (distances, mut lower) = (distances.copied()?, Grid::new(leaves, leaves));
        for (row, column) in (0..leaves).flat_map(|row| (0..row).map(move |column| (row, column))) {
            let distance = distances[row * leaves + column];
            // Sums of such distances cannot overflow.
            ensure!(distance.abs() < 1e100, "distances must be finite");
            lower[(row, column)] = distance;
        }
        Ok(py.detach(|| Joiner::new(leaves).join(&lower, Rule::Neighbours).to_vec()))
    }

    fn named(estimator: &str) -> Result<Estimator> {
        match estimator {
            "slr" => Ok(Estimator::Slr),
            "mean" => Ok(Estimator::Mean),
            "sum" => Ok(Estimator::Sum),
            "pooled" => Ok(Estimator::Pooled),
            "pooled-complete" => Ok(Estimator::PooledComplete),
            "margin" => Ok(Estimator::Margin),
            _ => Err(Error::Input(format!("there is no estimator {estimator:?}"))),
        }
    }
}
