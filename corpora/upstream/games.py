"""Board games, a game a text and a move a sign."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

_CHESS_MOVE = re.compile(r"O-O(?:-O)?|[KQRBN]?[a-h]?[1-8]?x?[a-h][1-8](?:=[QRBN])?")
_SGF_PART = re.compile(r"([A-Za-z]*)\s*\[((?:\\.|[^\\\]])*)\]|\)", re.DOTALL)


def chess(package: Path) -> Iterator[str]:
    """Every hundredth game, without check marks."""
    games = (package / "gnuchess-book-1.02/book_1.02.pgn").read_text("latin-1").split("[Event ")[1:]
    for game in islice(games, 0, None, 100):
        yield " ".join(_CHESS_MOVE.findall(game.rpartition("]")[2]))


def go(package: Path) -> list[str]:
    """The distinct 19×19 games of at least 100 moves."""
    folder = package / "gnugo-3.8/regression/games"
    files = [file for server in ("kgs", "nngs") for file in sorted((folder / server).glob("*.sgf"))]
    games = (main_line(file.read_text("latin-1")) for file in files)
    return list(dict.fromkeys(" ".join(moves) for moves in games if len(moves) >= 100))


def main_line(sgf: str) -> list[str]:
    """The points played in a record's first variation, without passes; none unless the board is 19×19."""
    moves = []
    for part in _SGF_PART.finditer(sgf):
        if part[0] == ")":
            break
        name, value = part.groups()
        if name == "SZ" and value != "19":
            return []
        if name in {"B", "W"} and re.fullmatch("[a-s]{2}", value):
            moves.append(value)
    return moves
