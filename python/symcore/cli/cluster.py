"""A Dask cluster as an executor."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from symcore.errors import InputError, needing_extra

if TYPE_CHECKING:
    from concurrent.futures import Executor

_PATIENCE_SECONDS = 4


@contextmanager
def _quietly() -> Iterator[None]:
    """symcore says in one line what Dask would log, or warn of, at length."""
    logging.disable()
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="distributed")
            yield
    finally:
        logging.disable(logging.NOTSET)


@contextmanager
def executor_at(address: str) -> Iterator["Executor"]:
    """An executor on the Dask scheduler at `address`."""
    with needing_extra("dask", "--scheduler"):
        from distributed import Client

    with _quietly():
        try:
            client = Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"{address}: no Dask scheduler answers there; start one with `dask scheduler`") from error
        with client:
            try:
                client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
            except TimeoutError as error:
                raise InputError(f"{address}: the scheduler has no workers; start some with `dask worker`") from error
            except OSError as error:
                raise InputError(f"{address}: the scheduler is lost; start it again") from error
            yield client.get_executor()
