use std::sync::Arc;

use numpy::ndarray::ArrayView1;
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;

use super::arrays::Copied;
use super::wait::interruptible;
use crate::copies;
use crate::corpus::Corpus;
use crate::random::{Purpose, Stream};

/// A validated corpus in memory that Rust owns. Jobs share it by cloning the `Arc`.
#[pyclass(frozen, name = "Corpus", module = "symcore._core")]
pub struct PyCorpus(pub Arc<Corpus>);

impl From<Corpus> for PyCorpus {
    fn from(corpus: Corpus) -> Self {
        Self(Arc::new(corpus))
    }
}

fn view<'py>(owner: &Bound<'py, PyCorpus>, part: fn(&Corpus) -> &[u32]) -> Bound<'py, PyArray1<u32>> {
    // SAFETY: the array keeps `owner` alive, and a frozen corpus never moves or changes its vectors.
    let array =
        unsafe { PyArray1::borrow_from_array(&ArrayView1::from(part(&owner.get().0)), owner.clone().into_any()) };
    array.readwrite().make_nonwriteable();
    array
}

#[pymethods]
impl PyCorpus {
    #[getter]
    fn signs<'py>(this: &Bound<'py, Self>) -> Bound<'py, PyArray1<u32>> {
        view(this, Corpus::signs)
    }

    #[getter]
    fn offsets<'py>(this: &Bound<'py, Self>) -> Bound<'py, PyArray1<u32>> {
        view(this, Corpus::offsets)
    }

    #[getter]
    fn counts<'py>(this: &Bound<'py, Self>) -> Bound<'py, PyArray1<u32>> {
        view(this, Corpus::counts)
    }

    fn with_gaps(&self, before: PyReadonlyArray1<'_, bool>, after: PyReadonlyArray1<'_, bool>) -> PyResult<Self> {
        Ok(self.0.with_gaps(before.copied()?.into_iter().zip(after.copied()?).map(Into::into).collect())?.into())
    }

    fn repeats_earlier_text<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<bool>>> {
        let corpus = self.0.clone();
        Ok(PyArray1::from_vec(py, interruptible(py, 1, move |_| Ok(corpus.repeats_earlier_text()))?))
    }

    fn originals<'py>(&self, py: Python<'py>, seed: u64) -> PyResult<Bound<'py, PyArray1<bool>>> {
        let corpus = self.0.clone();
        Ok(PyArray1::from_vec(
            py,
            interruptible(py, 1, move |_| {
                let mut turns = Vec::from_iter(0..corpus.text_count() as u32);
                Stream::new(seed, Purpose::Copies, 0).shuffle(&mut turns);
                Ok(copies::originals(&corpus, &turns))
            })?,
        ))
    }

    fn with_markers(&self, py: Python<'_>) -> Self {
        py.detach(|| self.0.with_markers()).into()
    }
}

#[pyfunction]
pub fn number<'py>(
    py: Python<'py>,
    codes: PyReadonlyArray1<'py, u32>,
    code_count: usize,
    lengths: PyReadonlyArray1<'py, u32>,
) -> PyResult<(PyCorpus, Bound<'py, PyArray1<u32>>)> {
    let (codes, lengths) = (codes.copied()?, lengths.copied()?);
    let (corpus, originals) = py.detach(|| Corpus::number(codes, code_count, lengths.iter().map(|&n| n as usize)))?;
    Ok((corpus.into(), PyArray1::from_vec(py, originals)))
}
