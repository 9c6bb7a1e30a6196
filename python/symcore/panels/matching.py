"""Systems cut to one size, since every measure depends on size."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symcore.by_group import By, split
from symcore.corpora import System
from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.resampling import sampling
from symcore.resampling.settings import Settings

OWN_GROUP = "yours"


def own_systems(own_corpora: Sequence[Corpus], by: By, known: Sequence[System]) -> list[System]:
    """The user's corpora as systems of unknown class, each under a name that no other has."""
    taken = {system.name for system in known}
    systems = []
    for corpus in (part for whole in own_corpora for part in split(sampling.checked(whole), by)):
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


def settings_for(system: System, settings: Settings) -> Settings:
    """Strata are columns of the user's own metadata, which the known systems lack."""
    return (
        settings
        if system.group == OWN_GROUP and not system.source
        else replace(settings, null=replace(settings.null, strata=()))
    )


def matched_samples(
    own: Sequence[System], known: Sequence[System], settings: Settings
) -> tuple[Settings, dict[str, Corpus]]:
    """The budget, lowered to the smallest of `own`, and that much of each system that fills it and has a pair there."""
    wholes = {system.name: settings.whole(system.corpus) for system in (*own, *known)}
    if size := settings.budget:
        settings = replace(
            settings, budget=(size := max(min([size, *(wholes[system.name].tokens for system in own)]), 2))
        )
    for system in own:
        settings.with_pairs(wholes[system.name])  # The user's own corpus is refused, not left out, if it has no pair.
    parts = {name: settings.cut(whole) for name, whole in wholes.items() if whole.tokens >= (size or 0)}
    parts = {name: part for name, part in parts.items() if part.tokens > part.texts}
    if not parts:
        raise InputError(f"no system has {size:,} signs: lower {option('budget')}, or give {option('budget', 'full')}")
    return settings.sized_for(max(parts.values(), key=lambda part: part.tokens)), parts


def budget_notes(size: int | None, asked: int | None, too_small: Sequence[str], added: Sequence[str]) -> Iterator[str]:
    if size is None:
        yield "Each system is measured whole, and every measure depends on size."
    elif size != asked:
        yield f"The budget is {size:,} signs, the size of your smallest corpus."
    if too_small:
        yield f"Too small for the budget, and so not compared at it: {', '.join(too_small)}."
    if added:
        yield f"Added to the embedded systems: {', '.join(added)}."
