"""This computer at one table, for a whole evening: its people, one game after another, and going home."""

import gc
import math
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import cast

import trio
from msgspec.structs import replace

from p2p_dubito.app import following
from p2p_dubito.app.controllers import SPEEDS
from p2p_dubito.app.game import Game
from p2p_dubito.app.grants import Grant
from p2p_dubito.app.listening import Listening
from p2p_dubito.app.old_peers import OldHost, offer_rematches
from p2p_dubito.app.options import Options, Surroundings
from p2p_dubito.app.participant import Participant
from p2p_dubito.app.person import Person, computer_key
from p2p_dubito.app.phones import Phones
from p2p_dubito.app.saving import Saving, Shared
from p2p_dubito.app.scores import Scores
from p2p_dubito.app.screen import Screen
from p2p_dubito.app.seat import Seat
from p2p_dubito.app.states import TableState, moved
from p2p_dubito.app.staying import may_host, until_time_to_go
from p2p_dubito.app.talk import Talk
from p2p_dubito.bots.levels import Level, make_bot, resumed_level
from p2p_dubito.core.charter import Charter
from p2p_dubito.core.settings import Settings
from p2p_dubito.errors import DubitoError, first_error
from p2p_dubito.i18n import Phrase
from p2p_dubito.net.background import first_of
from p2p_dubito.net.change_signal import ChangeSignal
from p2p_dubito.net.channel.transport import Listener
from p2p_dubito.net.dispatcher import Dispatcher
from p2p_dubito.net.table.chat import Chat
from p2p_dubito.net.table.frames import Deal, Member, Roster
from p2p_dubito.net.table.membership import Declaration, Membership
from p2p_dubito.storage.evening import EveningFolder, StoredEvening, StoredPerson
from p2p_dubito.storage.journal import Journal


class Table:
    """`entering` has the ways to make one. Then `run` it, until `leave` or a `failure` closes it."""

    def __init__(
        self,
        surroundings: Surroundings,
        options: Options,
        folder: EveningFolder,
        stored: StoredEvening,
        shared: Shared,
        listener: Listener | None,
    ) -> None:
        self.surroundings = surroundings
        self.home = surroundings.home
        self.options = options
        self.stored = stored
        self.state = TableState.OLD_HOST if stored.old_host else TableState.OPEN
        self.changed = ChangeSignal()  # anything but the course of a game
        self.failure: DubitoError | None = None
        self.notice: DubitoError | None = None
        self.games: list[Game] = []  # the latest is last; an earlier one stays only while a seat plays on
        self.changed_from: Settings | None = None
        self.speed = "normal"
        self.bot_pause = SPEEDS[self.speed] if options.pause is None else options.pause
        self.addresses: tuple[str, ...] = ()  # for others to join by
        self.people: list[Person] = []
        self.screens: dict[Person | None, Screen] = {}  # None has the display
        key, discovery = computer_key(stored), surroundings.discovery
        self.dispatcher = Dispatcher(key, surroundings.network, listener, discovery, stored.code)
        self.listening = Listening(self)
        self.saving = Saving(self, folder)
        self.phones = Phones(self)
        self.old_host = OldHost(self)
        self.talk = Talk(self, Chat(stored.id, shared.chat))
        self.scores = Scores(self.saving.games, lambda: self.roster, self._take_record)
        self.membership = Membership(
            self.dispatcher,
            shared.roster,
            self.talk.chat,
            self.scores,
            self._declaration,
            partial(following.take_roster, self),
            self.refresh,
        )
        self.latest_deal: Deal | None = None  # that has been acted on
        self._coming = 0  # games that are dealt, and not yet taken up
        self._dealt, self._to_play = trio.open_memory_channel[tuple[Game, dict[Person, str]]](math.inf)
        for each in stored.people:
            level = resumed_level(each.level, options.bot_level) if each.level else None
            if level and str(level) != each.level:
                self.notice = DubitoError(
                    Phrase("error.bot.replaced", own=repr(each.level), level=str(level))
                )
            self._add(each, level)

    @property
    def roster(self) -> Roster:
        return self.membership.roster

    @property
    def owner(self) -> Person:
        return self.people[0]

    @property
    def game(self) -> Game | None:
        return self.games[-1] if self.games else None

    @property
    def hosting(self) -> bool:
        return self.state is TableState.OPEN and self.membership.hosting

    @property
    def staying(self) -> bool:
        """Whether this computer will be here for a game after the one that it is in."""
        owner = self.owner
        last = owner.strategy is not None and owner.games_played + bool(owner.game) >= self.options.games
        # An old host offers its next game only to the players.
        last |= self.stored.spectator and self.stored.old_host and owner.games_played > 0
        return not (last or owner.going_home)

    @property
    def starting(self) -> bool:
        """Whether a game has been dealt, and is still being made ready here."""
        guest, game = self.old_host.guest, self.game
        under_way = guest is not None and guest.addresses is not None and self.stored.spectator
        return self._coming > 0 or under_way or (game is not None and game.awaits_spectator)

    @property
    def lends(self) -> bool:
        return any(person.stored.kind == "phone" for person in self.people)

    @property
    def network_problem(self) -> Phrase | None:
        discovery = self.surroundings.discovery
        return discovery.problem if discovery else None

    def member(self, key: str) -> Member | None:
        return next((member for member in self.roster.members if member.key == key), None)

    def display(self) -> Screen:
        """The screen with no hand on it."""
        if None not in self.screens:
            self.screens[None] = Screen(self, Grant.DISPLAY, None)
            self.refresh()
        return self.screens[None]

    def add_person(self, stored: StoredPerson, level: Level | None = None) -> Person:
        self.stored.people.append(stored)
        person = self._add(stored, level)
        self.declare()
        return person

    def become(self, state: TableState) -> None:
        self.state = moved(self.state, state)
        if state in (TableState.OPEN, TableState.OLD_HOST):
            self.stored.old_host = state is TableState.OLD_HOST
        self.refresh()

    def declare(self) -> None:
        """Tell the table at once that something about this computer's people has changed."""
        if self.state is TableState.OPEN:
            self.membership.step()
        self.membership.refresh()
        self.refresh()

    def refresh(self) -> None:
        """Tell every screen and task that something has changed."""
        if self.state is TableState.OLD_HOST:
            self.membership.roster = self.old_host.roster()
        self.addresses = tuple(map(str, self.dispatcher.addresses()))
        unseated = any(screen.wants_to_watch for screen in self.screens.values())
        if self.game and self.roster.running and unseated:
            self.game.watch()
        self.changed.notify()
        for screen in self.screens.values():
            screen.signal()

    def signal(self, participant: Participant) -> None:
        """Tell the screens that show this copy of a game that it has moved on."""
        for screen in self.screens.values():
            if screen.participant is participant:
                screen.signal()

    def transcript_places(self, person: Person, charter: Charter, seat: int | None) -> list[Path]:
        """Where this person's transcript is saved. The last place is the one that they are told."""
        usual, copy = self.home.transcript_path(charter, seat), self.options.transcript
        if person is not self.owner:
            return [self.saving.phones / usual.name] if person.stored.kind == "phone" else []
        if copy is None or (seat is None and not self.stored.spectator):
            return [usual]
        number = person.games_played + 1
        return [usual, copy if number == 1 else copy.with_stem(f"{copy.stem}-{number}")]

    def begin(self, charter: Charter, deal: Deal) -> None:
        """Play this game with whichever of this computer's people are in it, or else follow it."""
        game, self.changed_from, self.notice = Game(self, charter, deal), None, None
        seated = [person for person in self.people if person.seat_key.public in charter.signing_keys]
        for person in seated:
            person.game = game.id
            person.wish("ready" if person.strategy else "awaited")
        self._coming += 1
        self._dealt.send_nowait((game, {person: person.spend_seat_secret() for person in seated}))

    async def take_up(self, game: Game, journals: Mapping[Person, Journal]) -> None:
        """Make this the latest game, with the seats that these journals hold."""
        try:
            await game.add_seats(journals)
        except BaseException:
            for journal in journals.values():
                journal.close()
            raise
        for earlier in self.games:
            earlier.retire()
        self.games.append(game)
        self.latest_deal = self.latest_deal or game.deal
        self.declare()

    def seat_done(self, seat: Seat) -> None:
        person = seat.person
        person.game, person.stored.journal = "", ""
        person.games_played += 1
        if person is self.owner:
            self.failure = self.failure or seat.failure
        elif seat.failure or person.going_home:
            self.notice = seat.failure or self.notice
            self.send_home(person)
        if seat.participant.saved:
            person.stored.transcript = str(seat.participant.saved)
        if not self.staying and person is self.owner:
            person.wish("out")
        elif not seat.saw_the_end:
            person.wish("ready")
        following.send_off_turned_away(self)
        self.declare()

    def send_home(self, person: Person) -> None:
        """A bot or a phone goes, once it has left any game that it is in."""
        person.going_home = True
        if person.seat and person.seat.live:
            person.seat.participant.intend(replace(person.seat.participant.intent, leave=True))
        if screen := self.screens.pop(person, None):
            screen.signal()
        if not person.game:
            self.stored.people.remove(person.stored)
            self.people.remove(person)
        self.declare()

    def turn_away(self, person: Person) -> None:
        """Send home one of this computer's bots or phones. Such a phone must ask before it sits again."""
        person.turned_away = True
        if person.stored.token:
            self.stored.turned_away[person.stored.token] = person.stored.name
        self.send_home(person)

    def resume_following(self) -> None:
        """After a restart, take up the latest deal as if it had just come."""
        following.take_roster(self, self.roster)

    async def leave(self) -> None:
        """Go home for good, with this computer's bots and phones."""
        if self.state in (TableState.OPEN, TableState.OLD_HOST):
            self.become(TableState.LEAVING)
        await self.changed.until(lambda: self.state is TableState.CLOSED)

    async def run(self) -> None:
        """If this is cancelled, or the disk fails, the evening stays on disk for `dubito resume`."""
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self.dispatcher.run, self.listening)
                nursery.start_soon(self._play_games)
                nursery.start_soon(self._be_member)
                await first_of(self._stay, partial(until_time_to_go, self))
                await self._see_others_off()
                nursery.cancel_scope.cancel()
        except* DubitoError as group:
            self.failure = cast(DubitoError, first_error(group))
        finally:
            with trio.CancelScope(shield=True):
                await self._close()

    async def _close(self) -> None:
        if self.dispatcher.listener:
            await trio.aclose_forcefully(self.dispatcher.listener)
        resumable = not self.failure or any(person.stored.journal for person in self.people)
        await self.saving.close(gone_home=self.state is TableState.LEAVING or not resumable)
        self.become(TableState.CLOSED)

    def _add(self, stored: StoredPerson, level: Level | None) -> Person:
        owner, bot = stored.kind == "owner", partial(make_bot, level, stored.name) if level else None
        person = Person(self.stored, stored, self.options.strategy if owner else bot)
        self.people.append(person)
        self.screens[person] = Screen(self, Grant.OWNER if owner else Grant.PLAYER, person)
        return person

    def _declaration(self) -> Declaration:
        roster = self.roster
        return Declaration(
            people=tuple(person.entry for person in self.people),
            readers=self.lends or not (self.owner.strategy or self.membership.hosting),
            may_host=may_host(self),
            staying=self.staying,
            over=not roster.games or roster.games[-1] in self.scores.games(),
            reached=self.game.reached() if self.game and self.game.old_seats else (),
        )

    def _take_record(self, game_id: str, transcript: bytes) -> None:
        """A game may have ended while this computer was away, and its seats may since have closed."""
        for game in self.games:
            if game.id == game_id:
                game.catch_up(transcript)
        self.declare()

    async def _play_games(self) -> None:
        async def play(game: Game) -> None:
            await game.run()
            self.games.remove(game)
            # A game's objects refer to each other, so left to itself Python keeps dead games by the dozen.
            gc.collect()

        async with trio.open_nursery() as nursery:
            for game in self.games:
                nursery.start_soon(play, game)
            async for game, secrets in self._to_play:
                with trio.CancelScope(shield=True):  # only a running game closes its journals
                    self.phones.remove_old_transcripts()
                    await self.take_up(game, await game.write_journals(secrets))
                    self._coming -= 1
                    self.refresh()
                    # Nothing is signed before this is on disk, or a resume could begin the same seat anew.
                    try:
                        await self.saving.save()
                    finally:
                        nursery.start_soon(play, game)

    async def _stay(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self.listening.announce)
            nursery.start_soon(self.saving.run)
            nursery.start_soon(offer_rematches, self)
            if self.stored.by_name:
                nursery.start_soon(self.old_host.run)

    async def _be_member(self) -> None:
        """Its links must outlast `_stay`, as they carry the goodbye."""
        while True:
            await self.changed.until(lambda: self.state is TableState.OPEN)
            await first_of(self.membership.run, partial(self.changed.until, lambda: self.stored.old_host))

    async def _see_others_off(self) -> None:
        await self.changed.until(
            lambda: all(
                not each.game or (each.seat and each.seat.participant.charter.game.hex() == each.game)
                for each in self.people
            )
        )
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self.membership.leave)
            for game in self.games:
                nursery.start_soon(game.leave)
