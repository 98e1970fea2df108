"""Whether this computer would carry a table on, and when it has nothing left to stay for."""

import math
from typing import TYPE_CHECKING

import trio

from p2p_dubito.app.states import TableState
from p2p_dubito.errors import DubitoError
from p2p_dubito.net.lobby.guest import refusal
from p2p_dubito.net.table.membership import GIVE_UP_TIME
from p2p_dubito.rules.house import MIN_PLAYERS

if TYPE_CHECKING:
    from p2p_dubito.app.table import Table


def may_host(table: "Table") -> bool:
    if table.roster.host == table.membership.me or table.stored.spectator:
        return not table.stored.spectator
    person, company = table.owner.strategy is None, table.lends or not table.membership.alone
    # Only a person can say when a first game starts. After that, a lone person still has the scores to show.
    return (company or person) if table.roster.games else (company and person)


async def until_time_to_go(table: "Table") -> None:
    """Returns once the table is leaving. If that is not the owner's wish, `failure` or `notice` says why."""
    deserted_at = math.inf
    while table.state is not TableState.LEAVING:
        now, owner = trio.current_time(), table.owner
        deserted_at = min(deserted_at, now + _patience(table)) if _patience(table) < math.inf else math.inf
        reason = _reason_to_go(table) or (refusal("closed") if now >= deserted_at else None)
        if not owner.game and (table.failure or not table.staying):
            table.become(TableState.LEAVING)
        elif reason and not any(person.game for person in table.people):
            # A script that has had a game, or a spectator who has seen one, has got what it came for.
            if owner.games_played and (owner.strategy or table.stored.spectator):
                table.notice = reason
            else:
                table.failure = reason
            table.become(TableState.LEAVING)
        else:
            with trio.move_on_at(deserted_at if deserted_at > now else math.inf):
                await table.changed.wait()


def _patience(table: "Table") -> float:
    """How long a bot that has inherited a table waits for enough players. Anybody else waits for ever."""
    players = sum(each.here and each.online and each.state != "watching" for each in table.roster.members)
    if table.owner.strategy and table.hosting and table.membership.inherited and players < MIN_PLAYERS:
        return GIVE_UP_TIME
    return math.inf


def _reason_to_go(table: "Table") -> DubitoError | None:
    member, membership = table.member(table.owner.id), table.membership
    if table.state is not TableState.OPEN:
        return None
    if member and member.state == "turned-away":
        return refusal("turned-away")
    if table.stored.spectator and not table.roster.settings.spectators:
        return refusal("no-spectators")
    spectator = table.game.spectator if table.game else None
    watching = (
        spectator is not None and not spectator.finished and (spectator.online or spectator.situation.over)
    )
    return membership.refusal or (
        refusal(membership.stranded) if membership.stranded and not watching else None
    )
