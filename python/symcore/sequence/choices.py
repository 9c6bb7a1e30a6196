"""The values of the sequence methods' options. The command line reads them without loading NumPy."""

from typing import Literal

Null = Literal["corpus", "within", "position", "pairs"]
Boundaries = Literal["none", "markers"]
Estimator = Literal["plug-in", "miller-madow", "chao-shen", "nsb", "kneser-ney"]
