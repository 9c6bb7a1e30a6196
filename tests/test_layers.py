"""Imports run one way."""

import ast
from pathlib import Path

import symcore

# A module may import from its own layer and from those above it in this list.
LAYERS = [
    {"_core", "errors", "progress"},
    {"checks", "files", "columns", "metadata", "provenance"},
    {"corpus", "result"},
    {"by_group", "text"},
    {"cognates"},
    {"readers"},
    {"corpora"},
    {"resampling"},
    {"statistics"},
    {"sequence", "laws", "grouping"},
    {"panels", "examples"},
    {"report"},
    {"cli", "__main__"},
]
RANKS = {name: rank for rank, layer in enumerate(LAYERS) for name in layer}


def imported(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module == "symcore":
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("symcore."):
            yield node.module.split(".")[1]


def test_imports_run_one_way():
    root, backwards = Path(symcore.__file__).parent, set()
    for file in root.rglob("*.py"):
        own = file.relative_to(root).parts[0].removesuffix(".py")
        if own != "__init__":
            backwards |= {
                (own, name) for name in imported(ast.parse(file.read_text("utf-8"))) if RANKS[name] > RANKS[own]
            }
    # A result's own `plot` and `repr` load the report layer when they are called.
    assert backwards == {("result", "report")}
