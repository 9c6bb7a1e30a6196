//! The loops of `symcore intervals`.
