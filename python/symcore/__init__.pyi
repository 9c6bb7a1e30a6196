from . import corpora as corpora
from .corpus import Corpus as Corpus
from .errors import InputError as InputError
from .grouping.intervals import intervals as intervals
from .grouping.semantic import semantic as semantic
from .grouping.similarity import similarity as similarity
from .grouping.subgroup import subgroup as subgroup
from .grouping.text_types import text_types as text_types
from .laws.frequency import frequency as frequency
from .laws.segments import segments as segments
from .laws.walk import walk as walk
from .readers import read as read
from .readers import read_documents as read_documents
from .readers import read_table as read_table
from .sequence.curve import curve as curve
from .sequence.dice import dice as dice
from .sequence.order import order as order
from .sequence.pairs import pairs as pairs
from .sequence.panel import panel as panel
from .sequence.shuffles import shuffles as shuffles
from .tokenise import parse as parse

__version__: str
