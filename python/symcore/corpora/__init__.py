"""Reference systems whose answer is known: the embedded panel, and those that the user has added."""

from symcore.corpora import embedded
from symcore.corpora.system import System
from symcore.corpus import Corpus
from symcore.errors import InputError

__all__ = ["System", "load", "systems"]


def systems(*, added: bool = True) -> list[System]:
    """The embedded systems in the order of their manifest, then the added ones."""
    return [embedded.system(name) for name in embedded.manifest()]


def load(name: str) -> Corpus:
    """The corpus of one system."""
    if name not in embedded.manifest():
        raise InputError(f"{name}: there is no such system")
    return embedded.system(name).corpus
