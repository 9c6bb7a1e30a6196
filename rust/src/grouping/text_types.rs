//! The loops of `symcore text_types`.
