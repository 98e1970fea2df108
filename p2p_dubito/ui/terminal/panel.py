"""What stands under the scrolling lines and changes in place."""

import math

from p2p_dubito.app.view import TableView
from p2p_dubito.ui.terminal import people, summary
from p2p_dubito.ui.terminal.layout import paint
from p2p_dubito.ui.terminal.terminal import Terminal
from p2p_dubito.ui.words.narration import tell_duration, tell_waiting

PATIENCE = 5  # seconds before a wait is worth a line of its own
_STEP = 10


def panel(terminal: Terminal, view: TableView, now: float) -> list[str]:
    words = terminal.words
    if view.closed:
        return []
    if view.stage in ("lobby", "over"):
        lines = [] if view.practice or view.ended else people.roster(words, view)
        if view.stage == "lobby":
            lines.append(words("terminal.fingerprint", fingerprint=view.fingerprint))
        return [*lines, paint(summary.next_step(terminal, view), "bold")]
    lines = [paint(line, "dim") for line in _onlookers(terminal, view)]
    if view.stage == "playing" and not view.ending:
        lines += cards_in_play(terminal, view) + _prompt(terminal, view, now)
    return lines + [paint(line, "dim") for line in delays(terminal, view, now)]


def cards_in_play(terminal: Terminal, view: TableView) -> list[str]:
    return [summary.card_counts(terminal, view), *([summary.hand(terminal, view)] if view.hand else [])]


def delays(terminal: Terminal, view: TableView, now: float) -> list[str]:
    """Whom the table waits for and how long, what can be done about it, and what this computer will do."""
    words, waiting = terminal.words, view.waiting
    if view.pause:
        return []
    if view.auto_move_at is not None and view.can_play:
        return [words("terminal.auto-move", time=_left(terminal, view.auto_move_at - now))]
    if waiting is None or not waiting.seats or (view.stage == "playing" and now - waiting.since < PATIENCE):
        return []
    if view.away_at is not None and waiting.seats == (view.me,):
        soon = not view.practice and not view.away
        return [words("terminal.away.soon", time=_left(terminal, view.away_at - now))] if soon else []
    if waiting.until is not None:
        now = waiting.until - _rounded(waiting.until - now) + 0.5 * (waiting.until > now)
    lines = [tell_waiting(words, view, now)]
    if view.can_give_time:
        lines.append(words("terminal.wait.offer"))
    return list(filter(None, lines))


def _prompt(terminal: Terminal, view: TableView, now: float) -> list[str]:
    """What the player can do, or why the game does not wait for them."""
    words = terminal.words
    if view.pause:
        line, until = summary.pause_line(terminal, view), view.pause.until
        limit = "" if until is None else words("terminal.pause.until", time=_left(terminal, until - now))
        return [f"{paint(line, 'bold', 'yellow')} {limit}"]
    if view.away:
        return [
            paint(words("terminal.away.leaving" if view.leaving else "terminal.away.you"), "bold", "yellow")
        ]
    seconds = math.ceil(view.doubt_until - now) if view.doubt_until else 0
    return summary.doubt_advice(terminal, view, seconds) + summary.turn_advice(terminal, view)


def _onlookers(terminal: Terminal, view: TableView) -> list[str]:
    seated = {player.id for player in view.players if not player.gone}
    others = [person for person in people.present(view) if person.id not in seated and not person.bot]
    names = [terminal.words("you") if person.id == view.person else person.name for person in others]
    return [terminal.words("terminal.people.watching", count=len(names), names=names)] if names else []


def _left(terminal: Terminal, seconds: float) -> str:
    return tell_duration(terminal.words, _rounded(seconds))


def _rounded(seconds: float) -> int:
    """A long countdown moves in tens, so that an idle table is hardly ever redrawn."""
    step = _STEP if seconds > _STEP else 1
    return max(math.ceil(seconds / step) * step, 0)
