"""A NEXUS matrix of binary characters, parsed by commonnexus."""

import re
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from symcore.cognates import ABSENT, PRESENT, UNKNOWN, Cognates, check_size
from symcore.columns import listed
from symcore.errors import InputError, needing_extra

# The names that BEAST and MrBayes give to standard data of 0 and 1.
_BINARY = re.compile(r"(?i)\b(datatype\s*=\s*)(?:binary|restriction)\b")
_TRANSPOSED = re.compile(r"(?i)\btranspose\b(?!\s*=\s*no)")
_DATA = {"DATA", "CHARACTERS"}
# Only the EXSET that has a star is in force.
_EXCLUSION = re.compile(r"(?s)(?:ELIMINATE|EXSET\s*\*[^=]*=)(.*)")
_SPAN = re.compile(r"(\d+)(?:-(\d+)(?:\\([1-9]\d*))?)?")
_LABELS = {"CHARSTATELABELS", "CHARLABELS", "STATELABELS"}
_MALFORMED = (AssertionError, AttributeError, LookupError, RuntimeError, StopIteration, TypeError, ValueError, Warning)


def read(text: str) -> Cognates:
    with needing_extra("nexus", "reading NEXUS"):
        from commonnexus.blocks.characters import GAP  # type: ignore[import-untyped]

    try:
        with warnings.catch_warnings(action="error"):
            matrix, left_out = _matrix(text)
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
        settled = [None if place in left_out else state for place, state in enumerate(settled)]
        if strays := set(settled) - set(marks):
            state = next(state for state in settled if state in strays)
            raise InputError(
                f"{language!r} has the state {state!r} at character {settled.index(state) + 1:,}; "
                "recode the matrix with a 0/1 character for each cognate set"
            )
        rows.append([marks[state] for state in settled])
    cells = np.delete(np.array(rows, np.int8).T, sorted(left_out), axis=0)
    origin = "NEXUS" + f", {len(left_out):,} of its characters left out as it asks" * bool(left_out)
    return Cognates(tuple(map(str, matrix)), cells, origin)


def _matrix(text: str) -> tuple[dict[str, dict[str, Any]], set[int]]:
    """Each language's states, and the places of the characters that the file excludes."""
    from commonnexus import Nexus  # type: ignore[import-untyped]

    nexus = Nexus(_BINARY.sub(r"\1standard", text))
    # EDICTOR lists its concepts in a CHARACTERS block that has no matrix.
    blocks = [block for block in nexus.iter_blocks() if block.name not in _DATA or _has_matrix(block)]
    if sum(block.name in _DATA for block in blocks) != 1:
        raise InputError("must hold exactly one DATA or CHARACTERS block with a MATRIX, closed by END;")
    nexus = Nexus([command for block in blocks for command in block])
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
    lists = (_EXCLUSION.fullmatch(_bare(command)) for command in nexus if command.name in ("ELIMINATE", "EXSET"))
    return matrix, {place for found in lists if found for place in _places(found[1], characters)}


def _has_matrix(block: Any) -> bool:
    return any(command.name == "MATRIX" for command in block)


def _bare(command: Any) -> str:
    """A command without its comments."""
    return re.sub(r"\[[^\]]*\]", " ", f"{command.name} {''.join(map(str, command.iter_payload_tokens()))}")


def _places(listing: str, characters: int) -> Iterator[int]:
    """The places, from 0, of a list of characters such as `2 5-9 10-.\\3`."""
    for item in re.sub(r"\s*([-\\])\s*", r"\1", listing).replace(".", str(characters)).split():
        span = _SPAN.fullmatch(item)
        if not span or not 1 <= int(span[1]) <= int(span[2] or span[1]) <= characters:
            raise InputError(
                f"excludes the characters {item[:40]!r}; list them by number from 1 to {characters:,}, as in 2 5-9"
            )
        yield from range(int(span[1]) - 1, int(span[2] or span[1]), int(span[3] or 1))
