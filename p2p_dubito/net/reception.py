"""A seat's one listener: sends each caller to the lobby or the game, or away."""

import logging
from collections.abc import Callable
from contextlib import suppress

import trio
from msgspec.structs import asdict

from p2p_dubito.core.charter import Charter
from p2p_dubito.net import frames
from p2p_dubito.net.channel import Channel, Identity, serve
from p2p_dubito.net.listing import TableInfo
from p2p_dubito.net.lobby import Lobby
from p2p_dubito.net.mesh import Mesh
from p2p_dubito.net.transport import Listener

HELLO_TIME = 5.0

_log = logging.getLogger(__name__)


class Reception:
    def __init__(self, charter: Callable[[], Charter], code: str | None) -> None:
        self.lobby: Lobby | None = None
        self._charter = charter
        self._code = code
        self._mesh: Mesh | None = None
        self._playing = trio.Event()

    def open_game(self, mesh: Mesh) -> None:
        self._mesh = mesh
        self._playing.set()

    async def run(self, listener: Listener, identity: Identity) -> None:
        await serve(listener, identity, self._attend, describe=self._describe, code=self._code)

    def _describe(self) -> TableInfo:
        charter, lobby = self._charter(), self._open_lobby()
        return TableInfo(
            table=charter.table,
            players=charter.names,
            seats=lobby.seats if lobby else len(charter.players),
            rules=asdict(charter.settings.rules),
            private=self._code is not None,
            spectators=charter.settings.spectators,
            game=charter.game.hex() if self._mesh else None,
        )

    def _open_lobby(self) -> Lobby | None:
        return self.lobby if self.lobby and not self.lobby.ended.is_set() else None

    async def _attend(self, channel: Channel) -> None:
        with suppress(frames.BadFrame, trio.TooSlowError):
            with trio.fail_after(HELLO_TIME):
                hello = frames.decode(await channel.receive(frames.MAX_HELLO), frames.HELLO)
                # Another guest may hear of the start before we do.
                if isinstance(hello, frames.Link) or (self.lobby and self.lobby.start_frame):
                    await self._playing.wait()
            if why := await self._direct(channel, hello):
                _log.info("Refused %s: %s", channel.peer_host, why)
                await channel.send(frames.encode(frames.Refuse(why)))

    async def _direct(self, channel: Channel, hello: frames.Join | frames.Link | frames.Watch) -> str | None:
        """Returns why not, if the caller is refused."""
        lobby, mesh = self._open_lobby(), self._mesh
        admitted = self._code is None or channel.knows_code
        spectators = self._charter().settings.spectators
        if isinstance(hello, frames.Link):
            assert mesh is not None
            await mesh.attend(channel, hello, may_watch=admitted and spectators)
        elif isinstance(hello, frames.Join):
            if lobby is None:
                return "started" if mesh else "not-host"
            if not lobby.is_invited(hello) and (lobby.invited_only or not admitted):
                return "uninvited" if lobby.invited_only else "code"
            await lobby.seat(channel, hello)
        elif not (spectators and admitted):
            return "code" if spectators else "no-spectators"
        elif mesh:
            await channel.send(frames.encode(mesh.greeting()))
        elif lobby:
            await lobby.show(channel)
        else:
            return "not-host"
        return None
