"""A newcomer's first call: finding out what table is there, before deciding who to be at it (SPEC 16.2)."""

import os
from collections.abc import Sequence

import trio
from msgspec.structs import replace

from p2p_dubito.crypto.signing import SigningKey
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.net import frames
from p2p_dubito.net.channel.channel import LinkClosed
from p2p_dubito.net.channel.kept_alive import SILENCE_TIME
from p2p_dubito.net.channel.transport import Address, Network
from p2p_dubito.net.lobby.guest import call, refusal
from p2p_dubito.net.table.frames import AT_TABLE, Place, Roster
from p2p_dubito.net.table.roster import is_sound
from p2p_dubito.version import OLDEST_WIRE_VERSION


async def ask_for_roster(
    network: Network, addresses: Sequence[Address], key: bytes | None, code: str | None, name: str
) -> Roster | None:
    """None if the table is an old peer's. Any computer of a table answers, not only its host."""
    async with await call(network, SigningKey(os.urandom(32)), addresses, key, code) as channel:
        if channel.version == OLDEST_WIRE_VERSION:
            return None
        try:
            with trio.fail_after(SILENCE_TIME):
                await channel.send(frames.encode(frames.Enter("", name)))
                answer = frames.decode(await channel.receive(), AT_TABLE)
        except (LinkClosed, trio.TooSlowError):
            raise DubitoError(Phrase("error.no-answer")) from None
    if isinstance(answer, frames.Refuse):
        if answer.why == "old-host":
            return None
        raise refusal(answer.why)
    if not (isinstance(answer, Roster) and is_sound(answer)):
        raise frames.BadFrame
    # The address that has just worked may be one that the table does not know of itself.
    reached = [channel.address] if channel.address else []
    places = (
        Place(place.computer, frames.write_addresses([*reached, *frames.read_addresses(place.addresses)]))
        if place.computer == channel.peer_key.hex()
        else place
        for place in answer.places
    )
    return replace(answer, places=tuple(places))
