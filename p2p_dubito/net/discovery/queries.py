"""When to send an mDNS query. Every device on the network hears each one, so they are kept few."""

import math
from typing import NoReturn, Protocol

import trio

from p2p_dubito.net.change_signal import ChangeSignal

FIRST_PAUSE = 1.0
LAST_BROWSING_PAUSE = 3600.0
LAST_SEEKING_PAUSE = 8.0
REFRESH_PAUSE = 6.0  # a twentieth of the life of a seat's records


class Querier(Protocol):
    """The part of `Mdns` that asks."""

    def ask(self, *, unicast: bool) -> None: ...

    def needs_refreshing(self) -> bool: ...


class QuerySchedule:
    """There are three reasons to ask, and one query serves them all.

    Browsing asks at pauses that double, up to an hour (RFC 6762 section 5.2). That misses nothing, since a
    new table announces itself. While browsing, a table whose records are about to run out is asked for again.
    Seeking a seat that cannot be dialled asks at pauses that double too, but stay short, since a game waits.
    """

    def __init__(self) -> None:
        self.querier: Querier | None = None
        self._browse_at = self._seek_at = math.inf
        self._browsing_pause = self._seeking_pause = FIRST_PAUSE
        self._last_asked = -math.inf
        self._changed = ChangeSignal()

    def browse(self) -> None:
        """Start browsing, or start it over because somebody is looking."""
        self._browse_at, self._browsing_pause = trio.current_time(), FIRST_PAUSE
        self._changed.notify()

    def seek(self) -> None:
        """Ask once, soon."""
        if trio.current_time() > self._last_asked + 2 * LAST_SEEKING_PAUSE:
            self._seeking_pause = FIRST_PAUSE
        self._seek_at = self._last_asked + self._seeking_pause
        self._changed.notify()

    def network_changed(self) -> None:
        self._seeking_pause = FIRST_PAUSE
        if self._browse_at < math.inf:
            self.browse()

    async def run(self) -> NoReturn:
        while True:
            now, browsing = trio.current_time(), self._browse_at < math.inf
            if self._is_due(now, browsing):
                self._ask(now)
                await trio.sleep(FIRST_PAUSE)
            else:
                look_again = now + REFRESH_PAUSE if browsing else math.inf
                with trio.move_on_at(min(self._browse_at, self._seek_at, look_again)):
                    await self._changed.wait()

    def _is_due(self, now: float, browsing: bool) -> bool:
        may_refresh = browsing and now >= self._last_asked + REFRESH_PAUSE
        return now >= min(self._browse_at, self._seek_at) or bool(
            may_refresh and self.querier and self.querier.needs_refreshing()
        )

    def _ask(self, now: float) -> None:
        seeking, browsing = now >= self._seek_at, now >= self._browse_at
        if self.querier:
            # Only where somebody waits for the answer is a unicast reply asked for (section 5.4).
            self.querier.ask(unicast=seeking or self._browsing_pause <= 2 * FIRST_PAUSE)
        self._last_asked = now
        if seeking:
            self._seek_at, self._seeking_pause = math.inf, min(2 * self._seeking_pause, LAST_SEEKING_PAUSE)
        if browsing:
            self._browse_at = now + self._browsing_pause
            self._browsing_pause = min(2 * self._browsing_pause, LAST_BROWSING_PAUSE)
