//! The loops of `symcore subgroup`.
