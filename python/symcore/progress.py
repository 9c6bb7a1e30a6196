"""How far a method has come. Methods report a share; whoever listens decides how to show it.

A stage has room for one pass from 0 to 1. So give each long call, and each pass of a loop, a stage of its own.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_listener: ContextVar[Callable[[float], None]] = ContextVar("listener", default=lambda _share: None)


def report(share: float) -> None:
    """Say that `share` of the current stage is done. The Rust core calls this while it works."""
    _listener.get()(min(max(share, 0.0), 1.0))


@contextmanager
def listening(listener: Callable[[float], None]) -> Iterator[Callable[[], None]]:
    """Pass on what is reported inside, as shares that never fall. The function that this gives starts again at 0."""
    highest = 0.0

    def rising(share: float) -> None:
        nonlocal highest
        highest = max(highest, share)
        listener(highest)

    def start_again() -> None:
        nonlocal highest
        highest = 0.0

    token = _listener.set(rising)
    try:
        yield start_again
    finally:
        _listener.reset(token)


@contextmanager
def stage(done: float, size: float, total: float) -> Iterator[None]:
    """Count what is reported inside as the next `size` units of `total`, after `done`. A size of 0 hides it."""
    outer = _listener.get()
    with listening(lambda share: outer(min((done + share * size) / total, 1.0) if total else 0.0)):
        yield
        report(1)
