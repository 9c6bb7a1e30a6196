"""Measure what is really in a sequence of signs, beside shuffled twins and systems whose answer is known."""

import lazy_loader

from symcore._core import VERSION
from symcore.concurrency import in_turns

__version__ = VERSION

# The public names are listed in __init__.pyi, and each is imported when first used.
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__getattr__ = in_turns(_load, __all__)
