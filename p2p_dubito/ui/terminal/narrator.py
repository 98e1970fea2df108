"""Turns each new view of the table into the lines that tell what changed."""

from collections.abc import Iterator

from p2p_dubito.app.view import TableView
from p2p_dubito.core.settings import Settings
from p2p_dubito.net.lobby.cautions import ChangedRules
from p2p_dubito.ui.terminal import people, scores, summary
from p2p_dubito.ui.terminal.game_lines import settings_line
from p2p_dubito.ui.terminal.game_news import GameNews
from p2p_dubito.ui.terminal.invitation import join_lines
from p2p_dubito.ui.terminal.layout import paint
from p2p_dubito.ui.terminal.panel import delays
from p2p_dubito.ui.terminal.terminal import Terminal
from p2p_dubito.ui.words.cautions import tell_caution
from p2p_dubito.ui.words.narration import table_name

LAST_CALL = 20  # seconds before a deadline at which a wait is told again
SETTLING_TIME = 1  # a latecomer's standings arrive a game at a time, and are told once they stand still
_REMEMBERED = 20


class Narrator:
    """Remembers what has been told of the evening, so as to tell only what is new.

    `advise` adds what to type. Each game is left to a `GameNews` of its own.
    """

    def __init__(self, terminal: Terminal, *, advise: bool) -> None:
        self._terminal = terminal
        self._advise = advise
        self._old: TableView | None = None
        self._game: GameNews | None = None
        self._chat_told = -1
        self._warnings_told: list[str] = []
        self._delay_told: object = None
        self._advice_told = ""
        self._scores_told: object = ((), ())
        self._scores_since = 0.0
        self._scores_seen: object = None
        self._podium_told: object = None

    def news(self, view: TableView) -> Iterator[str | None]:
        if self._old is view or (self._old is None and summary.is_starting(view)):
            return
        old, self._old = self._old, view
        yield from self._table(old, view)
        if old and not view.closed:
            yield from people.comings_and_goings(self._terminal.words, old, view)
            yield from self._host(old, view)
        yield from (paint(line, "yellow") for line in self._warnings(old, view))
        if view.stage == "lobby":
            yield from self._lobby(old, view)
        else:
            if self._game is None or self._game.fingerprint != view.fingerprint:
                self._game = GameNews(self._terminal, view.fingerprint, advise=self._advise)
            yield from self._game.news(view)
        yield from self._chat(view)

    def reminders(self, view: TableView, now: float) -> list[str]:
        """What follows the news, or depends on the time."""
        if view.stage in ("dealing", "playing"):
            self._advice_told = ""
            return self._delays(view, now)
        return [*self._scores(view, now), *self._between_games(view)]

    def _table(self, old: TableView | None, view: TableView) -> Iterator[str]:
        terminal, words = self._terminal, self._terminal.words
        if old is None:
            key = "terminal.title.watching" if people.own_state(view) == "watching" else "terminal.title"
            yield from ("", paint(words(key, table=table_name(words, view.table)), "bold"))
        spelt_out = any(isinstance(caution, ChangedRules) for caution in view.cautions)
        if old is None or (_coming(old) != _coming(view) and not spelt_out):
            yield settings_line(terminal, _coming(view))
        if old is None and self._advise:
            yield paint(words("terminal.welcome"), "dim")
        inviting = view.hosting and view.stage == "lobby" and not view.game_number
        if inviting and (old is None or not old.hosting or old.addresses != view.addresses):
            yield from join_lines(terminal, view)

    def _host(self, old: TableView, view: TableView) -> Iterator[str]:
        if view.host != old.host and not view.old_host:
            key = (
                "terminal.host.you"
                if view.hosting
                else "terminal.host"
                if view.host
                else "terminal.host.none"
            )
            yield paint(self._terminal.words(key, name=view.host), "yellow")

    def _warnings(self, old: TableView | None, view: TableView) -> Iterator[str]:
        """What lasts is told once an evening. What comes and goes is told each time that it comes."""
        words, lasting = self._terminal.words, people.old_peer_lines(self._terminal.words, view)
        for caution in view.cautions:
            if not isinstance(caution, ChangedRules):
                lasting.append(tell_caution(words, caution, view))
            elif not (old and caution in old.cautions and _coming(old) == _coming(view)):
                yield tell_caution(words, caution, view)
        yield from (line for line in lasting if line not in self._warnings_told)
        # A lobby's warnings name its players, so only so many are kept.
        self._warnings_told = [*(line for line in self._warnings_told if line not in lasting), *lasting][
            -_REMEMBERED:
        ]
        for trouble in (view.network_problem, view.notice):
            if trouble and not (old and trouble in (old.network_problem, old.notice)):
                yield words.say(trouble)

    def _lobby(self, old: TableView | None, view: TableView) -> Iterator[str]:
        words = self._terminal.words
        if not self._terminal.has_panel and (old is None or old.fingerprint != view.fingerprint):
            yield from people.roster(words, view)
            yield words("terminal.fingerprint", fingerprint=view.fingerprint)

    def _chat(self, view: TableView) -> Iterator[str]:
        for line in view.chat:
            if line.number > self._chat_told:
                self._chat_told = line.number
                if line.kind == "handed-over":
                    yield paint(self._terminal.words("terminal.phones.handed-over", name=line.name), "yellow")
                else:
                    # The quotation marks keep a name and a message from passing for the game's own words.
                    yield paint(self._terminal.words("terminal.chat", name=line.name, text=line.text), "cyan")

    def _delays(self, view: TableView, now: float) -> list[str]:
        """Without a panel, a long wait is told once, and once more near its end."""
        lines = delays(self._terminal, view, now)
        deadline = view.auto_move_at or view.away_at or (view.waiting.until if view.waiting else None)
        moment = (view.waiting, view.auto_move_at, deadline is not None and deadline - now <= LAST_CALL)
        if self._terminal.has_panel or not lines or moment == self._delay_told or view.ending:
            return []
        if view.stage == "dealing" and view.waiting and now - view.waiting.since < 1:
            return []
        self._delay_told = moment
        return lines

    def _scores(self, view: TableView, now: float) -> Iterator[str]:
        """The standings whenever they have changed, and the podium when the evening ends for this player."""
        latest = (view.standings, view.standings_differ)
        if latest != self._scores_seen:
            self._scores_seen, self._scores_since = latest, now
        settled = view.stage == "over" or now - self._scores_since >= SETTLING_TIME
        games = max((row.games for row in view.standings), default=0)
        if not settled or not games or (view.practice and games == 1):
            return
        podium = (view.ended or (view.closed and games > 1)) and self._podium_told != view.standings
        if podium:
            self._podium_told = view.standings
            yield from scores.podium_lines(self._terminal, view)
        if podium or latest != self._scores_told:
            self._scores_told = latest
            yield from scores.standings_lines(self._terminal, view)

    def _between_games(self, view: TableView) -> Iterator[str]:
        advice = summary.next_step(self._terminal, view)
        if (
            self._advise
            and self._old
            and not self._terminal.has_panel
            and advice not in ("", self._advice_told)
        ):
            self._advice_told = advice
            yield advice


def _coming(view: TableView) -> Settings:
    return view.next_settings or view.settings
