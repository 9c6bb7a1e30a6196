"""Writing a file whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path

from symcore.errors import InputError

_MOST_LINKS = 40


def write_whole(path: str | os.PathLike[str], content: bytes | Iterable[bytes]) -> None:
    """Replace the file at `path` with `content`, perhaps in parts. If that fails, the old file is untouched."""
    content = [content] if isinstance(content, bytes) else content
    try:
        if (descriptor := _descriptor(Path(path))) is not None:
            # Opening its name again would empty a file that the shell appends to.
            with os.fdopen(descriptor, "wb", closefd=False) as stream:
                stream.writelines(content)
        elif Path(path).exists() and not Path(path).is_file():
            with Path(path).open("wb") as stream:  # A pipe or a device cannot be replaced.
                stream.writelines(content)
        else:
            _replace(Path(path).resolve(), content)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror})") from error


def _descriptor(path: Path) -> int | None:
    """The open file of this process that a name such as /dev/stdout or /dev/fd/3 leads to."""
    for _ in range(_MOST_LINKS):
        if path.name.isdecimal() and path.parent.resolve() == Path("/dev/fd").resolve():
            return int(path.name)
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))


def _replace(target: Path, content: Iterable[bytes]) -> None:
    draft = target.with_name(f".symcore-{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.writelines(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
