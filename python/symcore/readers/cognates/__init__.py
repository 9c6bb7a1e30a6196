"""Files of cognates: a 0/1 table, a word list in LingPy's columns, a CLDF data set or a NEXUS matrix."""
