"""Standard streams on which no failed write passes unnoticed."""

import io
import os
import sys
from contextlib import suppress


def prepare() -> None:
    # With a stream of `None`, `print` drops a result, or sends a note to standard output.
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    # Under PYTHONUNBUFFERED, a write that the system takes only in part loses the rest.
    if isinstance(getattr(sys.stdout, "buffer", None), io.FileIO):
        sys.stdout = os.fdopen(sys.stdout.fileno(), "w", encoding=sys.stdout.encoding, closefd=False)


def drop_unwritten() -> None:
    """Python would try the failed output again as it exits."""
    with suppress(io.UnsupportedOperation):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
