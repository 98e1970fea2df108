"""Finding tables and seats on the LAN, and being found."""

import logging
import math
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from functools import partial
from itertools import count

import trio
from zeroconf import ServiceInfo

from p2p_dubito.i18n import Phrase
from p2p_dubito.logs import short_key
from p2p_dubito.net.background import open_background
from p2p_dubito.net.change_signal import ChangeSignal
from p2p_dubito.net.channel.dialling import DIAL_TIME
from p2p_dubito.net.channel.handshake import WrongVersion
from p2p_dubito.net.channel.interfaces import LocalAddress, remoteness, usable_addresses
from p2p_dubito.net.channel.listing import Nearby
from p2p_dubito.net.channel.transport import MAX_ADDRESSES, Address, Listener, TcpNetwork
from p2p_dubito.net.discovery import mdns
from p2p_dubito.net.discovery.mdns import Announcement, Mdns, NoMdns
from p2p_dubito.net.discovery.nearby import Outcome, TableWatch
from p2p_dubito.net.discovery.queries import QuerySchedule

NETWORK_POLL = 2.0
LOOK_TIME = 1.6  # enough for a seat that has just spoken, and so must wait a second, to answer

_SETTLING_POLLS = 3  # a new IPv6 address cannot be used for its first seconds
_POLLS_PER_RECHECK = 5
_READ_PAUSE = 0.05
# Wi-Fi loses multicast, and a waiting guest seldom asks. With zeroconf's own three, these pauses make the
# eight announcements that RFC 6762 section 8.3 allows.
_REPEAT_PAUSES = (2.0, 4.0, 8.0, 16.0, 32.0)

_log = logging.getLogger(__name__)


@asynccontextmanager
async def open_discovery(interface: str | None) -> AsyncIterator["Discovery"]:
    """Raises DubitoError only for an `interface` that this computer lacks. See `Discovery.problem`."""
    network = TcpNetwork(interface)
    async with AsyncExitStack() as afterwards, open_background() as nursery:
        discovery = Discovery(nursery, network)
        afterwards.push_async_callback(discovery._close)
        await discovery._open()
        yield discovery


class Discovery:
    """Announces this computer's tables and hears the others', on whatever networks it is on just now."""

    def __init__(self, nursery: trio.Nursery, network: TcpNetwork) -> None:
        self._nursery = nursery
        self._only = network.only
        self._mdns: Mdns | None = None
        self._trouble: Phrase | None = None
        self._local: list[LocalAddress] = []
        self._heard: list[Announcement] = []
        self._browsing = False
        self._probe_bans = 0
        self._checked = trio.Event()
        self._changed, self._moved, self._news = ChangeSignal(), ChangeSignal(), ChangeSignal()
        self._queries = QuerySchedule()
        self._watch = TableWatch(nursery, network, self._changed.notify)

    @property
    def problem(self) -> Phrase | None:
        """Why a table may be missing from the list, and what to do. It can come and go."""
        versions = (error.phrase for error in self.outcomes().values() if isinstance(error, WrongVersion))
        return Phrase("network.trouble", trouble=self._trouble) if self._trouble else next(versions, None)

    @asynccontextmanager
    async def advertise(
        self, listener: Listener, key: bytes, game: str | None, computer: bytes | None = None
    ) -> AsyncIterator[None]:
        """Announce a lobby, or one seat of the running `game`. Neither entering nor leaving waits."""
        scope = trio.CancelScope()
        write = partial(mdns.write_announcement, key=key, game=game, computer=computer)
        self._nursery.start_soon(self._keep_announced, scope, listener, write)
        try:
            yield
        finally:
            scope.cancel()

    def seat_addresses(self, key: bytes) -> list[Address]:
        """Where that seat or computer is said to listen, latest first. A later call may know more."""
        self._queries.seek()
        matches = (heard for heard in self._heard if key in (heard.key, heard.computer))
        found = (address for heard in matches for address in heard.addresses)
        return list(dict.fromkeys(found))[: 2 * MAX_ADDRESSES]

    def browse(self) -> None:
        """Start looking for tables, or look harder again for a while."""
        self._queries.browse()
        self._browsing = True
        self._probe()

    @contextmanager
    def without_probes(self) -> Iterator[None]:
        """List no tables meanwhile. Or all computers in a game would probe each other every few seconds."""
        self._probe_bans += 1
        self._probe()
        try:
            yield
        finally:
            self._probe_bans -= 1
            self._news.notify()  # starts no task, since discovery may have closed meanwhile

    def tables(self) -> list[Nearby]:
        return self._watch.tables()

    def outcomes(self) -> dict[Announcement, Outcome]:
        """How the last probe of each announced seat went."""
        return self._watch.outcomes

    async def tables_changed(self) -> None:
        """Wait until `tables()` or `problem` may have changed."""
        await self._changed.wait()

    async def look(self) -> None:
        """Browse until every table that is open now has had time to answer."""
        self.browse()
        await self._checked.wait()
        if self._mdns:
            await trio.sleep(LOOK_TIME)
        with trio.move_on_after(DIAL_TIME + LOOK_TIME):
            while not self.outcomes().keys() >= set(self._heard):
                await self.tables_changed()

    async def _open(self) -> None:
        await self._survey()
        await self._start()
        self._nursery.start_soon(self._read_news)
        self._nursery.start_soon(self._ask)
        self._nursery.start_soon(self._follow_network)

    async def _close(self) -> None:
        if self._mdns:
            with trio.CancelScope(shield=True):
                await trio.to_thread.run_sync(self._mdns.close)

    async def _survey(self) -> bool:
        """Whether this computer's addresses have changed."""
        before, self._local = self._local, await trio.to_thread.run_sync(usable_addresses, self._only)
        if before != self._local:
            _log.info("Our addresses, best first: %s", ", ".join(map(str, self._local)) or "none")
        return before != self._local

    async def _start(self) -> None:
        on_news = partial(
            trio.lowlevel.current_trio_token().run_sync_soon, self._news.notify, idempotent=True
        )
        try:
            self._mdns = await trio.to_thread.run_sync(Mdns, mdns.multicast_addresses(self._local), on_news)
            self._queries.querier = self._mdns
        except NoMdns as error:
            self._report(error.phrase)

    async def _follow_network(self) -> None:
        changed_at = 0
        await self._check_multicast()
        self._checked.set()
        for poll in count(1):
            await trio.sleep(NETWORK_POLL)
            if await self._survey():
                changed_at = poll
            settling = poll - changed_at < _SETTLING_POLLS
            if not self._mdns:
                await self._start()
                if not self._mdns:
                    continue
                changed_at = poll
            elif settling:
                await trio.to_thread.run_sync(self._mdns.move_to, mdns.multicast_addresses(self._local))
            if changed_at == poll:
                self._moved.notify()
                self._queries.network_changed()
            if changed_at == poll or (self._trouble and (settling or poll % _POLLS_PER_RECHECK == 0)):
                await self._check_multicast()

    async def _check_multicast(self) -> None:
        if not self._mdns:
            return
        if not self._local:
            self._report(Phrase("network.offline"))
            return
        outward = mdns.outward_addresses(self._local)
        try:
            works = await trio.to_thread.run_sync(mdns.hears_itself, outward, abandon_on_cancel=True)
            self._report(None if works else Phrase("network.blocked"))
        except NoMdns as error:
            self._report(error.phrase)

    def _report(self, trouble: Phrase | None) -> None:
        if trouble != self._trouble:
            _log.info("%s", trouble or "mDNS works again")
            self._trouble = trouble
            self._changed.notify()

    async def _keep_announced(
        self, scope: trio.CancelScope, listener: Listener, write: Callable[[list[Address]], ServiceInfo]
    ) -> None:
        with scope:
            while True:
                moved, responder = self._moved.next, self._mdns
                if not responder:
                    await moved.wait()
                    continue
                addresses = listener.addresses()
                records = write(addresses)
                _log.info("Announcing a table at %s", ", ".join(map(str, addresses)))
                await trio.to_thread.run_sync(responder.announce, records)
                try:
                    pauses = iter(_REPEAT_PAUSES)
                    while listener.addresses() == addresses:
                        with trio.move_on_after(next(pauses, math.inf)):
                            await moved.wait()
                        if moved.is_set():
                            moved, pauses = self._moved.next, iter(_REPEAT_PAUSES)
                        else:
                            responder.repeat(records)
                finally:
                    if not self._nursery.cancel_scope.cancel_called:  # or closing says goodbye for all
                        with trio.CancelScope(shield=True):
                            await trio.to_thread.run_sync(responder.withdraw, records)

    async def _read_news(self) -> None:
        while True:
            news = self._news.next
            if self._mdns:
                heard = await trio.to_thread.run_sync(self._mdns.announcements)
                before, self._heard = self._heard, [self._nearest_first(each) for each in heard]
                _log_news(before, self._heard)
            self._probe()
            await trio.sleep(_READ_PAUSE)
            await news.wait()

    def _probe(self) -> None:
        self._watch.follow(self._heard if self._browsing and not self._probe_bans else ())

    def _nearest_first(self, announcement: Announcement) -> Announcement:
        ranked = sorted(announcement.addresses, key=lambda address: remoteness(address.host, self._local))
        return announcement._replace(addresses=tuple(ranked))

    async def _ask(self) -> None:
        await self._checked.wait()  # the check's own socket could swallow the first replies
        await self._queries.run()


def _log_news(before: list[Announcement], now: list[Announcement]) -> None:
    for new in set(now) - set(before):
        what, where = "game" if new.playing else "lobby", ", ".join(map(str, new.addresses))
        _log.info("Heard of a %s at %s, with key %s", what, where, short_key(new.key))
    for gone in set(before) - set(now):
        _log.info("Key %s is no longer announced at %s", short_key(gone.key), gone.addresses[0])
