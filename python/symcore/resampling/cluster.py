"""Watching a Dask cluster, whose faults would otherwise hang a run or end it in a traceback."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pkgutil import resolve_name
from time import monotonic
from typing import Any

from distributed import KilledWorker

from symcore.build import build
from symcore.errors import InputError

BUILD = build()
_PATIENCE_SECONDS = 30
_SECONDS_BETWEEN_CHECKS = 2
# What must be the same on every machine, and where each keeps it. `resolve_name` finds it even without symcore there.
_VERSIONS = {"Dask": "distributed:__version__", "symcore": "symcore.resampling.cluster:BUILD"}


class Cluster:
    def __init__(self, client: Any) -> None:
        if client.scheduler is None:
            raise InputError("the Dask client is closed, or has lost its scheduler; make a new one")
        self.client, self._address = client, client.scheduler.address
        self._checked: set[str] = set()
        self._last_check = monotonic()

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Check every machine, then explain what goes wrong inside."""
        try:
            for package, place in _VERSIONS.items():
                self._compare("the scheduler", package, self._on_scheduler(place))
            self.check_workers()
            yield
        except InputError:
            raise
        except Exception as error:
            if isinstance(error, OSError | CancelledError) or self.client.status != "running":
                raise self._error("the scheduler is lost, or a machine does not answer; start it again") from error
            self.check_workers()
            if isinstance(error, KilledWorker):
                raise self._error("workers keep dying on this job; give each more memory, or fewer threads") from error
            raise

    def check_workers(self) -> int:
        """Check those that have joined since the last call, and count the threads of all."""
        threads: dict[str, int] = self.client.nthreads(callback_timeout=_PATIENCE_SECONDS)
        if new := sorted(threads.keys() - self._checked):
            for package, place in _VERSIONS.items():
                answers = self.client.run(
                    resolve_name, place, workers=new, on_error="return", callback_timeout=_PATIENCE_SECONDS
                )
                for worker, found in answers.items():
                    if not isinstance(found, OSError):  # It has just died, and Dask moves its work.
                        self._compare(f"the worker {worker}", package, found)
            self._checked.update(new)
        self._last_check = monotonic()
        return sum(threads.values())

    def check_if_due(self) -> None:
        if monotonic() > self._last_check + _SECONDS_BETWEEN_CHECKS:
            self.check_workers()

    def _on_scheduler(self, place: str) -> object:
        try:
            return self.client.run_on_scheduler(resolve_name, place, callback_timeout=_PATIENCE_SECONDS)
        except ImportError as error:
            return error

    def _compare(self, machine: str, package: str, found: object) -> None:
        own = resolve_name(_VERSIONS[package])
        if found != own:
            has = f"runs {package} {found}" if isinstance(found, str) else f"has no {package}, or an older one"
            raise self._error(f"{machine} {has}, and this machine runs {own}; install the same everywhere")

    def _error(self, problem: str) -> InputError:
        return InputError(f"{self._address}: {problem}")
