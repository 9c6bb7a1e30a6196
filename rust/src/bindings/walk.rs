use pyo3::prelude::*;

#[pymodule(submodule)]
pub mod walk {
    use numpy::{PyArray1, PyReadonlyArray1};
    use pyo3::prelude::*;

    use crate::bindings::arrays::Copied;
    use crate::bindings::wait::interruptible;
    use crate::laws::walk::{self, Bits, Numbers, Plan};

    #[pymodule_export]
    const MAX_DEGREE: usize = walk::MAX_DEGREE;
    #[pymodule_export]
    const MAX_LAGS: usize = walk::MAX_LAGS;
    #[pymodule_export]
    const MAX_TWINS: usize = walk::MAX_TWINS;

    #[derive(FromPyObject)]
    enum Items<'py> {
        Numbers(PyReadonlyArray1<'py, f64>),
        Bytes(PyReadonlyArray1<'py, u8>),
        Codes(PyReadonlyArray1<'py, u32>),
    }

    #[pyfunction]
    #[expect(clippy::too_many_arguments, reason = "Python names them")]
    fn fluctuations<'py>(
        py: Python<'py>,
        items: Items<'py>,
        bits: usize,
        lags: PyReadonlyArray1<'py, usize>,
        degree: usize,
        block: usize,
        twins: usize,
        seed: u64,
        threads: usize,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let plan = Plan { lags: lags.copied()?, degree, block, twins, seed };
        let rows = match items {
            Items::Numbers(values) => {
                let values = values.copied()?;
                interruptible(py, threads, move |work| {
                    walk::fluctuations(&Numbers::new(&values)?, &values, &plan, work)
                })
            }
            Items::Bytes(codes) => of_codes(py, codes.copied()?, bits, plan, threads),
            Items::Codes(codes) => of_codes(py, codes.copied()?, bits, plan, threads),
        };
        Ok(PyArray1::from_vec(py, rows?))
    }

    fn of_codes<T: Copy + Into<u32> + Send + Sync + 'static>(
        py: Python<'_>,
        codes: Vec<T>,
        bits: usize,
        plan: Plan,
        threads: usize,
    ) -> PyResult<Vec<f64>> {
        interruptible(py, threads, move |work| walk::fluctuations(&Bits::new(&codes, bits)?, &codes, &plan, work))
    }
}
