//! Predicting signs from their context: an n-gram model that can leave texts out, and the Bayesian context tree.

pub mod context_tree;
mod model;
pub mod restoration;

pub use model::{MAX_ORDER, Model};
