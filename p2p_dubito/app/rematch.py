"""Bringing the players of a finished game to one new lobby."""

from collections.abc import Awaitable, Callable
from functools import partial

import trio

from p2p_dubito.app.match import Match
from p2p_dubito.app.visit import Entrance, Visit
from p2p_dubito.errors import DubitoError
from p2p_dubito.net import frames
from p2p_dubito.net.bell import Bell
from p2p_dubito.rules.house import MIN_PLAYERS

CROSSING_TIME = 2.0

Enter = Callable[[Entrance], Awaitable[Visit]]


async def arrange_rematch(old: Visit, enter: Enter, changed: Bell, *, may_propose: bool) -> None:
    """Returns when the new game starts or its lobby ends. Of several offers, the lowest seat's stands."""
    match, new, following = old.match, None, None
    assert match is not None
    if may_propose and not match.offers:
        new, following = await _propose(old, match, enter), match.me
    while not old.left and not (new and new.match):
        best = min(match.offers, default=None)
        if best is not None and best != following:
            try:
                unwanted, new = new, await _accept(old, match, best, enter)
            except DubitoError:
                if not await _is_outbid(match, best):
                    raise
                continue
            following = best
            if unwanted:
                await unwanted.leave()
        elif new and new.stopped.is_set():
            if not await _is_outbid(match, following or 0):
                return
        else:
            await changed.wait()


async def _is_outbid(match: Match, seat: int) -> bool:
    """Its lobby may have closed for a better offer, which we are about to hear of."""
    with trio.move_on_after(CROSSING_TIME if seat else 0) as waiting:
        await match.changed.until(lambda: min(match.offers, default=seat) < seat)
    return not waiting.cancelled_caught


async def _propose(old: Visit, match: Match, enter: Enter) -> Visit:
    here, charter = len(match.online.intersection(match.situation.state.members)), match.charter
    seats = here if here >= MIN_PLAYERS else None
    new = await enter(lambda visit: visit.host(charter.table, charter.settings, seats, 0, old.code, True))
    assert new.lobby is not None
    match.announce(frames.Rematch(new.key.hex(), new.lobby.ticket, frames.write_addresses(new.addresses())))
    return new


async def _accept(old: Visit, match: Match, seat: int, enter: Enter) -> Visit:
    offer = match.offers[seat]
    addresses, key = frames.read_addresses(offer.addresses), bytes.fromhex(offer.key)
    try:
        return await enter(
            partial(Visit.join, addresses=addresses, key=key, code=old.code, ticket=offer.ticket)
        )
    except DubitoError:
        del match.offers[seat]  # so that this player can propose their own
        raise
