//! Taking NumPy arrays in.

use numpy::ndarray::Dimension;
use numpy::{Element, PyReadonlyArray, PyUntypedArrayMethods};
use pyo3::prelude::*;

pub trait Copied<T> {
    /// The values, row by row, in memory that Rust owns.
    fn copied(&self) -> PyResult<Vec<T>>;
}

impl<T: Element + Copy, D: Dimension> Copied<T> for PyReadonlyArray<'_, T, D> {
    fn copied(&self) -> PyResult<Vec<T>> {
        if self.is_c_contiguous() && self.is_aligned() {
            return Ok(self.as_slice()?.to_vec());
        }
        // A Rust view of an unaligned array is undefined behaviour. NumPy can copy any layout.
        Ok(self.call_method0("copy")?.extract::<Self>()?.as_slice()?.to_vec())
    }
}
