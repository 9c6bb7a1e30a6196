"""Run the benchmark suites: `python -m bench [SUITE...]`."""

import pkgutil
import sys
from importlib import import_module

from bench import suites

for name in sys.argv[1:] or [module.name for module in pkgutil.iter_modules(suites.__path__)]:
    suite = import_module(f"{suites.__name__}.{name}")
    print(f"\n## {name}: {suite.__doc__}", flush=True)
    suite.run()
