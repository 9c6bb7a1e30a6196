"""How far a method has come. Methods report a share; whoever listens decides how to show it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_listener: ContextVar[Callable[[float], None]] = ContextVar("listener", default=lambda _share: None)


def report(share: float) -> None:
    """Say that `share` of the current stage is done. The Rust core calls this while it works."""
    _listener.get()(share)


@contextmanager
def listening(listener: Callable[[float], None]) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def stage(done: float, size: float, total: float) -> Iterator[None]:
    """Count what is reported inside as the next `size` units of `total`, after `done`."""
    outer = _listener.get()
    with listening(lambda share: outer((done + share * size) / total)):
        yield
    outer((done + size) / total)
