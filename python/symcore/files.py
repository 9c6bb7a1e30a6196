"""Writing a file whole or not at all."""

import os
import secrets
import shutil
from pathlib import Path

from symcore.errors import InputError


def write_whole(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace the file at `path` with `content`. If that fails, the earlier file is untouched."""
    try:
        if Path(path).exists() and not Path(path).is_file():
            Path(path).write_bytes(content)  # A pipe or a device cannot be replaced.
        else:
            _replace(Path(path).resolve(), content)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror})") from error


def _replace(target: Path, content: bytes) -> None:
    draft = target.with_name(f".symcore-{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
