//! Splitting text into signs and numbering them.
