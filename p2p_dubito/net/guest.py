"""A guest's side of a lobby."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import trio

from p2p_dubito.core.charter import BadCharter, Charter
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.net import frames
from p2p_dubito.net.channel import Channel, LinkClosed, Unreachable, connect
from p2p_dubito.net.mesh import Routes
from p2p_dubito.net.transport import Address
from p2p_dubito.net.wire import SILENCE_TIME, Wire
from p2p_dubito.rules.house import MIN_PLAYERS

CALLS = 3

_REFUSALS = {
    "full": Phrase("error.refused.full"),
    "started": Phrase("error.refused.started"),
    "not-host": Phrase("error.refused.not-host"),
    "uninvited": Phrase("error.refused.uninvited"),
    "no-spectators": Phrase("error.refused.no-spectators"),
    "turned-away": Phrase("error.refused.turned-away"),
    "closed": Phrase("error.refused.closed"),
}
_LOST = Phrase("error.host-gone")


class CodeNeeded(DubitoError):
    def __init__(self) -> None:
        super().__init__(Phrase("error.code.needed"))


class Guest:
    """`draft` and `seats` follow the host's lobby. `addresses` is set, by seat, once the game starts."""

    def __init__(self, channel: Channel, key: bytes, hello: frames.Join | frames.Watch, first: bytes) -> None:
        self._channel = channel
        self._entry = (key.hex(), hello.nonce) if isinstance(hello, frames.Join) else None
        self.seats: int | None = None
        self.addresses: list[tuple[str, ...]] | None = None
        self._read(first)

    @staticmethod
    async def knock(
        routes: Routes, addresses: Sequence[Address], key: bytes | None, hello: frames.Join | frames.Watch
    ) -> "Guest":
        code = None if isinstance(hello, frames.Join) and hello.ticket else routes.code
        channel = await _call(routes, addresses, key, code)
        try:
            with trio.fail_after(SILENCE_TIME):
                await channel.send(frames.encode(hello))
                return Guest(channel, routes.identity.key.public, hello, await channel.receive())
        except BaseException as error:
            await trio.aclose_forcefully(channel)
            if isinstance(error, LinkClosed | trio.TooSlowError):
                raise DubitoError(Phrase("error.no-answer")) from None
            raise

    async def wait(self, on_change: Callable[[], None]) -> list[tuple[str, ...]]:
        """Until the game starts. Raises DubitoError if it never will."""
        wire, failure = Wire(self._channel), DubitoError(_LOST)

        async def on_frame(frame: bytes) -> None:
            nonlocal failure
            try:
                self._read(frame)
            except DubitoError as error:
                failure = error
                raise frames.BadFrame from None
            on_change()
            if self.addresses is not None:
                wire.drop()

        if self.addresses is not None:
            wire.drop()
        await wire.run(on_frame)
        if self.addresses is None:
            raise failure
        return self.addresses

    def _read(self, data: bytes) -> None:
        frame = frames.decode(data, frames.ANSWER)
        if isinstance(frame, frames.Refuse):
            raise CodeNeeded() if frame.why == "code" else DubitoError(_REFUSALS.get(frame.why, _LOST))
        try:
            draft = Charter.parse(frame.charter, least=1 if isinstance(frame, frames.Roster) else MIN_PLAYERS)
        except BadCharter:
            raise frames.BadFrame from None
        seated = self._entry is None or self._entry in [(each.key, each.nonce) for each in draft.players]
        if not seated or self._channel.peer_key not in draft.keys:
            raise frames.BadFrame
        self.draft = draft
        if isinstance(frame, frames.Roster):
            self.seats = frame.seats
            return
        if len(frame.addresses) != len(draft.players):
            raise frames.BadFrame
        book, host = list(frame.addresses), draft.keys.index(self._channel.peer_key)
        reached = [self._channel.address] if self._channel.address else []
        book[host] = frames.write_addresses([*reached, *frames.read_addresses(book[host])])
        self.addresses = book


async def _call(routes: Routes, addresses: Sequence[Address], key: bytes | None, code: str | None) -> Channel:
    """A table whose key we know has just been heard, so a call that fails was more likely lost on the way."""
    call = partial(connect, routes.network, addresses, routes.identity, expect_key=key, code=code)
    for _ in range(CALLS - 1 if key else 0):
        with suppress(Unreachable):
            return await call()
    return await call()
