"""The changes that screens make to who is at a table, each checked before anything is changed."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from p2p_dubito.app.person import Person
from p2p_dubito.app.states import TableState
from p2p_dubito.bots.levels import Level, make_bot
from p2p_dubito.bots.masks import MASK_NAMES
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.net.table.deals import ready_members
from p2p_dubito.net.table.frames import Member, Roster, Wish
from p2p_dubito.net.table.roster import turned_away
from p2p_dubito.rules.house import MAX_PLAYERS, MIN_PLAYERS
from p2p_dubito.storage.evening import StoredPerson
from p2p_dubito.storage.room import check_room

if TYPE_CHECKING:
    from p2p_dubito.app.table import Table


def roster(table: "Table") -> Roster:
    """The roster, for a change that only the host may make."""
    if not table.hosting:
        raise DubitoError(Phrase("error.table.host-only"))
    return table.roster


def member(table: "Table", key: str) -> Member:
    if (found := table.member(key)) is None:
        raise DubitoError(Phrase("error.table.nobody"))
    return found


def would_play(table: "Table") -> int:
    """How many a deal would seat now. A host who says "deal" is taken to be ready."""
    owner = table.owner
    return len(ready_members(table.roster)) + (owner.stored.wish == "awaited" and not owner.game)


def start(table: "Table") -> None:
    roster(table)
    if table.game and table.game.live:
        raise DubitoError(Phrase("error.table.game-on"))
    if would_play(table) < MIN_PLAYERS:
        raise DubitoError(Phrase("error.table.too-few", least=MIN_PLAYERS))
    if table.owner.stored.wish == "awaited":
        wish(table, table.owner, "ready")
    table.membership.timer.asked = not table.owner.game
    table.declare()


def wish(table: "Table", person: Person, wanted: Wish) -> None:
    playing = wanted == "ready"
    if person.game and playing:
        raise DubitoError(Phrase("error.table.game-on"))
    if table.old_host.guest and playing == table.stored.spectator:
        raise DubitoError(Phrase("error.table.old-host"))
    if not playing and person is table.owner and table.hosting and table.membership.old_guests.seated:
        raise DubitoError(Phrase("error.table.old-guest"))
    if playing and person.stored.wish == "watching":
        check_free_seat(table)
        table.stored.spectator = False
    if table.game and not person.game:
        person.dismissed = table.game.id if not table.roster.running else person.dismissed
    person.wish(wanted)
    table.declare()


def check_free_seat(table: "Table") -> None:
    """Raise DubitoError unless this computer can bring one more player."""
    if table.state is not TableState.OPEN:
        raise DubitoError(Phrase("error.table.old-host"))
    listed = {each.key for each in table.roster.members if each.here and each.state != "watching"}
    if len(listed | {each.id for each in table.people if each.stored.wish != "watching"}) >= MAX_PLAYERS:
        raise DubitoError(Phrase("error.table.no-seat"))
    check_room(table.home.journals, len(table.people) + 1)


def add_bot(table: "Table", level: Level) -> None:
    taken = {each.name for each in roster(table).members if each.here}
    make_bot(level)
    check_free_seat(table)
    # A mask that has played tonight keeps its name and its score, so fresh ones come first.
    used = {each.name for each in table.roster.members}
    name = min(MASK_NAMES, key=lambda name: (name in taken, name in used))
    table.add_person(StoredPerson(name=name, kind="bot", level=str(level)), level)


def turn_away(table: "Table", key: str) -> None:
    """Any owner may send away their own bots and phones. Only the host may send away anybody else."""
    own = next((person for person in table.people[1:] if person.id == key), None)
    if own:
        table.turn_away(own)
        return
    current, guest = roster(table), member(table, key)
    if key == table.owner.id or not guest.here:
        raise DubitoError(Phrase("error.table.nobody"))
    if guest.state == "playing" and guest.online:
        raise DubitoError(Phrase("error.table.still-playing", name=guest.name))
    table.membership.change(turned_away(current, guest))


def let_back(table: "Table", key: str) -> None:
    current, guest = roster(table), member(table, key)
    if guest.state == "turned-away":
        members = tuple(replace(each, state="gone") if each is guest else each for each in current.members)
        table.membership.change(replace(current, members=members))


def end_evening(table: "Table") -> None:
    """Show the podium everywhere. Another deal takes that back."""
    if roster(table).running:
        raise DubitoError(Phrase("error.table.game-on"))
    table.membership.change(replace(table.roster, ended=True))
