"""What the threads of a process share: imports and BLAS. And what a forked child cannot use: Polars."""

import os
import sys
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from inspect import CO_OPTIMIZED
from pathlib import Path
from types import ModuleType
from typing import Any

from symcore.errors import InputError

_PATIENCE_SECONDS = 30


class _Shared:
    def __init__(self) -> None:
        self.import_lock, self.plot_lock, self.blas_lock = threading.RLock(), threading.RLock(), threading.Lock()
        self.blas_users, self.blas_limits = 0, ExitStack()
        self.polars_has_run = False


_shared = _Shared()


@contextmanager
def importing() -> Iterator[None]:
    """Take turns to import. Threads that enter a package by different modules can each find the other's half made."""
    # The thread that has the turn may be waiting for a module that this one is in the middle of, so the wait must end.
    lock = _shared.import_lock
    has_turn = lock.acquire(timeout=_PATIENCE_SECONDS)
    try:
        yield
    finally:
        if has_turn:
            lock.release()


def in_turns(load: Callable[[str], Any], names: Collection[str]) -> Callable[[str], Any]:
    """A package's `__getattr__` that loads these names one thread at a time."""
    locked = importing()(load)
    return lambda name: (locked if name in names else load)(name)


@contextmanager
def plotting() -> Iterator[None]:
    """Take turns with Matplotlib, whose settings and fonts belong to the whole process."""
    with _shared.plot_lock:
        yield


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep BLAS to one thread. The limit is the whole process's, so the last thread to leave lifts it."""
    from threadpoolctl import threadpool_limits

    shared = _shared
    with shared.blas_lock:
        # Each caller sets it, since another copy of BLAS may have been loaded meanwhile.
        shared.blas_limits.enter_context(threadpool_limits(1, "blas"))
        shared.blas_users += 1
    try:
        yield
    finally:
        with shared.blas_lock:
            shared.blas_users -= 1
            if not shared.blas_users:
                shared.blas_limits.close()


class _ForkedPolars(ModuleType):
    """Polars in a child that lacks its parent's threads, and would wait for them for ever. Only symcore is stopped."""

    def __getattribute__(self, name: str) -> Any:
        caller = sys._getframe(1)
        # Only functions are stopped: a module that is loading merely names types in its annotations.
        if caller.f_globals.get("__name__", "").startswith("symcore.") and caller.f_code.co_flags & CO_OPTIMIZED:
            raise InputError(
                "this needs Polars, which hangs in a process that was forked after it had run; start processes with "
                'multiprocessing.get_context("spawn"), or use threads'
            )
        return super().__getattribute__(name)


def _before_fork() -> None:
    _shared.polars_has_run = "polars" in sys.modules and (sys.platform != "linux" or "polars-0" in _thread_names())


def _thread_names() -> Iterator[str]:
    for file in Path("/proc/self/task").glob("*/comm"):
        with suppress(OSError):  # The thread has ended.
            yield file.read_text(errors="replace").strip()


def _in_forked_child() -> None:
    global _shared
    if _shared.polars_has_run:
        sys.modules["polars"].__class__ = _ForkedPolars
    _shared = _Shared()  # The threads that held the locks are gone.


if sys.platform != "win32":
    os.register_at_fork(before=_before_fork, after_in_child=_in_forked_child)
