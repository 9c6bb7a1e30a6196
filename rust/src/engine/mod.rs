//! The shuffle engine: twins of a corpus under a null, and any statistic measured on them.
