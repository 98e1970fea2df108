"""Asking a player whether they really mean to go, and what is to become of their hand."""

from p2p_dubito.app.screen import Screen
from p2p_dubito.app.view import TableView
from p2p_dubito.i18n import listed
from p2p_dubito.ui.terminal import people
from p2p_dubito.ui.terminal.commands import spellings
from p2p_dubito.ui.terminal.terminal import Terminal


class Leaving:
    """The question that follows `quit` or `fold`. A script is asked nothing."""

    def __init__(self, terminal: Terminal, screen: Screen) -> None:
        self._terminal = terminal
        self._screen = screen
        self._asked: str | None = None
        self._stand_in_offered = False

    async def quit(self) -> None:
        terminal, view = self._terminal, self._screen.view
        others_stay = any(not person.mine or person.lent for person in people.present(view))
        warn = bool(view.takes_along) and others_stay
        if terminal.console.scripted or not (_is_playing(view) or warn):
            await self._screen.leave()
            return
        self._asked = "quit"
        if warn:
            terminal.tell("terminal.quit.along", "yellow", names=listed(view.takes_along))
        self._stand_in_offered = _is_playing(view) and others_stay and not view.leaving
        if self._stand_in_offered:
            terminal.tell("terminal.quit.stand-in", "bold")
        else:
            terminal.tell("terminal.quit.sure" if _is_playing(view) else "terminal.quit.table", "bold")

    async def fold(self) -> None:
        if not _is_playing(self._screen.view):
            raise self._terminal.error("terminal.fold.not-now")
        if self._terminal.console.scripted:
            await self._screen.leave_game()
        else:
            self._asked = "fold"
            self._terminal.tell("terminal.fold.sure", "bold")

    async def take_answer(self, command: str | None, rest: str) -> bool:
        """Whether the line answers an open question. Any other line withdraws the question."""
        asked, self._asked = self._asked, None
        if asked is None:
            return False
        if command in ("yes", asked):
            await (self._screen.leave() if asked == "quit" else self._screen.leave_game())
        elif command == "bot" and asked == "quit" and self._stand_in_offered and not rest:
            await self._screen.leave(stand_in=True)
        elif command is None and rest.casefold() in ("", *spellings("typed.no")):
            self._terminal.tell("terminal.quit.stay")
        else:
            return False
        return True


def _is_playing(view: TableView) -> bool:
    return view.stage in ("dealing", "playing") and view.me is not None and not view.ending
