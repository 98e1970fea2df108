"""When a line of input is carried out: at once for a person, and at its moment for a script."""

from typing import NamedTuple

import trio

from p2p_dubito.app.view import TableView
from p2p_dubito.ui.terminal import people, summary
from p2p_dubito.ui.terminal.aim import Aim
from p2p_dubito.ui.terminal.commands import split_command
from p2p_dubito.ui.terminal.terminal import Terminal
from p2p_dubito.ui.terminal.typed_cards import CardReader

MAX_IDLE_LINES = 500  # a script that goes on so long without effect is going round in circles


class Line(NamedTuple):
    """A line to carry out, and the number of the play that a doubt or a pass in it is meant for."""

    text: str
    target: int | None


class PersonLines:
    """Lines from somebody who reads the screen, so each is due as soon as it is typed."""

    def __init__(self, terminal: Terminal, reaction: float) -> None:
        self._terminal = terminal
        self._keyboard = terminal.console.keyboard
        self._aim = Aim(reaction)

    @property
    def ended(self) -> bool:
        return self._terminal.console.exhausted

    def offer(self, play: int | None) -> None:
        """Note which play the screen offers for doubting from now on."""
        self._aim.show(play, trio.current_time())

    def take(self, view: TableView) -> Line | None:
        if self.ended or not self._keyboard.lines:
            return None
        typed = self._keyboard.take()
        return Line(typed.text, self._aim.target(typed.begun))


class ScriptLines(PersonLines):
    """Lines from a file or a program. They may be written ahead, so a move waits until it can be made."""

    def __init__(self, terminal: Terminal) -> None:
        super().__init__(terminal, reaction=0)
        self._idle_lines = 0
        self._view: TableView | None = None

    @property
    def ended(self) -> bool:
        return super().ended or self._idle_lines > MAX_IDLE_LINES

    def take(self, view: TableView) -> Line | None:
        if not self._keyboard.lines or self._is_early(view) or (line := super().take(view)) is None:
            return None
        self._idle_lines, self._view = self._idle_lines + 1 if view is self._view else 0, view
        if line.target is None and view.claim and view.can_doubt:
            return Line(line.text, view.claim.number)  # it has waited for this play
        return line

    def _is_early(self, view: TableView) -> bool:
        typed = self._keyboard.lines[0]
        command, rest = split_command(typed.text)
        if awaits_input(view) and view.stage != "playing":
            return False
        if view.me is None and people.own_state(view) != "ready":
            return False  # a spectator's move would never be due
        if command in ("doubt", "pass"):
            return not (self._aim.target(typed.begun) is not None or view.can_doubt or view.can_play)
        cards = command is None and CardReader(self._terminal.words, view.settings.rules).names_cards(rest)
        if cards or command in ("play", "discard"):
            return not view.can_play
        if command in ("pause", "away", "fold"):
            return view.stage != "playing"
        if command == "start":
            return False
        return command in ("ready", "replay") or view.stage == "dealing" or summary.is_starting(view)


def lines_for(terminal: Terminal) -> PersonLines:
    console = terminal.console
    return ScriptLines(terminal) if console.scripted else PersonLines(terminal, console.reaction)


def awaits_input(view: TableView) -> bool:
    """Whether nothing more will happen until this player types."""
    if view.stage in ("dealing", "playing"):
        return view.can_play and view.auto_move_at is None and not view.away
    if view.ended or (view.hosting and view.seats is None and not view.dealing_soon):
        return True
    # A spectator has nothing to say until a game has been played.
    return people.own_state(view) in ("awaited", "out", *(["watching"] if view.stage == "over" else []))
