"""The command line: parse, call, print."""

from symcore.cli.application import main

__all__ = ["main"]
