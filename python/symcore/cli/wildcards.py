"""What a Unix shell does to the names of files, for Windows. Other arguments, such as the sign `*`, stay as typed."""

import sys
from glob import glob
from os.path import expanduser, expandvars, lexists
from typing import Any

from symcore.errors import InputError

SHELL_EXPANDS = sys.platform != "win32"


def expanded(parameter: Any, value: Any) -> Any:
    """A parameter's value, with wildcards expanded if it is a file argument, and `~` in any name of a file."""
    if SHELL_EXPANDS or parameter.type.name != "path" or not value:
        return value
    several = isinstance(value, list | tuple)
    names = [str(name) for name in (value if several else [value])]
    names = [name if lexists(name) else expanduser(expandvars(name)) for name in names]  # noqa: PTH111
    if parameter.param_type_name == "argument":
        names = [match for name in names for match in _matches(name)]
    if not several and len(names) > 1:
        raise InputError(f"{value}: matches {len(names):,} files, but this command takes one")
    return names if several else names[0]


def _matches(name: str) -> list[str]:
    return [name] if lexists(name) else sorted(glob(name, recursive=True)) or [name]  # noqa: PTH207
