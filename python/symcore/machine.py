"""How much memory this process may still take."""

import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import psutil

from symcore.errors import InputError

_OWN_GROUPS = Path("/proc/self/cgroup")
# For each version of Linux's control groups: the controller's name, its folder and the file that holds a limit.
_GROUP_LIMITS = {
    "": (Path("/sys/fs/cgroup"), "memory.max"),
    "memory": (Path("/sys/fs/cgroup/memory"), "memory.limit_in_bytes"),
}


def available_memory() -> int:
    """The bytes left under the tightest of physical memory, a container's limit and `ulimit`."""
    left = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        left += [limit - used.rss for limit in _container_limits()]
        for resource, taken in (psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data):
            limit, _ = process.rlimit(resource)
            if limit != psutil.RLIM_INFINITY:
                left.append(limit - taken)
    return max(int(min(left)), 0)


def require_memory(size: int, what: str) -> None:
    """Refuse work that needs `size` more bytes than are left. `what` starts the sentence: "reading big.csv"."""
    left = available_memory()
    if size > left:
        raise InputError(
            f"{what} needs about {_in_units(size)} of memory, but only {_in_units(left)} is free: "
            "use a smaller input, or allow more memory"
        )


def _container_limits() -> Iterator[int]:
    """The limits of this process's control group and of those above it."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        _, controller, name = line.split(":", 2)
        if controller in _GROUP_LIMITS:
            root, file = _GROUP_LIMITS[controller]
            group = PurePosixPath(name.lstrip("/"))
            for path in (root / folder / file for folder in (group, *group.parents)):
                if path.exists() and (limit := path.read_text().strip()) != "max":
                    yield int(limit)


def _in_units(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
