"""A guest's side of the lobby of wire version 1, for a host that speaks nothing newer (SPEC 13.1)."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import partial

import trio

from p2p_dubito.core.charter import BadCharter, Charter, Player
from p2p_dubito.crypto.signing import SigningKey
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.net import frames
from p2p_dubito.net.channel.channel import Channel, LinkClosed
from p2p_dubito.net.channel.dialling import Unreachable, connect
from p2p_dubito.net.channel.kept_alive import SILENCE_TIME, KeptAliveChannel
from p2p_dubito.net.channel.transport import Address, Network
from p2p_dubito.net.lobby.cautions import Caution, ChangedRules, computers_by_address, table_cautions
from p2p_dubito.net.lobby.start_check import SettingsWatch, check_entry, check_start
from p2p_dubito.rules.house import MIN_PLAYERS
from p2p_dubito.version import OLDEST_WIRE_VERSION, WIRE_VERSION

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


def refusal(why: str) -> DubitoError:
    """The error for the `why` of a refusal. Anything unknown means that the host is gone."""
    return CodeNeeded() if why == "code" else DubitoError(_REFUSALS.get(why, _LOST))


class CodeNeeded(DubitoError):
    """The table is private, and no code was given."""

    def __init__(self) -> None:
        super().__init__(Phrase("error.code.needed"))


class Guest:
    """`draft` and `seats` follow the host's lobby. `addresses` is set, by seat, once the game starts."""

    def __init__(self, channel: Channel, key: bytes, hello: frames.Join | frames.Watch, first: bytes) -> None:
        self._channel = channel
        self._entry: Player | None = None
        if isinstance(hello, frames.Join):
            self._entry = Player(name=hello.name, bot=hello.bot, key=key.hex(), nonce=hello.nonce)
        self._roster: Charter | None = None
        self._computers: Sequence[Hashable] | None = None  # known from the start on
        self._signing = False
        self.seats: int | None = None
        self.addresses: list[tuple[str, ...]] | None = None
        self._read(first)
        self._settings = SettingsWatch(self.draft.settings)

    def cautions(self) -> tuple[Caution, ...]:
        """A roster does not say where seats are, so until the start, bots are taken to be the host's."""
        started, before = self.addresses is not None, self._settings.before
        own_key = self._entry.key if self._entry else None
        bots_with_host = [
            0 if player.bot and player.key != own_key else seat
            for seat, player in enumerate(self.draft.players)
        ]
        computers, planned = self._computers or bots_with_host, None if started else self.seats
        cautions = table_cautions(self.draft, computers, planned, guessed=not self._computers)
        return (ChangedRules(before, started), *cautions) if before and not self._signing else cautions

    @staticmethod
    async def knock(
        network: Network,
        own: SigningKey,
        addresses: Sequence[Address],
        key: bytes | None,
        code: str | None,
        hello: frames.Join | frames.Watch,
    ) -> "Guest":
        channel = await call(network, own, addresses, key, code, OLDEST_WIRE_VERSION)
        try:
            with trio.fail_after(SILENCE_TIME):
                await channel.send(frames.encode(hello))
                return Guest(channel, own.public, hello, await channel.receive())
        except BaseException as error:
            await trio.aclose_forcefully(channel)
            if isinstance(error, LinkClosed | trio.TooSlowError):
                raise DubitoError(Phrase("error.no-answer")) from None
            raise

    async def wait(self, on_change: Callable[[], None]) -> list[tuple[str, ...]]:
        """Until the game starts. Raises DubitoError if it never will."""
        link, failure = KeptAliveChannel(self._channel), DubitoError(_LOST)

        async def on_frame(frame: bytes) -> None:
            nonlocal failure
            try:
                self._read(frame)
            except DubitoError as error:
                failure = error
                raise frames.BadFrame from None
            if self._entry and not self._entry.bot:
                self._settings.see(self.draft.settings, trio.current_time())
            on_change()
            if self.addresses is not None:
                link.drop()

        if self.addresses is not None:
            link.drop()
        await link.run(on_frame)
        if self.addresses is None:
            raise failure
        await trio.sleep_until(self._settings.read_at)
        self._signing = True
        return self.addresses

    def _read(self, data: bytes) -> None:
        frame = frames.decode(data, frames.ANSWER)
        if isinstance(frame, frames.Refuse):
            raise refusal(frame.why)
        try:
            draft = Charter.parse(frame.charter, least=1 if isinstance(frame, frames.Roster) else MIN_PLAYERS)
        except BadCharter:
            raise frames.BadFrame from None
        if self._channel.peer_key not in draft.signing_keys:
            raise frames.BadFrame
        if self._entry:
            if isinstance(frame, frames.Start):
                check_start(draft, self._roster)
            check_entry(draft, self._entry)
        self.draft = draft
        if isinstance(frame, frames.Roster):
            self._roster, self.seats = draft, frame.seats
            return
        if len(frame.addresses) != len(draft.players):
            raise frames.BadFrame
        self._computers = computers_by_address(frame.addresses)
        book, host = list(frame.addresses), draft.signing_keys.index(self._channel.peer_key)
        reached = [self._channel.address] if self._channel.address else []
        book[host] = frames.write_addresses([*reached, *frames.read_addresses(book[host])])
        self.addresses = book


async def call(
    network: Network,
    own: SigningKey,
    addresses: Sequence[Address],
    key: bytes | None,
    code: str | None,
    version: int = WIRE_VERSION,
) -> Channel:
    """A table whose key we know has just been heard, so a call that fails was more likely lost on the way."""
    attempt = partial(connect, network, addresses, own, expect_key=key, code=code, version=version)
    for _ in range(CALLS - 1 if key else 0):
        with suppress(Unreachable):
            return await attempt()
    return await attempt()
