"""What has happened in one game since the last view of it."""

from collections.abc import Iterator

from p2p_dubito.app.view import TableView
from p2p_dubito.rules import events as ev
from p2p_dubito.ui.terminal import people, summary
from p2p_dubito.ui.terminal.game_lines import event_lines, play_line
from p2p_dubito.ui.terminal.layout import paint
from p2p_dubito.ui.terminal.terminal import Terminal
from p2p_dubito.ui.words.narration import tell_ending

RECAP = 10  # how many earlier events somebody who arrives in mid-game is told


class GameNews:
    """Tells one game. A player who drops out goes on with a spectator's view of it, which may lag behind."""

    def __init__(self, terminal: Terminal, fingerprint: str, *, advise: bool) -> None:
        self.fingerprint = fingerprint
        self._terminal = terminal
        self._advise = advise
        self._old: TableView | None = None
        self._events_told = 0
        self._endings_told: set[str] = set()
        self._doubt_explained = False

    def news(self, view: TableView) -> Iterator[str | None]:
        old, self._old = self._old, view
        if old is None and (view.ending is None or view.events):
            yield from self._opening(view)
        yield from self._events(view)
        if not view.ending and (old is None or old.me == view.me):
            yield from (paint(line, "yellow") for line in self._breaks(old, view))
        yield from self._ending(old, view)
        if self._advise and not self._terminal.has_panel and not view.away and not view.pause:
            yield from self._advice(None if old and (old.away or old.pause) else old, view)

    def _opening(self, view: TableView) -> Iterator[str]:
        words = self._terminal.words
        if view.game_number > 1:
            yield from ("", paint(words("terminal.title.game", number=view.game_number), "bold"))
        yield words("terminal.players", names=[player.name for player in view.players])
        yield from people.shared_computers(words, view)
        yield words("terminal.fingerprint.game", fingerprint=view.fingerprint)
        if view.me is None and people.own_state(view) == "ready" and not view.ending:
            yield paint(words("terminal.next-game"), "bold")

    def _events(self, view: TableView) -> Iterator[str | None]:
        told, events = self._events_told, view.events[self._events_told :]
        self._events_told = max(told, len(view.events)) if view.me is None else len(view.events)
        if not told and len(events) > RECAP:
            events = events[-RECAP:]
            yield paint(self._terminal.words("terminal.recap"), "dim")
        for event in events:
            if isinstance(event, ev.Played) and view.claim and view.claim.number == event.number:
                yield from self._play(event, view)
            else:
                yield from event_lines(self._terminal, event, view)

    def _play(self, play: ev.Played, view: TableView) -> Iterator[str]:
        """The latest play, the only one that the view's counts belong to."""
        terminal, player = self._terminal, view.players[play.seat]
        told = play_line(terminal, play, view)
        if not terminal.has_panel:
            told += ". " if play.cards else " "
            told += terminal.words("terminal.after-play", count=player.cards, pile=view.pile)
        yield told
        if player.cards == 0 and view.can_doubt:
            yield paint(terminal.words("terminal.last-cards", name=player.name), "bold", "red")

    def _breaks(self, old: TableView | None, view: TableView) -> Iterator[str]:
        """Pauses, absences and lost connections."""
        words = self._terminal.words
        if old and old.stage == view.stage == "playing":
            yield from self._absences(old, view)
            if old.pause and not view.pause:
                yield words("terminal.pause.over")
        if view.pause and not (old and old.pause and old.pause.by == view.pause.by):
            yield summary.pause_line(self._terminal, view)

    def _absences(self, old: TableView, view: TableView) -> Iterator[str]:
        words = self._terminal.words
        if view.leaving and not old.leaving:
            yield words("terminal.away.leaving")
        elif view.away != old.away:
            yield words("terminal.away.you" if view.away else "terminal.back.you")
        # The table may hear that somebody has gone home a moment before the game does.
        at_home = {person.id for person in view.people if person.state == "gone"}
        for seat, (before, player) in enumerate(zip(old.players, view.players, strict=True)):
            if seat == view.me or player.gone or player.id in at_home:
                continue
            if before.online != player.online:
                yield words("terminal.online" if player.online else "terminal.offline", name=player.name)
            if before.away != player.away:
                yield words("terminal.away" if player.away else "terminal.back", name=player.name)

    def _ending(self, old: TableView | None, view: TableView) -> Iterator[str]:
        words, dropped = self._terminal.words, view.out_of_game
        if dropped and dropped not in self._endings_told:
            self._endings_told.add(dropped)
            yield from ("", paint(words("left.you" if dropped == "left" else "removed.you"), "bold"))
        if dropped and not view.ending and not (old and old.out_of_game):
            yield words("terminal.next-game")
        # Why a table closed is an error, which the command reports as it ends.
        if view.ending and view.ending.kind not in ("closed", *self._endings_told):
            self._endings_told.add(view.ending.kind)
            yield from ("", paint(tell_ending(words, view), "bold"))

    def _advice(self, old: TableView | None, view: TableView) -> Iterator[str]:
        """What a panel would show, said when it starts to matter."""
        terminal = self._terminal
        if view.can_doubt and not self._doubt_explained:
            self._doubt_explained = True
            yield from summary.doubt_advice(terminal, view)
        if view.can_play and not (old and old.can_play and (old.hand, old.ranks) == (view.hand, view.ranks)):
            yield from (summary.card_counts(terminal, view), summary.hand(terminal, view))
            yield from summary.turn_advice(terminal, view)
        elif view.chosen and not (old and old.chosen):
            yield from summary.turn_advice(terminal, view)
