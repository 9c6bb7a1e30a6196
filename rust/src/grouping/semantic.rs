//! The loops of `symcore semantic`.
