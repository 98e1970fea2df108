"""The terminal's entry points."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from p2p_dubito.app.computer import Computer
from p2p_dubito.app.screen import Screen
from p2p_dubito.i18n import Language
from p2p_dubito.i18n.system import terminal_language
from p2p_dubito.logs import diverted_log
from p2p_dubito.net.channel.listing import Nearby
from p2p_dubito.ui.terminal.console import Console
from p2p_dubito.ui.terminal.front import FrontDoor, pick_table, read_code
from p2p_dubito.ui.terminal.keyboard import Keyboard, standard_input
from p2p_dubito.ui.terminal.table_loop import TableLoop
from p2p_dubito.ui.terminal.terminal import Terminal
from p2p_dubito.ui.web.phones.lending import Lending


async def run_terminal(computer: Computer, screen: Screen | None, lending: Lending) -> Screen | None:
    """Play at `screen`, or at the table that the player picks at the front door."""
    with _open_terminal(computer, listen=not (screen and screen.autoplay)) as terminal:
        screen = screen or await FrontDoor(terminal, computer).run()
        if screen:
            await TableLoop(terminal, screen, lending).run()
    return screen


async def choose_table(computer: Computer, *, running: bool = False) -> Nearby:
    """Wait for a lobby, or with `running` for a table to watch: the only one, or the player's choice."""
    with _open_terminal(computer, listen=not computer.autoplay) as terminal:
        return await pick_table(terminal, computer, running=running)


async def ask_code(language: Language, name: str) -> str:
    with _open_console(listen=True) as console:
        terminal = Terminal(console, language.code, plain=True, remember=lambda key, value: None)
        return await read_code(terminal, name)


@contextmanager
def _open_terminal(computer: Computer, *, listen: bool) -> Iterator[Terminal]:
    liked = computer.home.preferences()
    language = terminal_language(liked)
    with _open_console(listen=listen) as console:
        yield Terminal(
            console, language, plain=liked.get("terminal") == "plain", remember=computer.home.remember
        )


@contextmanager
def _open_console(*, listen: bool) -> Iterator[Console]:
    typing, looking = (stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))
    if not listen:
        (nothing := Keyboard()).end()
        yield Console(nothing, scripted=True)
    elif typing and looking and os.environ.get("TERM") not in ("dumb", "unknown"):
        from p2p_dubito.ui.terminal.editor import LiveConsole

        console = LiveConsole()
        try:
            with diverted_log(console.say):
                yield console
        finally:
            console.close()
    else:
        yield Console(standard_input(), scripted=not typing)
