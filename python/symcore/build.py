"""What tells one build of symcore from another of the same version."""

from functools import cache
from hashlib import sha256
from pathlib import Path

from symcore import _core


@cache
def build() -> str:
    """The version, and a checksum of the source: that is the same on every platform, as the compiled core is not."""
    sources = sorted(file.read_text("utf-8") for file in Path(__file__).parent.rglob("*.py"))
    checksum = sha256("\0".join([_core.SOURCE_CHECKSUM, *sources]).encode())
    return f"{_core.VERSION}+{checksum.hexdigest()[:10]}"
