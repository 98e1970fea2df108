"""Lines that the player has typed and the game has not yet taken."""

import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import trio

MAX_LINE = 1000
MAX_LINES_AHEAD = 4096


class Typed(NamedTuple):
    """One line of input."""

    text: str
    begun: float  # the earliest moment at which the player is known to have been typing it


class Keyboard:
    """A queue that another thread fills. Waiting takes nothing from it, so a cancelled wait loses nothing."""

    def __init__(self) -> None:
        self.lines: deque[Typed] = deque()
        self.ended = False
        self.hung_up = False
        self.now = trio.lowlevel.current_clock().current_time
        self._token = trio.lowlevel.current_trio_token()
        self._room = threading.Semaphore(MAX_LINES_AHEAD)
        self._news = trio.Event()

    def put(self, text: str, begun: float | None = None) -> None:
        self._room.acquire()
        self.lines.append(Typed(text[:MAX_LINE], self.now() if begun is None else begun))
        self._wake()

    def end(self, *, hung_up: bool = False) -> None:
        self.hung_up |= hung_up
        self.ended = True
        self._wake()

    def take(self) -> Typed:
        self._room.release()
        return self.lines.popleft()

    async def news(self) -> None:
        """Wait for a line or the end, if neither has come since the last wait."""
        await self._news.wait()
        self._news = trio.Event()

    def _wake(self) -> None:
        with suppress(trio.RunFinishedError):
            self._token.run_sync_soon(self._set_news, idempotent=True)

    def _set_news(self) -> None:
        self._news.set()


_standard_input = trio.lowlevel.RunVar[Keyboard | None]("standard_input", None)


def standard_input() -> Keyboard:
    """A read cannot be called off, so one thread serves every screen of a run."""
    keyboard = _standard_input.get()
    if keyboard is None:
        _standard_input.set(keyboard := Keyboard())
        threading.Thread(target=_read_into, args=(keyboard,), daemon=True).start()
    return keyboard


def _read_into(keyboard: Keyboard) -> None:
    was_terminal = sys.stdin is not None and sys.stdin.isatty()
    with suppress(OSError, ValueError):
        for line in _lines():
            keyboard.put(line)
    keyboard.end(hung_up=was_terminal and not sys.stdin.isatty())


def _lines() -> Iterator[str]:
    if sys.stdin is None:
        return
    # Not sys.stdin itself: Python aborts at exit if a thread is still inside that object.
    with open(sys.stdin.fileno(), encoding=sys.stdin.encoding, errors="replace", closefd=False) as stream:
        whole = True
        while piece := stream.readline(MAX_LINE):
            if whole:
                yield piece.rstrip("\n")
            whole = piece.endswith("\n")
