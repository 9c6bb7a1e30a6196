from pathlib import Path
from typing import Annotated

from typer import Argument, Context, echo

import symcore
from symcore.cli.options import Keywords, OptionsOf
from symcore.cli.output import Output
from symcore.cli.reading import Reading, read_corpus
from symcore.errors import InputError
from symcore.report.blocks import printable


def corpora(context: Context) -> None:
    """List, show, add and remove the panel's reference systems."""
    if context.invoked_subcommand is None:
        print(context.get_help())


def list_(output: Output) -> None:
    """List every system with its class and size."""
    with output.working([symcore.corpora.store.path()]):
        result = symcore.corpora.list()
    output.deliver(result)


def show(name: Annotated[str, Argument(help="The system.")], output: Output) -> None:
    """Describe one system, with its credit and terms."""
    with output.working([symcore.corpora.store.path()]):
        result = symcore.corpora.show(name)
    output.deliver(result)


def add(
    name: Annotated[str, Argument(help="sproat, or a name for your own system.")],
    files: Annotated[list[Path] | None, Argument(help="The files or folders of your own system.")] = None,
    *,
    options: Annotated[Keywords, OptionsOf("corpora.add")],
    reading: Reading,
) -> None:
    """Add Sproat's eight corpora, or a system of your own.

    Added systems join every later panel. They are kept in your data folder, or in the folder that SYMCORE_HOME names.
    """
    if name == symcore.corpora.sproat.NAME and (files or reading):
        raise InputError("sproat: these corpora are read in one fixed way; give a local corpora.zip with --from")
    for system in symcore.corpora.add(name, read_corpus(files, **reading) if files else None, **options):
        _say(f"Added {system.name} ({system.class_}, {system.group}): {system.corpus.tokens:,} signs")


def remove(names: Annotated[list[str], Argument(help="Added systems; sproat stands for all of Sproat's.")]) -> None:
    """Remove added systems. The files that they were read from stay."""
    for name in symcore.corpora.remove(*names):
        _say(f"Removed {name}")


def _say(line: str) -> None:
    echo(printable(line).encode())


SUBCOMMANDS = {"list": list_, "show": show, "add": add, "remove": remove}
