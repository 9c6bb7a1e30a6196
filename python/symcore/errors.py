"""The error that a user can put right."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A mistake in the input or the options. The message is one line: the file, the cause and the fix."""


@contextmanager
def needing_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wrap the import of an optional dependency, so that its absence names the install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(f'{purpose} needs an extra: run pip install ".[{extra}]" in the symcore folder') from error
