//! Taking NumPy arrays in, and giving them out.

use numpy::ndarray::Dimension;
use numpy::{Element, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray, PyUntypedArrayMethods};
use pyo3::prelude::*;

pub trait Copied<T> {
    /// The values, row by row, in memory that Rust owns.
    fn copied(&self) -> PyResult<Vec<T>>;
}

impl<T: Element + Copy, D: Dimension> Copied<T> for PyReadonlyArray<'_, T, D> {
    fn copied(&self) -> PyResult<Vec<T>> {
        if self.is_c_contiguous() && self.is_aligned() {
            return owned(self.as_slice()?);
        }
        // A Rust view of an unaligned array is undefined behaviour. NumPy can copy any layout.
        owned(self.call_method0("copy")?.extract::<Self>()?.as_slice()?)
    }
}

fn owned<T: Copy>(values: &[T]) -> PyResult<Vec<T>> {
    let mut copy = crate::work::room_for(values.len())?;
    copy.extend_from_slice(values);
    Ok(copy)
}

/// Rows of `width` values, which must not be 0.
pub fn table<T: Element>(py: Python<'_>, values: Vec<T>, width: usize) -> PyResult<Bound<'_, PyArray2<T>>> {
    let shape = [values.len() / width, width];
    PyArray1::from_vec(py, values).reshape(shape)
}
