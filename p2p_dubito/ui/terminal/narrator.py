"""Turns each new view of the table into the lines that tell what changed."""

from collections.abc import Iterator

from p2p_dubito.app.view import TableView
from p2p_dubito.net.transport import Address
from p2p_dubito.rules import events as ev
from p2p_dubito.rules.house import PRESETS
from p2p_dubito.ui.terminal import summary
from p2p_dubito.ui.terminal.layout import paint
from p2p_dubito.ui.terminal.panel import delays
from p2p_dubito.ui.terminal.terminal import Terminal
from p2p_dubito.ui.words.cautions import tell_caution
from p2p_dubito.ui.words.narration import narrate, table_name, tell_ending, tell_settings, tell_verdict

SUSPENSE = None  # in place of a line: a moment's pause
RECAP = 10  # how many earlier events somebody who arrives in mid-game is told
LAST_CALL = 20  # seconds before a deadline at which a wait is told again


def join_lines(terminal: Terminal, view: TableView) -> Iterator[str]:
    if not view.addresses:
        return
    best, *others = view.addresses
    command = f"dubito join {Address.parse(best).for_shell()}"
    yield terminal.words("terminal.lobby.join.private" if view.private else "terminal.lobby.join")
    yield f"  {paint(command, 'bold')}"
    if others:
        yield paint(terminal.words("terminal.lobby.join.others", addresses=", ".join(others[:3])), "dim")


def settings_lines(terminal: Terminal, view: TableView) -> list[str]:
    name, *details = tell_settings(terminal.words, view.settings)
    return [f"{name}. " + " ".join(f"{detail}." for detail in details)]


def preset_lines(terminal: Terminal) -> list[str]:
    """What each preset means, for somebody who is about to choose."""
    words = terminal.words
    return [
        f"  {paint(words(f'preset.{name}'), 'bold')}: {words(f'preset.{name}.about')}" for name in PRESETS
    ]


def event_lines(terminal: Terminal, event: ev.Event, view: TableView) -> Iterator[str | None]:
    words, rules = terminal.words, view.settings.rules
    told = narrate(words, event, view)
    match event:
        case ev.Dealt():
            yield from (
                told,
                paint(("" if terminal.plain else "✓ ") + words("terminal.deal.verified"), "dim"),
            )
            if event.hand and not terminal.has_panel:
                yield f"{words('terminal.hand')} {terminal.cards(rules, rules.sorted(event.hand))}"
            yield ""
        case ev.Played():
            yield _play_line(terminal, event, view)
        case ev.Doubted():
            yield from ("  " + paint(told, "bold", "magenta"), SUSPENSE)
        case ev.Opened():
            yield from (
                f"  {words('terminal.turned')} {terminal.cards(rules, rules.sorted(event.cards))}",
                SUSPENSE,
            )
            yield "  " + paint(tell_verdict(words, event, view), "bold", "green" if event.truthful else "red")
        case ev.Took():
            yield f"  {told}"
            if event.cards and event.seat == view.me:
                yield f"  {words('terminal.picked-up')} {terminal.cards(rules, rules.sorted(event.cards))}"
            yield ""
        case ev.Ended():
            pass  # the view's ending says more
        case ev.Removed() if event.seat == view.me:
            pass  # and so it does of this
        case _:
            yield paint(told, "bold")


def _play_line(terminal: Terminal, play: ev.Played, view: TableView) -> str:
    told, rules = narrate(terminal.words, play, view), view.settings.rules
    if not play.cards:
        return told
    kind = "terminal.face-up.true" if rules.is_true(play.rank, play.cards) else "terminal.face-up.bluff"
    return f"{told} {paint(terminal.words(kind), 'dim')} {terminal.cards(rules, play.cards)}"


class Narrator:
    """Remembers the last view that was told, so as to tell only what is new. `advise` adds what to type."""

    def __init__(self, terminal: Terminal, *, advise: bool) -> None:
        self._terminal = terminal
        self._advise = advise
        self._old: TableView | None = None
        self._chat_told = -1
        self._rematch = False
        self._doubt_explained = False
        self._delay_told: object = None

    def news(self, view: TableView) -> Iterator[str | None]:
        if self._old is view or (self._old is None and summary.is_starting(view)):
            return
        old, self._old = self._old, view
        if old and (old.events or old.ending) and old.fingerprint != view.fingerprint:
            old, self._chat_told, self._rematch = None, -1, True
        yield from self._table(old, view)
        if view.stage == "lobby":
            yield from self._lobby(old, view)
        elif old is None or old.stage == "lobby":
            yield from self._opening(old, view)
        yield from self._events(old, view)
        yield from self._presence(old, view)
        yield from self._chat(view)
        # Why a table closed is an error, which the command reports as it ends.
        if view.ending and view.ending.kind != "closed" and not (old and old.ending):
            yield from ("", paint(tell_ending(self._terminal.words, view), "bold"))
        if self._advise and not self._terminal.has_panel:
            yield from self._advice(old, view)

    def reminders(self, view: TableView, now: float) -> list[str]:
        """Without a panel, a long wait is told once, and once more near its end."""
        lines = delays(self._terminal, view, now)
        deadline = view.auto_move_at or (view.waiting.until if view.waiting else None)
        moment = (view.waiting, view.auto_move_at, deadline is not None and deadline - now <= LAST_CALL)
        if self._terminal.has_panel or not lines or moment == self._delay_told or view.ending:
            return []
        if view.stage == "dealing" and view.waiting and now - view.waiting.since < 1:
            return []
        self._delay_told = moment
        return lines

    def _table(self, old: TableView | None, view: TableView) -> Iterator[str]:
        words = self._terminal.words
        if old is None:
            key = (
                "terminal.title.rematch"
                if self._rematch
                else "terminal.title.watching"
                if view.me is None
                else "terminal.title"
            )
            yield from ("", paint(words(key, table=table_name(words, view.table)), "bold"))
        if old.settings != view.settings if old else not self._rematch:
            yield from settings_lines(self._terminal, view)
        if old is None and self._advise and not self._rematch:
            yield paint(words("terminal.welcome"), "dim")
        for caution in view.cautions:
            if not (old and caution in old.cautions):
                yield paint(tell_caution(words, caution, view), "yellow")
        for trouble in (view.network_problem, view.notice):
            if trouble and not (old and trouble in (old.network_problem, old.notice)):
                yield paint(self._terminal.words.say(trouble), "yellow")

    def _lobby(self, old: TableView | None, view: TableView) -> Iterator[str]:
        terminal = self._terminal
        if not self._rematch and (old is None or old.addresses != view.addresses):
            yield from join_lines(terminal, view)
        if old:
            before, after = ([player.name for player in seen.players] for seen in (old, view))
            yield from (
                terminal.words("terminal.lobby.left", name=name) for name in before if name not in after
            )
            yield from (
                terminal.words("terminal.lobby.came", name=name) for name in after if name not in before
            )
        if not terminal.has_panel and (old is None or old.fingerprint != view.fingerprint):
            yield summary.roster(terminal, view)
            yield terminal.words("terminal.fingerprint", fingerprint=view.fingerprint)
            if self._advise:
                yield summary.lobby_advice(terminal, view)

    def _opening(self, old: TableView | None, view: TableView) -> Iterator[str]:
        if view.ending is None or view.events:
            yield self._terminal.words(
                "terminal.players", names=", ".join(player.name for player in view.players)
            )
            yield self._terminal.words("terminal.fingerprint.game", fingerprint=view.fingerprint)

    def _events(self, old: TableView | None, view: TableView) -> Iterator[str | None]:
        events = view.events[len(old.events) if old else 0 :]
        if old is None and len(events) > RECAP:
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
        told = _play_line(terminal, play, view)
        if not terminal.has_panel:
            told += ". " if play.cards else " "
            told += terminal.words("terminal.after-play", count=player.cards, pile=view.pile)
        yield told
        if player.cards == 0 and view.can_doubt:
            yield paint(terminal.words("terminal.last-cards", name=player.name), "bold", "red")

    def _presence(self, old: TableView | None, view: TableView) -> Iterator[str]:
        if old and old.stage == view.stage == "playing" and not view.ending:
            for before, player in zip(old.players, view.players, strict=True):
                if before.online != player.online and not player.gone:
                    key = "terminal.online" if player.online else "terminal.offline"
                    yield paint(self._terminal.words(key, name=player.name), "yellow")

    def _chat(self, view: TableView) -> Iterator[str]:
        for line in view.chat:
            if line.number > self._chat_told:
                self._chat_told = line.number
                # The quotation marks keep a name and a message from passing for the game's own words.
                yield paint(self._terminal.words("terminal.chat", name=line.name, text=line.text), "cyan")

    def _advice(self, old: TableView | None, view: TableView) -> Iterator[str]:
        """What a panel would show, said when it starts to matter."""
        terminal = self._terminal
        if view.stage == "over":
            return
        if view.can_doubt and not self._doubt_explained:
            self._doubt_explained = True
            yield from summary.doubt_advice(terminal, view)
        if view.can_play and not (old and old.can_play and (old.hand, old.ranks) == (view.hand, view.ranks)):
            yield from (summary.standings(terminal, view), summary.hand(terminal, view))
            yield from summary.turn_advice(terminal, view)
        elif view.chosen and not (old and old.chosen):
            yield from summary.turn_advice(terminal, view)
