"""Blocks as HTML, for notebooks and pages. Templates escape everything."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from symcore.report.blocks import printable
from symcore.report.view import document
from symcore.result import Result

templates = Environment(
    loader=PackageLoader("symcore.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters["printable"] = printable
templates.filters["kind"] = lambda block: type(block).__name__


def as_html(result: Result) -> str:
    return templates.get_template("blocks.html").render(blocks=document(result))
