//! The loops of `symcore walk`.
