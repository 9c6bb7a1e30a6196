//! The loops of `symcore segments`.
