"""One person's place in one game, and who moves it."""

import math
from collections.abc import Callable
from functools import partial

import trio

from p2p_dubito.app.controllers import move_when_idle, play_as_bot, react
from p2p_dubito.app.participant import Participant
from p2p_dubito.app.person import Person
from p2p_dubito.app.states import Controller, moved
from p2p_dubito.bots.levels import DEFAULT_LEVEL, make_bot
from p2p_dubito.bots.strategy import StrategyError
from p2p_dubito.crypto.signing import SigningKey
from p2p_dubito.net.background import first_of
from p2p_dubito.net.change_signal import ChangeSignal

AWAY_MARGIN = 10.0  # before the others' patience runs out, or a third of the grace if that is less


class Seat:
    """`pause` gives the bots' thinking time as it is now. `say` sends chat in this person's name."""

    def __init__(
        self,
        person: Person,
        participant: Participant,
        key: SigningKey,
        *,
        turn_time: float,
        pause: Callable[[], float],
        say: Callable[[str], None],
    ) -> None:
        assert participant.me is not None
        self.person = person
        self.participant = participant
        self.key = key
        self.number = participant.me
        self.turn_time = turn_time
        self.controller = Controller.BOT if person.strategy else Controller.PERSON
        self.failure: StrategyError | None = None  # why its bot left the game
        self._pause = pause
        self._say = say
        self._swapped = ChangeSignal()

    @property
    def live(self) -> bool:
        return not self.participant.finished

    @property
    def saw_the_end(self) -> bool:
        """Whether the game itself ended for this seat, rather than going on without it."""
        situation = self.participant.situation
        return situation.evidence is not None or (
            situation.state.outcome is not None and not situation.removed
        )

    @property
    def away_at(self) -> float:
        """When this computer will mark its person away, so that they are not voted out for being idle."""
        situation, intent = self.participant.situation, self.participant.intent
        if (
            self.controller is not Controller.PERSON
            or situation.deadline is None
            or not situation.may_move(intent)
        ):
            return math.inf
        grace = situation.state.charter.settings.grace_ms / 1000
        return situation.deadline - min(AWAY_MARGIN, grace / 3)

    def set_away(self, away: bool) -> None:
        wanted = Controller.STAND_IN if away else Controller.PERSON
        if self.controller in (Controller.PERSON, Controller.STAND_IN) and wanted is not self.controller:
            self.controller = moved(self.controller, wanted)
            self.participant.do(lambda peer, now: peer.set_away(away, now))
            self._swapped.notify()

    async def run(self) -> None:
        """Until the game is over for this seat."""
        participant = self.participant
        try:
            while not participant.situation.over:
                await first_of(self._swapped.next.wait, self._control)
        finally:
            self.controller = moved(self.controller, Controller.DONE)

    async def _control(self) -> None:
        participant, strategy = self.participant, self.person.strategy
        if self.controller is Controller.PERSON:
            await first_of(partial(move_when_idle, participant, self.turn_time), self._notice_idleness)
        elif strategy is None:
            # However slow the bots are set, a stand-in must beat the deadline that called it in.
            most = participant.charter.settings.grace_ms / 1000 / 50
            await play_as_bot(participant, make_bot(DEFAULT_LEVEL), lambda: min(self._pause(), most))
        else:
            mask = self.person.stored.name if self.person.stored.kind == "bot" else ""
            await first_of(self._play_strategy, partial(react, participant, mask, self._pause, self._say))

    async def _play_strategy(self) -> None:
        assert self.person.strategy is not None
        try:
            await play_as_bot(self.participant, self.person.strategy(), self._pause)
        except StrategyError as error:
            self.failure = error
            await self.participant.leave()

    async def _notice_idleness(self) -> None:
        while trio.current_time() < (due := self.away_at):
            with trio.move_on_at(due):
                await self.participant.changed.wait()
        self.set_away(True)
