"""Systems cut to one size, since every measure depends on size."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symcore.corpora import System
from symcore.corpus import Corpus
from symcore.errors import InputError
from symcore.sequence.conventions import Budget, budget_size, sample

OWN_GROUP = "yours"


def own_systems(own_corpora: Sequence[Corpus], known: Sequence[System]) -> list[System]:
    """The user's corpora as systems of unknown class, each under a name that no other has."""
    taken = {system.name for system in known}
    systems = []
    for corpus in map(sample, own_corpora):
        name, copy = corpus.name, 1
        while name in taken:
            copy += 1
            name = f"{corpus.name} ({copy})"
        taken.add(name)
        named = replace(corpus, name=name)
        systems.append(
            System(
                name=name,
                class_="unknown",
                group=OWN_GROUP,
                script=None,
                source="",
                credit="",
                embedded=False,
                corpus=named,
            )
        )
    return systems


def matched_samples(
    own: Sequence[System], known: Sequence[System], budget: Budget, unique: bool
) -> tuple[int | None, dict[str, Corpus]]:
    """The budget, lowered to the smallest of `own`, and that much of each system that fills it and has a pair there."""
    wholes = {system.name: sample(system.corpus, unique=unique) for system in (*own, *known)}
    if (size := budget_size(budget)) is None:
        return None, wholes
    size = min([size, *(wholes[system.name].tokens for system in own)])
    for system in own:
        sample(wholes[system.name], budget=size)  # The user's own corpus is refused, not left out, if it has no pair.
    parts = {name: whole.stretch(size) for name, whole in wholes.items() if whole.tokens >= size}
    parts = {name: part for name, part in parts.items() if part.tokens > part.texts}
    if not parts:
        raise InputError(f"no system has {size:,} signs: lower --budget, or measure each whole with --budget full")
    return size, parts


def budget_notes(size: int | None, asked: int | None, too_small: Sequence[str], added: Sequence[str]) -> Iterator[str]:
    if size is None:
        yield "Each system is measured whole, and every measure depends on size."
    elif size != asked:
        yield f"The budget is {size:,} signs, the size of your smallest corpus."
    if too_small:
        yield f"Too small for the budget, and so not compared at it: {', '.join(too_small)}."
    if added:
        yield f"Added to the embedded systems: {', '.join(added)}."
