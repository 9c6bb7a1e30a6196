"""The progress bar. It shows a share only while that is rising, and otherwise that the work goes on."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from time import monotonic
from typing import TYPE_CHECKING

from symcore import progress

if TYPE_CHECKING:
    from rich.console import RenderableType

_SECONDS_UNSEEN = 0.3
_SECONDS_STALLED = 2
_NEARLY_DONE = 0.98

_begin: ContextVar[Callable[[str], None]] = ContextVar("begin", default=lambda _title: None)


@dataclass
class Step:
    """A part of a command whose length is unrelated to that of the others, such as reading."""

    title: str
    share: float = 0.0
    started: float = field(default_factory=monotonic)
    risen: float = field(default_factory=monotonic)

    def advance(self, share: float) -> None:
        if share > self.share:
            self.share, self.risen = share, monotonic()

    def shown(self, now: float) -> float | None:
        patience = _SECONDS_UNSEEN if self.share >= _NEARLY_DONE else _SECONDS_STALLED
        return self.share if self.share and now - self.risen < patience else None

    def drawn(self) -> "RenderableType":
        from rich.progress_bar import ProgressBar
        from rich.table import Table

        now, row = monotonic(), Table.grid(padding=(0, 1))
        share, seconds = self.shown(now), now - self.started
        if seconds >= _SECONDS_UNSEEN:
            left = (self.risen - self.started) * (1 - share) / share if share else 0
            time = f"{int(100 * share)}%, {_clock(left)} left" if share else f"{_clock(seconds)} so far"
            row.add_row(self.title, ProgressBar(1, share or 0, width=40, pulse=not share), time)
        return row


def begin(title: str) -> None:
    """Start a new step, with a bar of its own."""
    _begin.get()(title)


@contextmanager
def showing(title: str) -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.live import Live

    step = Step(title)

    def begin_step(title: str) -> None:
        nonlocal step
        step = Step(title)
        start_again()

    live = Live(
        get_renderable=lambda: step.drawn(),
        console=Console(stderr=True),
        refresh_per_second=10,
        transient=True,
        redirect_stdout=False,
    )
    with live, progress.listening(lambda share: step.advance(share)) as start_again:
        token = _begin.set(begin_step)
        try:
            yield
        finally:
            _begin.reset(token)


def _clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))
