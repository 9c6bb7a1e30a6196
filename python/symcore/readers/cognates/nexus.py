"""A NEXUS matrix of binary characters, parsed by commonnexus."""

import re
import warnings
from typing import Any

import numpy as np

from symcore.cognates import ABSENT, PRESENT, UNKNOWN, Cognates, check_size
from symcore.columns import listed
from symcore.errors import InputError

# The names that BEAST and MrBayes give to standard data of 0 and 1.
_BINARY = re.compile(r"(?i)\b(datatype\s*=\s*)(?:binary|restriction)\b")
_TRANSPOSED = re.compile(r"(?i)\btranspose\b(?!\s*=\s*no)")
_LABELS = {"CHARSTATELABELS", "CHARLABELS", "STATELABELS"}
_MALFORMED = (AssertionError, AttributeError, LookupError, RuntimeError, StopIteration, TypeError, ValueError, Warning)


def read(text: str) -> Cognates:
    from commonnexus.blocks.characters import GAP  # type: ignore[import-untyped]

    try:
        with warnings.catch_warnings(action="error"):
            matrix = _matrix(text)
    except InputError:
        raise
    except _MALFORMED as error:
        detail = " ".join(str(error).split())[:80]
        raise InputError(
            f"is not a well-formed NEXUS matrix{f' ({detail})' if detail else ''}; check that each row has NCHAR "
            "states of 0, 1 or ?, that names with spaces are quoted, and that the file is whole"
        ) from error
    marks = {"1": PRESENT, "0": ABSENT, None: UNKNOWN, GAP: UNKNOWN}
    rows = []
    for language, states in matrix.items():
        # A set of states is uncertain; a tuple is polymorphic, and so has the root.
        settled = [
            None if isinstance(s, set) else max(s, key=str) if isinstance(s, tuple) and s else s
            for s in states.values()
        ]
        if strays := set(settled) - set(marks):
            state = next(state for state in settled if state in strays)
            raise InputError(
                f"{language!r} has the state {state!r} at character {settled.index(state) + 1:,}; "
                "recode the matrix with a 0/1 character for each cognate set"
            )
        rows.append([marks[state] for state in settled])
    return Cognates(tuple(map(str, matrix)), np.array(rows, np.int8).T, "NEXUS")


def _matrix(text: str) -> dict[str, dict[str, Any]]:
    from commonnexus import Nexus  # type: ignore[import-untyped]

    nexus = Nexus(_BINARY.sub(r"\1standard", text))
    if len(nexus.blocks.get("DATA", [])) + len(nexus.blocks.get("CHARACTERS", [])) != 1:
        raise InputError("must hold exactly one DATA or CHARACTERS block, closed by END;")
    if not any(command.name == "FORMAT" and _TRANSPOSED.search(str(command)) for command in nexus):
        # Characters of one name would be taken for one character.
        nexus = Nexus([command for command in nexus if command.name not in _LABELS])
    block = nexus.characters
    characters = block.DIMENSIONS.nchar
    declared, taxa = block.get_taxlabels()
    languages = block.DIMENSIONS.ntax or declared
    check_size(characters, languages or 0)
    matrix: dict[str, dict[str, Any]] = block.get_matrix()
    if not matrix or len(matrix) != (languages or len(matrix)):
        lacking = [name for name in taxa.values() if name not in matrix]
        which = f" (none for {listed(lacking)})" if lacking else ""
        raise InputError(
            f"its matrix has {len(matrix):,} whole rows with distinct names, which is not NTAX{which}; "
            f"each language needs one row of {characters:,} states"
        )
    return matrix
