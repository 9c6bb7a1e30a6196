"""pyproject.toml declares what the source imports, and no more."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]


def imported(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


def plain(name):
    return re.sub(r"[-_.]+", "-", name).lower()


def test_every_import_is_declared_with_a_lower_bound():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    requirements = sum(project["optional-dependencies"].values(), project["dependencies"])
    # The check of the lowest versions relies on this form.
    assert [each for each in requirements if not re.fullmatch(r"[\w.-]+(\[\w+\])?>=[\d.]+", each)] == []
    declared = {plain(re.match(r"[\w.-]+", each)[0]) for each in requirements}

    packages = {name.split(".")[0] for file in (ROOT / "python").rglob("*.py") for name in imported(file)}
    providers = packages_distributions()
    used = {plain(providers.get(name, [name])[0]) for name in packages - sys.stdlib_module_names - {"symcore"}}
    assert used - declared == set()
    assert declared - used == set()
