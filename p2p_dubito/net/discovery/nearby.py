"""Which of the announced tables really answer."""

from collections.abc import Callable, Sequence

import trio

from p2p_dubito.net.channel.dialling import Unreachable, probe
from p2p_dubito.net.channel.handshake import WrongVersion
from p2p_dubito.net.channel.listing import Nearby
from p2p_dubito.net.channel.transport import Network
from p2p_dubito.net.discovery.mdns import Announcement

LOBBY_REFRESH, GAME_REFRESH = 1.0, 5.0
FIRST_RETRY, LAST_RETRY = 0.5, 8.0
MAX_PROBES, MAX_RETRIES = 12, 4

Outcome = Nearby | Unreachable | WrongVersion


class TableWatch:
    """Probes each announcement for as long as it stands."""

    def __init__(self, nursery: trio.Nursery, network: Network, on_change: Callable[[], None]) -> None:
        self.outcomes: dict[Announcement, Outcome] = {}
        self._nursery = nursery
        self._network = network
        self._on_change = on_change
        self._watched: dict[Announcement, trio.CancelScope] = {}
        # Apart, so that the dead cannot keep the living waiting.
        self._probes = trio.CapacityLimiter(MAX_PROBES)
        self._retries = trio.CapacityLimiter(MAX_RETRIES)

    def follow(self, announcements: Sequence[Announcement]) -> None:
        for gone in self._watched.keys() - set(announcements):
            self._watched.pop(gone).cancel()
            if self.outcomes.pop(gone, None):
                self._on_change()
        for announcement in announcements:
            if announcement not in self._watched:
                self._watched[announcement] = trio.CancelScope()
                self._nursery.start_soon(self._watch, announcement, self._watched[announcement])

    def tables(self) -> list[Nearby]:
        """Lobbies first, then by name. Every computer in a running game answers, and one stands for all."""
        tables: dict[str | bytes, Nearby] = {}
        for outcome in self.outcomes.values():
            if isinstance(outcome, Nearby):
                tables.setdefault(outcome.info.game or outcome.info.evening or outcome.key, outcome)
        return sorted(
            tables.values(), key=lambda found: (bool(found.info.game), found.info.table.casefold(), found.key)
        )

    async def _watch(self, announcement: Announcement, scope: trio.CancelScope) -> None:
        retry = 0.0
        with scope:
            while True:
                outcome: Outcome
                try:
                    async with self._retries if retry else self._probes:
                        outcome = await probe(
                            self._network,
                            announcement.addresses,
                            expect_key=announcement.computer or announcement.key,
                        )
                    retry = 0.0
                except (Unreachable, WrongVersion) as error:
                    outcome, retry = error, min(max(2 * retry, FIRST_RETRY), LAST_RETRY)
                if not scope.cancel_called:
                    self._record(announcement, outcome)
                await trio.sleep(retry or (GAME_REFRESH if announcement.playing else LOBBY_REFRESH))

    def _record(self, announcement: Announcement, outcome: Outcome) -> None:
        before = self.outcomes.get(announcement)
        self.outcomes[announcement] = outcome
        if before != outcome if isinstance(outcome, Nearby) else type(before) is not type(outcome):
            self._on_change()
