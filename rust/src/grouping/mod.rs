//! Grouping languages, words, intervals and documents.

pub mod intervals;
pub mod semantic;
pub mod similarity;
pub mod subgroup;
pub mod text_types;
