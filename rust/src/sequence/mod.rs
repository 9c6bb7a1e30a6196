//! Statistics of sign order beyond the plug-in entropy of pairs.
