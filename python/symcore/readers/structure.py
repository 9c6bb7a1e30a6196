"""Plain text, Markdown and HTML as headings and paragraphs, and folders as labelled documents."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias

from symcore import checks, progress
from symcore.errors import InputError
from symcore.readers.documents import read_documents
from symcore.readers.source import PathLike, Source, files_of, naming, paths_of, readable, stem
from symcore.text.outline import Block, Kind, block, plain_outline
from symcore.text.tokenise import with_plain_line_ends

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

Markup: TypeAlias = Literal["text", "markdown", "html"]

_SUFFIXES: dict[str, Markup] = {
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mkd", ".qmd", ".rmd"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
}
_HTML_OPENING = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|body)\b", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?=[\w-]+:).*?\n(---|\.\.\.)[ \t]*(\n|\Z)", re.DOTALL)
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _HEADINGS | {
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div", "dl", "dt", "figure"),
    *("figcaption", "footer", "form", "header", "hr", "li", "main", "ol", "p", "section", "summary", "table", "td"),
    *("th", "tr", "ul"),
}
_NOT_PROSE = {"button", "nav", "noscript", "pre", "rt", "script", "select", "style", "svg", "template", "title"}


def parse_structure(text: str, *, markup: Markup = "text") -> list[Block]:
    """A document's headings and paragraphs, with the number of words in each sentence.

    List items, captions and table cells are paragraphs. Code blocks, scripts, menus and front matter are left out.

    Examples:
        >>> parse_structure("# Two words\\n\\nOne, two. Three.", markup="markdown")
        [Block(kind='heading', sentences=(2,)), Block(kind='paragraph', sentences=(2, 1))]
    """
    checks.choice("markup", markup, Markup)
    if markup == "text":
        return plain_outline(text)
    parts = _markdown_parts(text) if markup == "markdown" else _html_parts(text)
    return [found for kind, part in parts for found in block(kind, part)]


def read_categories(folder: PathLike, *, encoding: str | None = None) -> dict[str, dict[str, list[Block]]]:
    """The structure of every document in each subfolder. A file's name shows whether it is Markdown or HTML."""
    [root] = paths_of([folder])
    # An empty file beside the subfolders is neither a category nor a stray document.
    labelled = {
        label: kept
        for label, files in files_by_label(root).items()
        if (kept := [file for file in files if file.parent != root or _read_structure(file, encoding)])
    }
    if loose := [file for files in labelled.values() for file in files if file.parent == root]:
        raise InputError(f"{loose[0]}: is in no category; put each category's documents in a subfolder of {root}")
    categories: dict[str, dict[str, list[Block]]] = {label: {} for label in labelled}
    work = [(label, file) for label, files in labelled.items() for file in files]
    for done, (label, file) in enumerate(work):
        progress.report(done / len(work))
        categories[label][readable(Path(*file.relative_to(root).parts[1:]))] = _read_structure(file, encoding)
    return categories


def files_by_label(folder: Path) -> dict[str, list[Path]]:
    """The files in and below each subfolder under its name, and each other file under its own."""
    if not folder.is_dir():
        raise InputError(f"{folder}: is not a folder; give one with a subfolder of documents for each label")
    labelled = defaultdict(list)
    for file in files_of(folder):
        top = Path(file.relative_to(folder).parts[0])
        labelled[stem(file) if file.parent == folder else readable(top)].append(file)
    return labelled


def _read_structure(file: Path, encoding: str | None) -> list[Block]:
    with naming(file):
        source = Source(file, encoding)
        markup = _SUFFIXES.get(source.suffix)
        if markup is None and source.suffix in ("", ".txt"):
            markup = "html" if _HTML_OPENING.match(source.text) else "text"
        if markup is not None:
            return parse_structure(source.text, markup=markup)
    # This refuses tables, formatted documents and the like by name.
    [text] = read_documents(file, encoding=encoding).values()
    return plain_outline(text)


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


def _markdown_parts(text: str) -> Iterator[tuple[Kind, str]]:
    tokens = _markdown().parse(_FRONT_MATTER.sub("", with_plain_line_ends(text)))
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type == "html_block":
            yield from _html_parts(token.content)
        elif token.type == "inline" and before is not None:
            pieces = [
                child.content if child.type in ("text", "code_inline") else " "
                for child in token.children or ()
                if child.type in ("text", "code_inline", "softbreak", "hardbreak") or child.content.startswith("<br")
            ]
            yield "heading" if before.type == "heading_open" else "paragraph", "".join(pieces)


def _html_parts(text: str) -> Iterator[tuple[Kind, str]]:
    from bs4 import BeautifulSoup, ParserRejectedMarkup, UnusualUsageWarning
    from bs4.element import NavigableString, PageElement, Tag

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UnusualUsageWarning)
            page = BeautifulSoup(text, "html.parser")
    except ParserRejectedMarkup as error:
        raise InputError("is not HTML that can be parsed; save it again from a browser") from error
    pieces: list[str] = []
    kind: Kind = "paragraph"
    # A stack, because unclosed tags nest without limit. `None` is the end of a block.
    waiting: list[tuple[PageElement | None, Kind]] = [(None, kind), (page, kind)]
    while waiting:
        node, within = waiting.pop()
        name = node.name if isinstance(node, Tag) else None
        second_break = name == "br" and "".join(pieces[-2:]).rstrip(" ").endswith("\n")
        if node is None or name in _BLOCKS or name == "pre" or second_break:
            yield kind, "".join(pieces)
            pieces = []
        if type(node) is NavigableString:
            pieces.append(node.replace("\n", " ").replace("\r", " ").replace("\t", " "))
            kind = within
        elif isinstance(node, Tag) and name not in _NOT_PROSE and not node.has_attr("hidden"):
            pieces += ["\n"] if name == "br" else []
            waiting += [(None, within)] if name in _BLOCKS else []
            within = "heading" if name in _HEADINGS else "paragraph" if name == "p" else within
            waiting += [(child, within) for child in reversed(node.contents)]
