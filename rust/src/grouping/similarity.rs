//! The loops of `symcore similarity`.
