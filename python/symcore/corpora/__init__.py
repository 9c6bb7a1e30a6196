"""Reference systems whose answer is known: the embedded panel, and those that the user has added."""

from symcore.corpora import sproat, store
from symcore.corpora.catalogue import Catalogue, Description, list, load, show, systems
from symcore.corpora.changes import add, remove
from symcore.corpora.system import System

__all__ = ["Catalogue", "Description", "System", "add", "list", "load", "remove", "show", "sproat", "store", "systems"]
