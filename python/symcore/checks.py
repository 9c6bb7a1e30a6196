"""Validation of the arguments that methods share."""

from numbers import Integral
from typing import Any, TypeAlias, get_args

import numpy as np

from symcore import _core
from symcore.errors import InputError, option
from symcore.machine import available_memory

MAX_PERMUTATIONS = 100_000_000
MAX_THREADS = 1024

Rng: TypeAlias = int | np.integer[Any] | np.random.Generator | np.random.SeedSequence | None


def whole(name: str, value: object, low: int = 1, high: int | None = None) -> int:
    """`value` as an int, if it is a whole number from `low` to `high`."""
    number = int(value) if isinstance(value, Integral) and not isinstance(value, bool) else None
    if number is None or number < low or (high is not None and number > high):
        limits = f"of at least {low:,}" if high is None else f"from {low:,} to {high:,}"
        raise InputError(f"{subject(name)} must be a whole number {limits}, not {value!r}")
    return number


def choice(name: str, value: object, literal: object) -> None:
    """Refuse a value that the `Literal` type does not list."""
    if value not in get_args(literal):
        raise InputError(f"{subject(name)} must be one of {', '.join(map(str, get_args(literal)))}, not {value!r}")


def permutations(value: object) -> int:
    return whole("permutations", value, 1, MAX_PERMUTATIONS)


def seed(rng: Rng) -> int:
    """The 64-bit seed that a result records: an integer itself, else a draw (from fresh entropy for `None`)."""
    if rng is None or isinstance(rng, np.random.Generator | np.random.SeedSequence):
        # 53 bits survive any JSON reader.
        return int(np.random.default_rng(rng).integers(2**53))
    return whole("rng", rng, 0, 2**64 - 1)


def threads(value: int | None) -> int:
    """The number of threads to use: by default one for each core that may be used, and fewer if memory is short."""
    wanted = _core.cores() if value is None else whole("threads", value, 1, MAX_THREADS)
    # Half of the memory stays for the work itself.
    return wanted if wanted == 1 else max(min(wanted, available_memory() // (2 * _core.THREAD_BYTES)), 1)


def subject(name: str) -> str:
    """A keyword as the caller spells it. A phrase such as "each lag" stays as it is."""
    return option(name).removesuffix("=") if name.isidentifier() else name
