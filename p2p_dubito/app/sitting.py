"""A player at a table, through any number of rematches: the one set of actions behind every screen."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import trio
from msgspec.structs import replace

from p2p_dubito.app.match import Match
from p2p_dubito.app.options import Companion, SeatOptions, Venue
from p2p_dubito.app.rematch import arrange_rematch
from p2p_dubito.app.view import TableView
from p2p_dubito.app.viewing import view_of
from p2p_dubito.app.visit import Entrance, Visit
from p2p_dubito.bots.levels import Level, make_bot
from p2p_dubito.bots.masks import MASK_NAMES
from p2p_dubito.core.settings import Settings
from p2p_dubito.errors import DubitoError, TooMuchChat
from p2p_dubito.i18n import Phrase
from p2p_dubito.net import frames
from p2p_dubito.net.allowance import Allowance
from p2p_dubito.net.bell import Bell
from p2p_dubito.net.lobby import Lobby
from p2p_dubito.rules.moves import DiscardSet, IllegalMove, Move, Play
from p2p_dubito.text import MAX_CHAT, tidy


class Sitting:
    """Every action raises IllegalMove or DubitoError if it cannot be done, and then changes nothing."""

    view: TableView
    _visit: Visit

    def __init__(
        self, nursery: trio.Nursery, venue: Venue, options: SeatOptions, companion: Companion | None = None
    ) -> None:
        self.autoplay = options.strategy is not None
        self._nursery = nursery
        self._venue = venue
        self._options = options
        self._companion = companion
        self._companions: list[Sitting] = []
        self._bots_coming: set[str] = set()
        self._visits: list[Visit] = []  # all that have not stopped
        self._games = 0
        self.last_transcript: str | None = None
        self._muted: set[int] = set()
        self._chat = Allowance(0.5, 6)
        self._rematching = False
        self._notice: str | None = None
        self._leaving = False
        self._bell = Bell()

    @property
    def failure(self) -> DubitoError | None:
        """What stopped this seat before its time, if anything did."""
        return self._visit.failure

    @property
    def match(self) -> Match | None:
        return self._visit.match

    async def changed(self, seen: TableView) -> TableView:
        await self._bell.until(lambda: self.view is not seen)
        return self.view

    async def enter(self, entrance: Entrance) -> Visit:
        options = self._options
        if self._games and (path := options.transcript):  # a rematch must not overwrite the game before it
            options = replace(options, transcript=path.with_stem(f"{path.stem}-{self._games + 1}"))
        visit = Visit(self._venue, options, self._companion, self.refresh)
        await entrance(visit)
        self._visit = visit
        self._visits = [*(each for each in self._visits if not each.stopped.is_set()), visit]
        self._muted, self._notice = set(), None
        self._nursery.start_soon(visit.run)
        self.refresh()
        if self._leaving:
            await visit.leave()
        return visit

    def refresh(self) -> None:
        if not self._visits:
            return
        visit, discovery = self._visit, self._venue.discovery
        view = replace(view_of(visit, self._muted), notice=self._notice)
        if view.hosting and discovery:
            view = replace(
                view, addresses=tuple(map(str, visit.addresses())), network_problem=discovery.problem
            )
        if visit.match and self._may_rematch(visit):
            view = replace(view, can_rematch=True, rematch_by=min(visit.match.offers, default=None))
        self.last_transcript = view.transcript or self.last_transcript
        changing_lobby = self._rematching and visit.failure and not visit.match
        if view != getattr(self, "view", None) and not changing_lobby:
            self.view = view
        self._bell.ring()

    # The game.

    def play(self, cards: Sequence[str], rank: str | None = None) -> None:
        ranks = self.view.ranks
        if rank is None and len(ranks) != 1 and self.view.can_play:
            raise DubitoError(f"Say which rank you claim: {', '.join(ranks)}.")
        self._move(Play(tuple(cards), "".join(ranks) if rank is None else rank))

    def discard_set(self, rank: str) -> None:
        self._move(DiscardSet(rank))

    def doubt(self, number: int) -> None:
        match = self._game("too-late")
        match.intend(match.situation.with_doubt(match.intent, number))

    def let_pass(self, number: int) -> None:
        match = self._game("too-late")
        match.intend(match.situation.with_pass(match.intent, number))

    def go_on_alone(self) -> None:
        if not (self.view.waiting and self.view.waiting.asks):
            raise DubitoError(Phrase("error.not-alone"))
        self._game("too-late").go_on_alone()

    def say(self, text: str) -> None:
        match = self.match
        if match is None or match.me is None or self._visit.stopped.is_set():
            raise DubitoError("Chat is for the players of a game. Try again once you are in one.")
        if not (line := tidy(text, MAX_CHAT + 1)) or len(line) > MAX_CHAT:
            raise DubitoError(f"A line of chat has 1 to {MAX_CHAT} characters. Try again.")
        if not self._chat.take(trio.current_time()):
            raise TooMuchChat
        match.announce(frames.Chat(line))

    def mute(self, seat: int, muted: bool = True) -> None:
        if seat not in range(len(self.view.players)):
            raise DubitoError("There is no such player. Choose one at the table.")
        self._muted = self._muted | {seat} if muted else self._muted - {seat}
        self.refresh()

    async def leave(self) -> None:
        """For good. The bots that this player brought go too."""
        self._leaving = True
        async with trio.open_nursery() as nursery:
            for visit in self._visits:
                nursery.start_soon(visit.leave)
            for companion in self._companions:
                nursery.start_soon(companion.leave)

    # The lobby.

    def start(self) -> None:
        self._lobby().start()

    def turn_away(self, seat: int) -> None:
        self._lobby().turn_away(seat)

    def change_settings(self, settings: Settings) -> None:
        self._lobby().change_settings(settings)

    def add_bot(self, level: Level = "normal") -> None:
        self._nursery.start_soon(self._seat_bot, self._lobby(), self._reserve_bot(level), level)

    async def add_bots(self, count: int, level: Level) -> None:
        for _ in range(count):
            if (lobby := self._visit.lobby) and not lobby.ended.is_set():
                await self._seat_bot(lobby, self._reserve_bot(level), level)

    async def bring_bot(self, name: str, level: Level, entrance: Entrance) -> None:
        """A bot is a full peer with its own keys. All that it shares with this player is the process."""
        options = SeatOptions(name=name, pause=self._options.pause, strategy=partial(make_bot, level, name))
        bot = Sitting(self._nursery, self._venue, options, Companion(str(level), lambda: self._visit.key))
        bot._leaving = self._leaving
        self._companions = [*(each for each in self._companions if not (each._visits and each.failure)), bot]
        try:
            await bot.enter(entrance)
        except BaseException:
            self._companions.remove(bot)
            raise

    # The rematch.

    def rematch(self) -> None:
        """Propose one, or accept the one proposed."""
        if self._rematching:
            return
        if not self._may_rematch(self._visit):
            raise DubitoError("A rematch is for those who finished the game. Host a new table instead.")
        self._rematching = True
        self._games += 1
        self._nursery.start_soon(self._arrange_rematch, self._visit)
        for companion in self._companions:
            self._nursery.start_soon(companion._join_rematch)

    def _may_rematch(self, visit: Visit) -> bool:
        match = visit.match
        if match is None or not match.finished or visit.left or visit.stopped.is_set():
            return False
        return match.me in match.situation.state.members and match.situation.evidence is None

    async def _join_rematch(self) -> None:
        await self._bell.until(lambda: not self._visits or self.view.stage == "over")
        if self._visits:
            with suppress(DubitoError):
                self.rematch()

    async def _arrange_rematch(self, old: Visit) -> None:
        try:
            await arrange_rematch(old, self.enter, self._bell, may_propose=not self._companion)
        except DubitoError as error:
            self._notice = str(error)
        self._rematching = False
        self.refresh()
        if self._visit is not old:
            await old.leave()

    def _game(self, refusal: str) -> Match:
        if self.match is None or self._visit.stopped.is_set():
            raise IllegalMove(refusal)
        return self.match

    def _move(self, move: Move) -> None:
        match = self._game("out-of-turn")
        match.intend(match.situation.with_move(match.intent, move))

    def _lobby(self) -> Lobby:
        lobby = self._visit.lobby
        if lobby is None or lobby.ended.is_set():
            raise DubitoError("Only the host can do that, and only before the game starts.")
        return lobby

    def _reserve_bot(self, level: Level) -> str:
        lobby = self._lobby()
        make_bot(level)
        if lobby.free_seats <= len(self._bots_coming):
            raise DubitoError("Every seat is taken. Turn somebody away to make room for a bot.")
        name = next(name for name in MASK_NAMES if name not in (*lobby.draft.names, *self._bots_coming))
        self._bots_coming.add(name)
        return name

    async def _seat_bot(self, lobby: Lobby, name: str, level: Level) -> None:
        host = self._visit
        entrance = partial(
            Visit.join, addresses=host.addresses(), key=host.key, code=host.code, ticket=lobby.ticket
        )
        try:
            await self.bring_bot(name, level, entrance)
        except DubitoError as error:
            self._notice = f"{name} could not sit down. {error}"
            self.refresh()
        finally:
            self._bots_coming.discard(name)
