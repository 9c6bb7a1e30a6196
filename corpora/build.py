"""Rebuild the embedded panel from the pinned upstream packages, and compare it with the one that ships."""

import argparse
import sys
from pathlib import Path

import numpy as np
from upstream import packages, recipes

from symcore.corpora import embedded
from symcore.corpus import Corpus
from symcore.files import write_whole


def main() -> int:
    manifest = embedded.manifest()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SYSTEM", help="rebuild only these systems")
    parser.add_argument("--write", action="store_true", help="replace the systems that differ in the shipped file")
    default_cache = Path(__file__).parent.with_name("build") / "corpora"
    parser.add_argument("--cache", type=Path, default=default_cache, help="where the packages are kept")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in manifest]:
        parser.error(f"not in the manifest: {', '.join(unknown)}")

    pins = packages.pinned()
    changed = {}
    for name in options.names or manifest:
        package, texts = recipes.recipe(name, manifest[name]["source"])
        corpus = recipes.tokenised(name, texts(packages.unpacked(pins[package], options.cache)))
        if not is_shipped(corpus):
            changed[name] = corpus
        print(f"{name:24}{corpus.tokens:7,} signs  {'DIFFERS' if name in changed else 'same'}", flush=True)

    if changed and options.write:
        panel = (changed.get(name) or embedded.system(name).corpus for name in manifest)
        write_whole(embedded.PANEL, embedded.packed(panel))
        print(f"Wrote {embedded.PANEL}")
        return 0
    return 1 if changed else 0


def is_shipped(corpus: Corpus) -> bool:
    try:
        shipped = embedded.system(corpus.name).corpus
    except KeyError:  # It is new in the manifest.
        return False
    return np.array_equal(corpus.signs, shipped.signs) and np.array_equal(corpus.offsets, shipped.offsets)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except packages.FetchError as error:
        sys.exit(f"build.py: {error}")
