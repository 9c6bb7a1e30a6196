"""What a user gives as categories of documents, and which of them take part."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from operator import index
from statistics import mean, variance
from typing import TypeAlias, get_args

from symcore import _core
from symcore.columns import listed
from symcore.errors import InputError, option
from symcore.text.outline import Block, Kind, plain_outline

Document: TypeAlias = str | Sequence[Block]
Categories: TypeAlias = Mapping[str, Mapping[str, Document] | Iterable[Document]]
Outlines: TypeAlias = dict[str, dict[str, Sequence[Block]]]

_KINDS = get_args(Kind)
_LONGEST_SENTENCE = 10**9


def outlines(categories: Categories, window: bool, keep_copies: bool, seed: int) -> tuple[Outlines, list[str]]:
    """The documents that take part by category and name, and notes on those that do not."""
    if not isinstance(categories, Mapping):
        raise InputError("text_types takes a dict from each category to its documents, as from symcore.read_categories")
    kept: Outlines = {}
    empty = []
    for category, documents in categories.items():
        if isinstance(documents, str) or not isinstance(documents, Iterable):
            raise InputError(f"the category {category!r} must be a list of documents, or a dict of them by name")
        members = kept.setdefault(str(category), {})
        for name, document in documents.items() if isinstance(documents, Mapping) else enumerate(documents, 1):
            if blocks := _outline(document, f"{category}/{name}"):
                members[str(name)] = blocks
            else:
                empty.append(f"{category}/{name}")
    notes = [f"Left out, having no words: {listed(empty)}."] if empty else []
    if copies := [] if keep_copies else _drop_copies(kept, seed):
        notes.append(f"Left out, having the same outline as another document: {listed(copies)}.")
    # One document is left out to be tested on the rest, so a category needs two.
    if small := [name for name, members in kept.items() if len(members) < 2]:
        if len(kept) - len(small) < 2:
            if copies:
                raise InputError(
                    f"fewer than two categories have two documents with outlines of their own; add documents, or give "
                    f"{option('keep_copies', True)}"
                )
            raise InputError(
                f"the category {small[0]!r} has {'only one' if kept[small[0]] else 'no'} document with words, "
                "but two categories need two or more each; add documents"
            )
        notes.append(f"Left out, having fewer than two documents: {listed(small)}.")
        kept = {name: members for name, members in kept.items() if len(members) > 1}
    if window and len(kept) > 1:
        inside = dict(zip(kept, in_window(list(map(len, kept.values()))), strict=True))
        if outside := [name for name in kept if not inside[name]]:
            notes.append(f"Left out, having too many or too few documents for the window: {listed(outside)}.")
        if sum(inside.values()) < 2:
            raise InputError(
                f"the window of sizes keeps {sum(inside.values())} of the categories; leave out {option('window')}"
            )
        kept = {name: members for name, members in kept.items() if inside[name]}
    if not 2 <= len(kept) <= _core.text_types.MAX_CATEGORIES:
        raise InputError(
            f"there must be from 2 to {_core.text_types.MAX_CATEGORIES} categories, a subfolder each, not {len(kept):,}"
        )
    return kept, notes


def _drop_copies(kept: Outlines, seed: int) -> list[str]:
    """Keep one document of each outline, and name the others.

    It is chosen by lot among all categories, since short documents share outlines by chance, and any other choice
    would make categories differ.
    """
    every = [(category, name, blocks) for category, members in kept.items() for name, blocks in members.items()]
    turns = _core.twins.permutation(len(every), seed, "copies", 0).tolist() if every else []
    chosen = {tuple((kind, *lengths) for kind, lengths in every[turn][2]): turn for turn in turns}
    copies = [every[turn] for turn in sorted(set(turns) - set(chosen.values()))]
    for category, name, _ in copies:
        del kept[category][name]
    return [f"{category}/{name}" for category, name, _ in copies]


def in_window(sizes: list[int]) -> list[bool]:
    """Whether each size is less than half a sample standard deviation from the mean. Equal sizes all pass."""
    exact = list(map(Fraction, sizes))
    centre, spread = mean(exact), variance(exact)
    return [4 * (size - centre) ** 2 < spread or not spread for size in exact]


def _outline(document: Document, name: str) -> Sequence[Block]:
    if isinstance(document, str):
        return plain_outline(document)
    try:
        blocks = list(document)
        lengths = [index(length) for _, sentences in blocks for length in sentences] or [0]
        if 0 <= min(lengths) <= max(lengths) <= _LONGEST_SENTENCE and all(kind in _KINDS for kind, _ in blocks):
            return blocks if any(lengths) else []
    except (TypeError, ValueError):
        pass
    raise InputError(f"{name}: a document is a string, or blocks such as [('heading', [2]), ('paragraph', [3, 5])]")
