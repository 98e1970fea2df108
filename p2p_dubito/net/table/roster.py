"""How the host works out the roster from what the computers declare (SPEC 16.3). No I/O, and no clock."""

from collections.abc import Collection, Mapping

from msgspec import ValidationError, convert
from msgspec.structs import replace

from p2p_dubito.core.charter import Charter
from p2p_dubito.errors import DubitoError
from p2p_dubito.names import is_own_name, look_alike, seat_name
from p2p_dubito.net.frames import read_addresses
from p2p_dubito.net.table.frames import MAX_MEMBERS, Entry, Member, MemberState, Place, Presence, Roster
from p2p_dubito.rules.house import MAX_PLAYERS
from p2p_dubito.text import is_name

MAX_WATCHING = 8


def revise(
    roster: Roster,
    presences: Mapping[str, Presence],
    *,
    gone: Collection[str],
    over: bool,
    reached: Collection[str],
) -> Roster:
    """`presences` are those of the computers in reach, and `gone` the computers that have said goodbye.

    `over` says that the host has seen the latest game end. `reached` are the seat keys that it reaches in
    that game's mesh, which is all that shows of an old peer once it has been dealt in.
    """
    dealt = dealt_keys(roster)
    game = None if over or not roster.games else roster.games[-1]
    presences = {key: presence for key, presence in presences.items() if not is_turned_away(roster, key)}
    declared = {entry.key: (key, entry) for key, presence in presences.items() for entry in presence.people}
    carriers = {member.computer for member in roster.members if member.played}
    members: list[Member] = []
    unlisted = dict(declared)
    for member in roster.members:
        computer, entry = unlisted.pop(member.key, (None, None))
        if member.state == "turned-away":
            members.append(member)
        elif computer and entry and (member.here or has_room(roster.members, entry)):
            # The roster may be inherited from a host that lied, so a person's own word outranks it.
            name = _kept_name(member, entry, members, roster.members)
            members.append(_updated(replace(member, name=name, computer=computer), entry, game, dealt))
        elif member.played or (member.kind == "owner" and member.computer in carriers):
            # Anybody else just drops off the list, and frees their name. An owner's name is their computer's.
            left = member.computer in gone or (member.computer in presences and not member.old)
            members.append(_absent(member, left, game, dealt, reached))
    for computer, entry in unlisted.values():
        if has_room(members, entry):
            name = _free_name(entry, computer, members)
            member = Member(
                key=entry.key, name=name, kind=entry.kind, bot=entry.bot,
                computer=computer, seat=entry.seat, state="out",
            )  # fmt: skip
            members.append(_updated(member, entry, game, dealt))
    while len(members) > MAX_MEMBERS:
        members.remove(next((each for each in members if not each.here), members[-1]))
    # A phone that is offline is still in the game for as long as its computer is.
    running = any(each.state == "playing" and (each.online or each.key in declared) for each in members)
    staying = any(presences[each.computer].staying for each in members if _could_play_on(each, presences))
    return replace(
        roster,
        members=tuple(members),
        places=_places(roster, members, presences),
        running=running,
        closing=running and not staying,
    )


def has_room(members: Collection[Member], entry: Entry) -> bool:
    watching = entry.wish == "watching"
    alike = sum(member.here and (member.state == "watching") == watching for member in members)
    return alike < (MAX_WATCHING if watching else MAX_PLAYERS)


def is_turned_away(roster: Roster, computer: str) -> bool:
    return any(member.computer == computer for member in _turned_away_owners(roster))


def is_barred(roster: Roster, computer: str, host: str, name: str) -> bool:
    """Whether a caller from the IP address `host` is somebody who was turned away.

    A new key costs nothing, so the address counts too. Where somebody who is still here shares that
    address, as several players on one computer do, it counts only together with the name.
    """
    if any(member.here and member.computer == computer for member in roster.members):
        return False
    hosts = {
        place.computer: {each.host for each in read_addresses(place.addresses)} for place in roster.places
    }
    shared = any(member.here and host in hosts.get(member.computer, ()) for member in roster.members)
    return any(
        member.computer == computer
        or (host in hosts.get(member.computer, ()) and (not shared or look_alike(name, member.name)))
        for member in _turned_away_owners(roster)
    )


def turned_away(roster: Roster, member: Member) -> Roster:
    """A computer's owner takes its bots and phones along."""

    def marked(each: Member) -> Member:
        if each.key == member.key:
            return replace(each, state="turned-away")
        carried = member.kind == "owner" and each.computer == member.computer
        return replace(each, state="gone") if carried else each

    return replace(roster, members=tuple(map(marked, roster.members)))


def is_sound(roster: Roster) -> bool:
    """Whether a roster from another computer is safe to show, and to carry on from if its host goes."""
    names, keys = (member.name for member in roster.members), {member.key for member in roster.members}
    return (
        all(map(is_name, (roster.name, *names)))
        and len(keys) == len(roster.members)
        and bool(roster.games or not roster.running)
    )


def dealt_keys(roster: Roster) -> set[str]:
    """The seat keys and the nonces in the latest deal. There are none if it is nothing like a charter."""
    try:
        players = convert(roster.deal.charter, Charter).players if roster.deal else ()
    except (ValidationError, DubitoError):
        return set()
    return {player.key for player in players} | {player.nonce for player in players}


def _free_name(entry: Entry, computer: str, members: Collection[Member]) -> str:
    """An owner who only watches may sit down again from a phone, under the same name."""
    rivals = (each for each in members if (each.computer, each.state) != (computer, "watching"))
    return seat_name(entry.name, [each.name for each in rivals])


def _kept_name(member: Member, entry: Entry, earlier: Collection[Member], listed: Collection[Member]) -> str:
    """Their listed name, unless it is not theirs, or a charter would then hold it twice."""
    others = [each.name for each in listed if each.key != member.key]
    sits_down = member.state in ("watching", "gone") and entry.wish != "watching"
    twice = entry.wish == "ready" and member.name in (each.name for each in earlier if each.state == "ready")
    if twice or (sits_down and member.name in others) or not is_own_name(member.name, entry.name):
        return seat_name(entry.name, others)
    return member.name


def _turned_away_owners(roster: Roster) -> list[Member]:
    return [member for member in roster.members if (member.state, member.kind) == ("turned-away", "owner")]


def _updated(member: Member, entry: Entry, game: str | None, dealt: Collection[str]) -> Member:
    state: MemberState = entry.wish
    # A seat key that is already in a charter shows that its computer has not yet heard of that deal.
    if entry.game or entry.seat in dealt:
        state = "playing" if game and (entry.game == game or entry.seat in dealt) else "awaited"
    old = entry.voucher is None
    return replace(
        member, kind=entry.kind, bot=entry.bot, seat=entry.seat, state=state, online=entry.online, old=old
    )


def _absent(
    member: Member, left: bool, game: str | None, dealt: Collection[str], reached: Collection[str]
) -> Member:
    online = member.old and member.seat in reached
    state: MemberState = "watching" if member.state == "watching" and not member.played else "out"
    if left or (member.old and not online and not game) or (member.state == "gone" and not online):
        state = "gone"
    elif member.key in dealt or member.seat in dealt:
        state = "playing" if game else "awaited"
    return replace(member, state=state, online=online)


def _could_play_on(member: Member, presences: Mapping[str, Presence]) -> bool:
    return member.state in ("playing", "awaited", "out") and not member.old and member.computer in presences


def _places(
    roster: Roster, members: Collection[Member], presences: Mapping[str, Presence]
) -> tuple[Place, ...]:
    known = {place.computer: place.addresses for place in roster.places}
    known |= {computer: presence.addresses for computer, presence in presences.items()}
    listed = {member.computer for member in members}
    return tuple(Place(computer, addresses) for computer, addresses in known.items() if computer in listed)
