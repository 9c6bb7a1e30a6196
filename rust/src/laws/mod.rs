//! Laws of a text.

pub mod frequency;
pub mod segments;
pub mod walk;
