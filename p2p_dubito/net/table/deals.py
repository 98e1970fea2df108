"""When the host deals, what it deals, and what every other computer checks before signing (SPEC 16.4)."""

import math
from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from p2p_dubito.core.charter import BadCharter, Charter, Player
from p2p_dubito.core.encoding import canonical
from p2p_dubito.core.settings import Settings
from p2p_dubito.crypto.hashing import digest
from p2p_dubito.i18n import Phrase
from p2p_dubito.net.frames import plain
from p2p_dubito.net.lobby.start_check import READING_TIME, UnfairStart, check_entry
from p2p_dubito.net.table.frames import MAX_GAMES, Deal, Entry, Member, Presence, Roster
from p2p_dubito.net.table.vouchers import all_vouched
from p2p_dubito.rules.house import MAX_PLAYERS, MIN_PLAYERS

STRAGGLER_TIME = 15.0  # once a set number of seats is ready, for those who have not answered
RETURN_TIME = 60.0  # once all who are here have answered, for a computer that has dropped out


def terms_of(settings: Settings) -> str:
    return digest("table terms", canonical(settings)).hex()


def draft(roster: Roster, members: Sequence[Member]) -> Charter:
    """The charter that would seat these members. The host's come first, and old peers last.

    An old peer follows the rematch offer of the lowest seat, so this keeps it with the table.
    """
    ordered = sorted(members, key=lambda member: (member.old, member.computer != roster.host))
    players = (Player(name=each.name, bot=each.bot, key=each.seat, nonce=each.key) for each in ordered)
    return Charter(name=roster.name, settings=roster.settings, players=tuple(players))


def ready_members(roster: Roster) -> list[Member]:
    """One for each seat key, since a charter that held a key twice would be refused."""
    ready = {member.seat: member for member in roster.members if member.state == "ready"}
    return list(ready.values())[:MAX_PLAYERS]


class DealTimer:
    """Decides when the next game starts. `asked` is set when the host's owner says "deal"."""

    def __init__(self) -> None:
        self.asked = False
        self._enough_since: float | None = None

    def due(self, roster: Roster, presences: Mapping[str, Presence], now: float) -> float:
        """The time to deal at, as things stand."""
        ready = ready_members(roster)
        self.asked &= len(ready) >= MIN_PLAYERS
        awaited = [member for member in roster.members if member.state == "awaited"]
        if not (self.asked or _starts_by_itself(roster, ready, awaited)):
            self._enough_since = None
            return math.inf
        since = self._enough_since = now if self._enough_since is None else self._enough_since
        waits = [0.0]
        if awaited and not self.asked:
            waits.append(STRAGGLER_TIME if roster.seats else RETURN_TIME)
        read = len(have_read(roster, presences))
        if read < max(MIN_PLAYERS, 0 if self.asked else roster.seats or 0):
            return math.inf
        if read < len(ready):
            waits.append(2 * READING_TIME)
        return since + max(waits)


def _starts_by_itself(roster: Roster, ready: Collection[Member], awaited: Collection[Member]) -> bool:
    if roster.running or roster.ended or all(member.kind == "bot" for member in ready):
        return False
    if roster.seats:
        return len(ready) >= max(roster.seats, MIN_PLAYERS)
    return bool(roster.games) and len(ready) >= MIN_PLAYERS and not any(each.online for each in awaited)


def have_read(roster: Roster, presences: Mapping[str, Presence]) -> list[Member]:
    """The ready members whose computers would sign today's settings."""
    terms = terms_of(roster.settings)
    return [member for member in ready_members(roster) if presences[member.computer].terms == terms]


def dealt(roster: Roster, presences: Mapping[str, Presence], nonces: Mapping[str, str]) -> Roster:
    """The roster with the next game in it. `nonces` are the old peers' own, by seat key."""
    members = {member.seat: member for member in have_read(roster, presences)}
    charter = with_nonces(draft(roster, list(members.values())), nonces)
    seated = [members[player.key] for player in charter.players]
    entries = {entry.key: entry for each in seated for entry in presences[each.computer].people}
    deal = Deal(
        plain(charter),
        tuple(presences[member.computer].addresses for member in seated),
        tuple(entries[member.key].voucher for member in seated),
    )
    return replace(
        roster,
        members=tuple(
            replace(each, state="playing", played=True) if each in seated else each for each in roster.members
        ),
        games=(*roster.games, charter.game.hex())[-MAX_GAMES:],
        deal=deal,
        running=True,
        dealing_soon=False,
        ended=False,
    )


def with_nonces(charter: Charter, nonces: Mapping[str, str]) -> Charter:
    players = (replace(player, nonce=nonces.get(player.key, player.nonce)) for player in charter.players)
    return replace(charter, players=tuple(players))


def read_deal(roster: Roster) -> Charter | None:
    """The charter of the latest deal, if the roster gives a true account of who holds each of its seats."""
    try:
        charter = Charter.parse(roster.deal.charter) if roster.deal else None
    except BadCharter:
        return None
    if charter is None or roster.deal is None or len(roster.deal.addresses) != len(charter.players):
        return None
    people = frozenset(member.key for member in roster.members if not member.old)
    return charter if all_vouched(roster.evening, charter, roster.deal.vouchers, people) else None


def check_deal(charter: Charter, shown: Roster, terms: str, own: Collection[Entry]) -> None:
    """Raise UnfairStart unless this computer's people were shown, and agreed to, what they would sign.

    `shown` is the roster from before the deal, and `own` the entries whose seat keys are in the charter.
    """
    if terms_of(charter.settings) != terms:
        raise UnfairStart(Phrase("error.start.rules"))
    for entry in own:
        check_entry(charter, Player(name=entry.name, bot=entry.bot, key=entry.seat, nonce=entry.key))
    # A person is known by their nonce, to which a voucher ties the seat. An old peer has only its seat key.
    listed = {(each.seat if each.old else each.key, each.name, each.bot) for each in shown.members}
    if charter.name != shown.name or any(
        listed.isdisjoint({(each.nonce, each.name, each.bot), (each.key, each.name, each.bot)})
        for each in charter.players
    ):
        raise UnfairStart(Phrase("error.start.players"))
