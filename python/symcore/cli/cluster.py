"""A Dask cluster as an executor."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from symcore.errors import InputError, needing_extra

if TYPE_CHECKING:
    from concurrent.futures import Executor

_PATIENCE_SECONDS = 4


@contextmanager
def executor_at(address: str) -> Iterator["Executor"]:
    """An executor on the Dask scheduler at `address`."""
    with needing_extra("dask", "--scheduler"):
        from distributed import Client

    try:
        client = Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{address}: no Dask scheduler answers there; start one with `dask scheduler`") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
        except TimeoutError as error:
            raise InputError(f"{address}: the scheduler has no workers; start some with `dask worker`") from error
        yield client.get_executor()
