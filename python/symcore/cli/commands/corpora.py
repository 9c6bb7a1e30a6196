from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

import symcore
from symcore.cli.groups import flattened
from symcore.cli.output import Output
from symcore.cli.reading import Reading
from symcore.errors import InputError
from symcore.report.blocks import printable

corpora = typer.Typer(rich_markup_mode=None)


@corpora.callback(invoke_without_command=True)
def _start(context: typer.Context) -> None:
    """List, show, add and remove the panel's reference systems."""
    if context.invoked_subcommand is None:
        print(context.get_help())


@corpora.command("list")
@flattened
def list_(*, output: Output) -> None:
    """List every system with its class and size."""
    with output.working([symcore.corpora.store.path()]):
        result = symcore.corpora.list()
    output.deliver(result)


@corpora.command()
@flattened
def show(name: Annotated[str, Argument(help="The system.")], *, output: Output) -> None:
    """Describe one system, with its credit and terms."""
    with output.working([symcore.corpora.store.path()]):
        result = symcore.corpora.show(name)
    output.deliver(result)


@corpora.command()
@flattened
def add(
    name: Annotated[str, Argument(help="sproat, or a name for your own system.")],
    files: Annotated[list[Path] | None, Argument(help="The files or folders of your own system.")] = None,
    *,
    class_: Annotated[
        Literal["writing", "not-writing", "unknown"] | None,
        Option("--class", help="What your system is known to be. An unknown one is shown and never scored."),
    ] = None,
    group: Annotated[
        str | None,
        Option(metavar="NAME", help="The set of controls that it joins: molecular, human-made, natural or your own."),
    ] = None,
    script: Annotated[
        Literal["segmental", "syllabic", "logographic", "mixed"] | None,
        Option(help="For writing: what one sign stands for."),
    ] = None,
    source: Annotated[
        str | None, Option(metavar="NAME", help="Give one source to systems that come from one work.")
    ] = None,
    credit: Annotated[str | None, Option(metavar="TEXT", help="Whose work it is, for reports.")] = None,
    replace: Annotated[bool, Option("--replace", help="Replace an added system of this name.")] = False,
    from_: Annotated[
        Path | None, Option("--from", metavar="FILE", help="A local copy of Sproat's corpora.zip, for no download.")
    ] = None,
    reading: Reading = Reading(),
) -> None:
    """Add Sproat's eight corpora, or a system of your own.

    Added systems join every later panel. They are kept in your data folder, or in the folder that SYMCORE_HOME names.
    """
    if name == symcore.corpora.sproat.NAME and (files or reading != Reading()):
        raise InputError("sproat: these corpora are read in one fixed way; give a local corpora.zip with --from")
    corpus = reading.corpus(files) if files else None
    added = symcore.corpora.add(
        name,
        corpus,
        class_=class_,
        group=group,
        script=script,
        source=source,
        credit=credit,
        from_=from_,
        replace=replace,
    )
    for system in added:
        _say(f"Added {system.name} ({system.class_}, {system.group}): {system.corpus.tokens:,} signs")


@corpora.command()
def remove(names: Annotated[list[str], Argument(help="Added systems; sproat stands for all of Sproat's.")]) -> None:
    """Remove added systems. The files that they were read from stay."""
    for name in symcore.corpora.remove(*names):
        _say(f"Removed {name}")


def _say(line: str) -> None:
    typer.echo(printable(line).encode())
