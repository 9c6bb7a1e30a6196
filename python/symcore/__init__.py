"""Measure what is really in a sequence of signs, beside shuffled twins and systems whose answer is known."""

import lazy_loader

from symcore._core import VERSION

__version__ = VERSION

# The public names are listed in __init__.pyi, and each is imported when first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
