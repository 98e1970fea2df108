"""One seat at one table: its key and its listener, through the lobby and the game."""

import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import cast

import trio

from p2p_dubito.app.autoplay import move_when_idle, play_as_bot
from p2p_dubito.app.match import Match, restore
from p2p_dubito.app.options import DEFAULT_PAUSE, Companion, SeatOptions, Venue
from p2p_dubito.bots.strategy import StrategyError
from p2p_dubito.core.charter import Charter, Player
from p2p_dubito.core.contact import LocalSeats
from p2p_dubito.core.seat import SECRET_BYTES, signing_key
from p2p_dubito.core.settings import Settings
from p2p_dubito.errors import DubitoError, first_error
from p2p_dubito.names import seat_name
from p2p_dubito.net import frames
from p2p_dubito.net.background import first_of
from p2p_dubito.net.cautions import Caution
from p2p_dubito.net.channel import Identity
from p2p_dubito.net.guest import Guest
from p2p_dubito.net.journal import Header, Journal
from p2p_dubito.net.lobby import Lobby
from p2p_dubito.net.mesh import Routes
from p2p_dubito.net.reception import Reception
from p2p_dubito.net.transport import Address, Listener
from p2p_dubito.storage.room import check_room


class Visit:
    """Enter by `host`, `join`, `watch` or `resume`, which raise DubitoError; then `run`."""

    def __init__(
        self,
        venue: Venue,
        options: SeatOptions,
        companion: Companion | None,
        on_change: Callable[[], None],
    ) -> None:
        self.lobby: Lobby | None = None
        self.guest: Guest | None = None
        self.match: Match | None = None
        self.listener: Listener | None = None
        self.code: str | None = None
        self.failure: DubitoError | None = None
        self.left = False
        self.stopped = trio.Event()
        self._venue = venue
        self._options = options
        self._companion = companion
        self._on_change = on_change
        self._secret = os.urandom(SECRET_BYTES)
        self._cautions: tuple[Caution, ...] = ()
        self._scope = trio.CancelScope()

    @property
    def key(self) -> bytes:
        return self._routes.identity.key.public

    @property
    def charter(self) -> Charter:
        """A draft, until the game starts."""
        side = self.lobby or self.guest
        if self.match or side is None:
            assert self.match is not None
            return self.match.charter
        return side.draft

    @property
    def turn_time(self) -> float:
        own = self._options.turn_ms
        return (self.charter.settings.turn_ms if own is None else own) / 1000

    @property
    def cautions(self) -> tuple[Caution, ...]:
        side = self.lobby or self.guest
        if side and not (self.match or self._venue.offline or self._companion):
            self._cautions = side.cautions()
        return self._cautions

    def addresses(self) -> list[Address]:
        return self.listener.addresses() if self.listener else []

    async def host(
        self,
        table: str,
        settings: Settings,
        seats: int | None,
        port: int,
        code: str | None,
        invited_only: bool,
    ) -> None:
        self._check_room()
        self.listener = await self._venue.network.listen(port)
        self._take_key(code)
        name = seat_name(self._name, ())
        me = Player(name=name, bot=self._is_bot, key=self.key.hex(), nonce=os.urandom(32).hex())
        draft = Charter(table=table, settings=settings, players=(me,))
        self.lobby = Lobby(draft, seats, self.addresses, self._on_change, invited_only=invited_only)

    async def join(
        self, addresses: Sequence[Address], key: bytes | None, code: str | None, ticket: str
    ) -> None:
        self._check_room()
        self.listener = await self._venue.network.listen()
        self._take_key(code)
        own = frames.write_addresses(self.addresses())
        hello = frames.Join(self._name, self._is_bot, os.urandom(32).hex(), ticket, own)
        try:
            self.guest = await Guest.knock(self._routes, addresses, key, hello)
        except BaseException:
            await trio.aclose_forcefully(self.listener)
            raise

    async def watch(self, addresses: Sequence[Address], key: bytes | None, code: str | None) -> None:
        self._check_room()
        self._take_key(code)
        self.guest = await Guest.knock(self._routes, addresses, key, frames.Watch())

    async def resume(self, journal: Journal) -> None:
        try:
            try:
                self.listener = await self._venue.network.listen(journal.header.port)
            except DubitoError:
                self.listener = await self._venue.network.listen()
            self._secret = bytes.fromhex(journal.header.secret)
            self._take_key(journal.header.code)
            await self._open_match(journal.charter, journal, journal.addresses)
        except BaseException:
            journal.close()
            raise

    async def run(self) -> None:
        """Until `leave`, or until something fails that `failure` then names."""
        try:
            with self._scope:
                await self._stay()
        except* DubitoError as group:
            self.failure = cast(DubitoError, first_error(group))
        finally:
            if self.listener:
                await trio.aclose_forcefully(self.listener)
            self.stopped.set()
            self._on_change()

    async def leave(self) -> None:
        self.left = True
        if self.lobby and not self.lobby.ended.is_set():
            self.lobby.close()
            await self.lobby.emptied()
        elif self.match and not self.stopped.is_set():
            await first_of(self.match.leave, self.stopped.wait)
        self._scope.cancel()
        await self.stopped.wait()

    @property
    def _name(self) -> str:
        assert self._options.name is not None
        return self._options.name

    @property
    def _is_bot(self) -> bool:
        return self._options.strategy is not None

    def _check_room(self) -> None:
        check_room(self._venue.home.journals)
        check_room(self._venue.home.games)

    def _take_key(self, code: str | None) -> None:
        discovery = self._venue.discovery
        look_up = discovery.seat_addresses if discovery else lambda key: []
        identity = Identity(signing_key(self._secret))
        self._venue.keys[identity.key.public] = not self._is_bot
        self.code = code
        self._routes = Routes(self._venue.network, identity, self.addresses, look_up, code)

    async def _stay(self) -> None:
        reception = Reception(lambda: self.charter, self.code)
        reception.lobby = self.lobby
        async with trio.open_nursery() as nursery:
            if self.listener:
                nursery.start_soon(reception.run, self.listener, self._routes.identity)
            if self.match is None:
                await self._begin(await self._wait_in_lobby())
            match = self.match
            assert match is not None
            reception.open_game(match.mesh)
            nursery.start_soon(self._advertise_game, match)
            if match.me is not None:
                nursery.start_soon(self._play, match)
            self._on_change()
            await match.run()

    async def _wait_in_lobby(self) -> Sequence[tuple[str, ...]]:
        if self.lobby is None:
            assert self.guest is not None
            return await self.guest.wait(self._on_change)
        async with nullcontext() if self.lobby.invited_only else self._advertised(None):
            await self.lobby.ended.wait()
        if self.lobby.start_frame is None:
            await trio.sleep_forever()  # `leave` closed it, and is seeing the guests out
        assert self.lobby.start_frame is not None
        return self.lobby.start_frame.addresses

    async def _begin(self, addresses: Sequence[tuple[str, ...]]) -> None:
        self._on_change()  # the cautions are now final
        charter, companion, journal = self.charter, self._companion, None
        if self.listener:
            owner = companion.owner() if companion else None
            header = Header(
                secret=self._secret.hex(),
                charter=frames.plain(charter),
                addresses=tuple(addresses),
                port=self.listener.port,
                code=self.code,
                offline=self._venue.offline,
                companion_of=charter.keys.index(owner) if owner in charter.keys else None,
                bot_level=companion.level if companion else None,
            )
            path = self._venue.home.journal_path(charter, charter.keys.index(self.key))
            journal = await trio.to_thread.run_sync(Journal.create, path, header)
        with trio.CancelScope(shield=True):  # only the match closes the journal
            await self._open_match(charter, journal, dict(enumerate(addresses)))

    async def _open_match(
        self, charter: Charter, journal: Journal | None, addresses: Mapping[int, Sequence[str]]
    ) -> None:
        peer = await trio.to_thread.run_sync(partial(restore, charter, journal, trio.current_time()))
        transcripts: list[Path] = []
        if not self._companion:
            transcripts.append(self._venue.home.transcript_path(charter, peer.engine.me))
            transcripts += filter(None, [self._options.transcript])
        self.match = Match(
            peer,
            journal,
            self._routes,
            addresses,
            transcripts,
            self._on_change,
            partial(self._local, charter),
        )

    def _local(self, charter: Charter) -> LocalSeats:
        keys = self._venue.keys
        seats = {seat: keys[key] for seat, key in enumerate(charter.keys) if key in keys}
        return LocalSeats(frozenset(seats), frozenset(seat for seat, person in seats.items() if person))

    def _advertised(self, game: str | None) -> AbstractAsyncContextManager[None]:
        if self._venue.discovery and self.listener:
            return self._venue.discovery.advertise(self.listener, self.key, game)
        return nullcontext()

    async def _advertise_game(self, match: Match) -> None:
        await trio.lowlevel.checkpoint()  # discovery may be shutting down
        async with self._advertised(match.charter.game.hex()):
            await match.changed.until(lambda: match.finished)

    async def _play(self, match: Match) -> None:
        options = self._options
        if options.strategy is None:
            if self.turn_time:
                await move_when_idle(match, self.turn_time)
            return
        try:
            await play_as_bot(
                match, options.strategy(), DEFAULT_PAUSE if options.pause is None else options.pause
            )
        except StrategyError:
            await match.leave()
            raise


Entrance = Callable[[Visit], Awaitable[None]]
