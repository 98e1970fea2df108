"""The one set of actions behind the terminal, the page and a phone."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

import trio
from msgspec.structs import replace

from p2p_dubito.app import hosting
from p2p_dubito.app.controllers import SPEEDS
from p2p_dubito.app.grants import ALLOWED, Grant
from p2p_dubito.app.participant import Participant
from p2p_dubito.app.person import Person
from p2p_dubito.app.seat import Seat
from p2p_dubito.app.states import TableState
from p2p_dubito.app.table_view import table_view
from p2p_dubito.app.view import TableView
from p2p_dubito.bots.levels import DEFAULT_LEVEL, Level
from p2p_dubito.core.seat.situation import Intent
from p2p_dubito.core.settings import Settings
from p2p_dubito.errors import DubitoError, TooMuchChat
from p2p_dubito.i18n import Phrase
from p2p_dubito.net.change_signal import ChangeSignal
from p2p_dubito.net.table.frames import Wish
from p2p_dubito.rules.moves import DiscardSet, IllegalMove, Move, Play
from p2p_dubito.text import MAX_CHAT, tidy

if TYPE_CHECKING:
    from p2p_dubito.app.table import Table

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class NotAllowed(DubitoError):
    """A screen has asked for something that its grant does not cover."""

    def __init__(self) -> None:
        super().__init__(Phrase("error.screen.not-allowed"))


def _action(
    method: Callable[Concatenate["Screen", Arguments], Result],
) -> Callable[Concatenate["Screen", Arguments], Result]:
    @wraps(method)
    def checked(screen: "Screen", /, *args: Arguments.args, **options: Arguments.kwargs) -> Result:
        if method.__name__ not in ALLOWED[screen.grant]:
            raise NotAllowed
        if screen.closed and method.__name__ != "leave":
            raise DubitoError(Phrase("error.screen.closed"))
        return method(screen, *args, **options)

    return checked


class Screen:
    """A view of a table, and the actions that `grant` allows. Several tabs may share one.

    Every action raises IllegalMove or DubitoError if it cannot be done, and then changes nothing.
    """

    def __init__(self, table: "Table", grant: Grant, person: Person | None) -> None:
        self.table = table
        self.grant = grant
        self.person = person  # None for a display
        self.autoplay = person is not None and person.strategy is not None
        self._view: TableView | None = None
        self._stale = True
        self._signal = ChangeSignal()

    @property
    def view(self) -> TableView:
        # For a moment after a deal there is neither a lobby nor a game to show, so the last view stands.
        if self._view is None or (self._stale and (self.closed or not self.table.starting)):
            view, self._stale = table_view(self), False
            self._view = self._view if self._view is not None and view == self._view else view
        return self._view

    @property
    def closed(self) -> bool:
        return self.table.state is TableState.CLOSED or self.table.screens.get(self.person) is not self

    @property
    def failure(self) -> DubitoError | None:
        """What closed the table before its time, if anything did."""
        return self.table.failure

    @property
    def last_transcript(self) -> str | None:
        return self.person.stored.transcript if self.person else None

    @property
    def wants_to_watch(self) -> bool:
        """Whether this screen has no seat of its own from which to show the game."""
        seat = self._latest_seat
        return (
            not self.autoplay and not (self.person and self.person.game) and not (seat and seat.saw_the_end)
        )

    @property
    def participant(self) -> Participant | None:
        """The copy of a game that this screen shows. It is another's seat under no circumstances."""
        game, person, seat = self.table.game, self.person, self._latest_seat
        if person and person.seat and (person.seat.live or self.autoplay):
            return person.seat.participant
        if game is None:
            return None
        spectator, dismissed = game.spectator, person is not None and person.dismissed == game.id
        if seat and (seat.saw_the_end or spectator is None or self.closed):
            return None if dismissed else seat.participant
        if spectator and (not dismissed if spectator.situation.over else self.table.roster.running):
            return spectator
        return None

    async def changed(self, seen: TableView) -> TableView:
        await self._signal.until(lambda: self.view is not seen)
        return self.view

    def signal(self) -> None:
        self._stale = True
        self._signal.notify()

    # In a game.

    @_action
    def play(self, cards: Sequence[str], rank: str | None = None) -> None:
        ranks = self.view.ranks
        if rank is None and len(ranks) != 1 and self.view.can_play:
            raise DubitoError(Phrase("error.screen.which-rank", ranks=ranks))
        self._move(Play(tuple(cards), "".join(ranks) if rank is None else rank))

    @_action
    def discard_set(self, rank: str) -> None:
        self._move(DiscardSet(rank))

    @_action
    def doubt(self, number: int) -> None:
        own = self._seat("too-late").participant
        self._intend(own.situation.with_doubt(own.intent, number))

    @_action
    def let_pass(self, number: int) -> None:
        own = self._seat("too-late").participant
        self._intend(own.situation.with_pass(own.intent, number))

    @_action
    def pause(self) -> None:
        own = self._seat().participant
        if not own.situation.breaks.can_pause:
            raise DubitoError(
                Phrase("error.pause.old" if own.situation.breaks.old else "error.pause.not-now")
            )
        own.do(lambda peer, now: peer.pause(now))

    @_action
    def unpause(self) -> None:
        seat = self._seat()
        seat.set_away(False)
        seat.participant.do(lambda peer, now: peer.resume(now))

    @_action
    def give_time(self, seat: int) -> None:
        own = self._seat().participant
        if seat not in own.situation.breaks.can_give_time:
            raise DubitoError(Phrase("error.pause.old" if own.situation.breaks.old else "error.more-time"))
        own.do(lambda peer, now: peer.give_time(seat, now))

    @_action
    def set_away(self, away: bool) -> None:
        self._seat().set_away(away)
        self._person.going_home &= away
        self.table.declare()

    @_action
    def go_on_alone(self) -> None:
        if not (self.view.waiting and self.view.waiting.asks):
            raise DubitoError(Phrase("error.not-alone"))
        self._seat().participant.do(lambda peer, now: peer.go_on_alone())

    @_action
    async def leave_game(self) -> None:
        await self._seat().participant.give_up_seat()

    # At the table.

    @_action
    def say(self, text: str) -> None:
        if self.table.state is TableState.OLD_HOST and (self.table.old_host.guest or not self._latest_seat):
            raise DubitoError(Phrase("error.chat.old-host"))
        if not (line := tidy(text, MAX_CHAT + 1)) or len(line) > MAX_CHAT:
            raise DubitoError(Phrase("error.chat.length", most=MAX_CHAT))
        if not self._person.chat_rate.take(trio.current_time()):
            raise TooMuchChat
        self.table.talk.say(self._person, line)

    @_action
    def mute(self, person: str, muted: bool = True) -> None:
        key, stored = hosting.member(self.table, person).key, self._person.stored
        stored.muted = [each for each in stored.muted if each != key] + [key] * muted
        self.table.refresh()

    @_action
    def ready(self) -> None:
        """Be dealt into the next game."""
        self._wish("ready")

    @_action
    def sit_out(self) -> None:
        self._wish("out")

    @_action
    def only_watch(self) -> None:
        """Sit out every game, until `ready`."""
        self._wish("watching")

    @_action
    async def leave(self, stand_in: bool = False) -> None:
        """Go home. The owner's bots and phones go too. With `stand_in`, a bot first finishes the game."""
        table, person = self.table, self._person
        if self.closed:
            return
        if stand_in and person.seat and person.seat.live:
            person.going_home = True
            person.seat.set_away(True)
            table.declare()
        elif person is table.owner:
            await table.leave()
        else:
            table.send_home(person)

    # Managing the table.

    @_action
    def start(self) -> None:
        """Deal to those who are ready."""
        hosting.start(self.table)

    @_action
    def change_settings(self, settings: Settings) -> None:
        self.table.membership.change(replace(hosting.roster(self.table), settings=settings))

    @_action
    def add_bot(self, level: Level = DEFAULT_LEVEL) -> None:
        hosting.add_bot(self.table, level)

    @_action
    def turn_away(self, person: str) -> None:
        hosting.turn_away(self.table, person)

    @_action
    def let_back(self, person: str) -> None:
        hosting.let_back(self.table, person)

    @_action
    def end_evening(self) -> None:
        hosting.end_evening(self.table)

    @_action
    def set_speed(self, speed: str) -> None:
        if speed not in SPEEDS:
            raise DubitoError(Phrase("error.speed", speeds=tuple(SPEEDS)))
        self.table.speed, self.table.bot_pause = speed, SPEEDS[speed]
        self.table.refresh()

    @property
    def _person(self) -> Person:
        assert self.person is not None  # a display is granted no action
        return self.person

    @property
    def _latest_seat(self) -> Seat | None:
        game, seat = self.table.game, self.person.seat if self.person else None
        return seat if game and seat in game.seats else None

    def _seat(self, refusal: str = "out-of-game") -> Seat:
        if (seat := self._person.seat) is None or not seat.live:
            raise IllegalMove(refusal)
        return seat

    def _move(self, move: Move) -> None:
        own = self._seat("out-of-turn").participant
        self._intend(own.situation.with_move(own.intent, move))

    def _intend(self, intent: Intent) -> None:
        """Whoever touches their hand is no longer away."""
        seat = self._seat()
        seat.participant.intend(intent)
        if self.view.away:
            self.set_away(False)

    def _wish(self, wish: Wish) -> None:
        hosting.wish(self.table, self._person, wish)
