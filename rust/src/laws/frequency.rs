//! The loops of `symcore frequency`.
