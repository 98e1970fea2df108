"""Where the game is written and the player's lines come from."""

import os
import shutil
import sys
from collections.abc import Awaitable, Callable, Sequence

import trio

from p2p_dubito.net.background import first_of
from p2p_dubito.ui.terminal.keyboard import Keyboard, Typed
from p2p_dubito.ui.terminal.layout import can_show, columns, respell, unpainted, wrap


class Console:
    """Whole lines in and whole lines out: all that a pipe or a simple terminal can do."""

    live = False  # whether a panel can stand under the scrolling lines
    # How long before `Typed.begun` a person may have made up their mind. Here only Enter is seen.
    reaction = 1.5

    def __init__(self, keyboard: Keyboard, *, scripted: bool) -> None:
        self.keyboard = keyboard
        self.scripted = scripted  # the lines come from a file or a program
        self.encoding: str = getattr(sys.stdout, "encoding", None) or "utf-8"
        self.unseen = sys.stdout is None
        self._terminal = not self.unseen and sys.stdout.isatty()
        # A Windows console obeys escape sequences only once the line editor has asked it to.
        able = self.live or (self._terminal and os.name != "nt" and os.environ.get("TERM") != "dumb")
        self.colour = able and not os.environ.get("NO_COLOR")

    @property
    def width(self) -> int:
        # The last column stays free: writing in it makes some terminals skip a row.
        return max(shutil.get_terminal_size().columns - 1, 10) if self._terminal else sys.maxsize

    @property
    def exhausted(self) -> bool:
        """Whether no more lines will come. Nobody plays on at a table that they cannot see."""
        return self.unseen or (self.keyboard.ended and not self.keyboard.lines)

    def say(self, *lines: str) -> None:
        if lines and not self.unseen:
            self._write(self._fit(lines))

    def draw(self, rows: Sequence[str]) -> bool:
        """Write rows that mean nothing once wrapped or respelled, if they can be shown as they are."""
        fits = all(columns(row) <= self.width and can_show(row, self.encoding) for row in rows)
        if fits and not self.unseen:
            self._write("".join(f"{row}\n" for row in rows))
        return fits

    def show_panel(self, lines: Sequence[str]) -> None:
        """Replace what stands between the scrolling lines and the line being typed, on a live console."""

    async def read(self) -> Typed | None:
        """The next line, or None if there will be no more."""
        while not self.exhausted:
            if self.keyboard.lines:
                await trio.lowlevel.checkpoint()
                return self.keyboard.take()
            await self.keyboard.news()
        return None

    async def wait(self, *others: Callable[[], Awaitable[object]], seconds: float) -> None:
        """Until something is typed, one of `others` returns, or the time is up."""
        with trio.move_on_after(seconds):
            await first_of(self.keyboard.news, *others)

    def _fit(self, lines: Sequence[str]) -> str:
        width = self.width
        text = "".join(f"{row}\n" for line in lines for row in wrap(respell(line, self.encoding), width))
        return text if self.colour else unpainted(text)

    def _write(self, text: str) -> None:
        try:
            sys.stdout.write(text)
            sys.stdout.flush()
        except OSError:
            self.unseen = True
            if self._terminal:
                self.keyboard.end(hung_up=True)
            # Whatever is printed later, and the flush at exit, must not fail in turn.
            with open(os.devnull, "w") as nowhere:
                os.dup2(nowhere.fileno(), sys.stdout.fileno())
