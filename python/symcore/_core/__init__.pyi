from typing import final

import numpy as np
from numpy.typing import NDArray

from . import engine as engine
from . import frequency as frequency
from . import intervals as intervals
from . import segments as segments
from . import semantic as semantic
from . import sequence as sequence
from . import similarity as similarity
from . import subgroup as subgroup
from . import text as text
from . import text_types as text_types
from . import walk as walk

VERSION: str
MAX_SIGNS: int

@final
class Corpus:
    @property
    def signs(self) -> NDArray[np.uint32]: ...
    @property
    def offsets(self) -> NDArray[np.uint32]: ...
    @property
    def counts(self) -> NDArray[np.uint32]: ...
    def with_markers(self) -> Corpus: ...

def number(
    codes: NDArray[np.uint32], code_count: int, lengths: NDArray[np.uint32]
) -> tuple[Corpus, NDArray[np.uint32]]: ...
