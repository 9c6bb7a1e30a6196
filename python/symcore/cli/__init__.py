"""The command line: parse, call, print. Nothing heavy is imported until a command runs."""

import os
import sys
from importlib import import_module
from typing import Annotated, NoReturn

import typer

import symcore
from symcore.cli.groups import flattened
from symcore.errors import InputError, on_command_line
from symcore.report.blocks import printable

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

# In the order that --help lists them.
_COMMANDS = """
    panel order pairs curve dice frequency segments walk similarity subgroup semantic intervals text_types corpora
"""

for _module in _COMMANDS.split():
    _name = _module.replace("_", "-")
    _command = getattr(import_module(f"symcore.cli.commands.{_module}"), _module)
    if isinstance(_command, typer.Typer):
        app.add_typer(_command, name=_name)
    else:
        app.command(_name)(flattened(_command))


@app.callback(invoke_without_command=True)
def _start(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False
) -> None:
    """Measure what is really in a sequence of signs, beside shuffled twins and systems whose answer is known."""
    if version or context.invoked_subcommand is None:
        print(f"symcore {symcore.__version__}" if version else context.get_help())
        raise typer.Exit


def main(arguments: list[str] | None = None) -> NoReturn:
    try:
        with on_command_line():
            sys.exit(app(arguments, prog_name="symcore", standalone_mode=False) or 0)
    except typer.TyperException as error:
        _fail(error.format_message())
    except InputError as error:
        _fail(str(error))
    except MemoryError:
        _fail("there is not enough memory for this input")
    except OSError as error:
        # Python would try the failed output again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        _fail(f"{error.filename or 'output'}: {error.strerror}")


def _fail(message: str) -> NoReturn:
    print(f"symcore: {printable(message)}", file=sys.stderr)
    sys.exit(2)
