"""Run the benchmark suites: `python -m bench [SUITE...]`."""

import pkgutil
import platform
import re
import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import symcore
from bench import suites
from symcore import checks
from symcore._core import twins


def processor() -> str:
    description = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    facts = dict(re.findall(r"^(model name|cpu family)\s*: (.*)", description, re.MULTILINE))
    return f"{facts['model name']} (family {facts['cpu family']})" if len(facts) == 2 else platform.machine()


def main(chosen: list[str]) -> None:
    first = ["order", "panel"]
    known = first + [module.name for module in pkgutil.iter_modules(suites.__path__) if module.name not in first]
    if unknown := set(chosen) - set(known):
        sys.exit(f"no suite {', '.join(unknown)}: choose from {', '.join(known)}")
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "numba", "scikit-learn", "polars"))
    print(f"{processor()}, {checks.threads(None)} cores, {twins.instruction_sets()[0]}, {platform.system()}")
    print(f"symcore {symcore.__version__}, Python {platform.python_version()}, {libraries}")
    print("Each line: symcore's time and growth in peak memory | how many times as long a peer takes, and its memory")
    for name in chosen or known:
        suite = import_module(f"{suites.__name__}.{name}")
        print(f"\n## {name}: {suite.__doc__.splitlines()[0]}", flush=True)
        suite.run()


main(sys.argv[1:])
