"""What a Unix shell does to the names of files, for Windows. Other arguments, such as the sign `*`, stay as typed."""

import sys
from glob import glob
from os.path import expanduser, expandvars, lexists
from pathlib import Path
from typing import Any, get_args

from typer.models import ArgumentInfo

from symcore.errors import InputError

SHELL_EXPANDS = sys.platform != "win32"


def expanded(value: Any, annotation: Any) -> Any:
    """A parameter's value, with `~` and variables expanded in names of files, and wildcards in file arguments."""
    several = isinstance(value, list)
    paths = value if several else [value]
    if SHELL_EXPANDS or not all(isinstance(path, Path) for path in paths):
        return value
    is_argument = any(isinstance(part, ArgumentInfo) for part in get_args(annotation))
    found = [Path(name) for path in paths for name in _meant(str(path), is_argument)]
    if not several and len(found) > 1:
        raise InputError(f"{value}: matches {len(found):,} files, but this command takes one")
    return found if several else found[0]


def _meant(name: str, wildcards: bool) -> list[str]:
    if lexists(name):
        return [name]
    name = expanduser(expandvars(name))  # noqa: PTH111
    return (sorted(glob(name, recursive=True)) if wildcards else []) or [name]  # noqa: PTH207
