"""What stands under the story and changes in place."""

import math

from p2p_dubito.app.view import TableView
from p2p_dubito.ui.terminal import summary
from p2p_dubito.ui.terminal.layout import paint
from p2p_dubito.ui.terminal.terminal import Terminal
from p2p_dubito.ui.words.narration import tell_waiting

PATIENCE = 5  # seconds before a wait is worth a line of its own
_STEP = 10


def panel(terminal: Terminal, view: TableView, now: float) -> list[str]:
    if view.stage == "lobby":
        return [
            summary.roster(terminal, view),
            terminal.words("terminal.fingerprint", fingerprint=view.fingerprint),
            paint(summary.lobby_advice(terminal, view), "bold"),
        ]
    if view.stage == "over":
        return [paint(summary.closing_advice(terminal, view), "bold")]
    lines = []
    if view.stage == "playing" and not view.ending:
        lines += cards_in_play(terminal, view)
        seconds = math.ceil(view.doubt_until - now) if view.doubt_until else 0
        lines += summary.doubt_advice(terminal, view, seconds) + summary.turn_advice(terminal, view)
    return lines + [paint(line, "dim") for line in delays(terminal, view, now)]


def cards_in_play(terminal: Terminal, view: TableView) -> list[str]:
    return [summary.standings(terminal, view), *([summary.hand(terminal, view)] if view.hand else [])]


def delays(terminal: Terminal, view: TableView, now: float) -> list[str]:
    """Whom the table waits for and how long, and when this computer will move by itself."""
    if view.auto_move_at is not None and view.can_play:
        return [summary.auto_move_warning(terminal, _rounded(view.auto_move_at - now))]
    waiting = view.waiting
    if waiting is None or not waiting.seats or (view.stage == "playing" and now - waiting.since < PATIENCE):
        return []
    if waiting.until is not None:
        now = waiting.until - _rounded(waiting.until - now) + 0.5 * (waiting.until > now)
    return list(filter(None, [tell_waiting(terminal.words, view, now)]))


def _rounded(seconds: float) -> int:
    """A long countdown moves in tens, so that an idle table is hardly ever redrawn."""
    step = _STEP if seconds > _STEP else 1
    return max(math.ceil(seconds / step) * step, 0)
