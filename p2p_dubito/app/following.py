"""What this computer does about each new roster. It allows for a host that lies (SPEC 16)."""

from typing import TYPE_CHECKING

from p2p_dubito.app.states import TableState
from p2p_dubito.core.charter import Charter
from p2p_dubito.i18n import Phrase
from p2p_dubito.net.lobby.start_check import UnfairStart
from p2p_dubito.net.table import deals
from p2p_dubito.net.table.frames import Deal, Roster
from p2p_dubito.net.table.roster import dealt_keys

if TYPE_CHECKING:
    from p2p_dubito.app.table import Table


def take_roster(table: "Table", before: Roster) -> None:
    roster, is_open = table.roster, table.state is TableState.OPEN
    if roster.settings != before.settings:
        earlier = table.changed_from or before.settings
        table.changed_from = None if earlier == roster.settings else earlier
    if is_open and roster.host != before.host:
        for game in table.games:
            if game.id in before.games and game.id not in roster.games:
                game.give_up_unless_begun()
    if is_open and roster.deal and roster.deal != table.latest_deal:
        table.latest_deal = roster.deal
        if charter := deals.read_deal(roster):
            _take_deal(table, charter, roster.deal, before)
        # If the deal was refused, its seat keys must go too, or the host would count them as playing.
        dealt = dealt_keys(roster)
        for person in table.people:
            if person.entry.seat in dealt:
                person.spend_seat_secret()
    send_off_turned_away(table)
    table.refresh()


def send_off_turned_away(table: "Table") -> None:
    """Only between their games, or the host could take an honest player's seat."""
    for person in table.people[1:]:
        member = table.member(person.id)
        if person in table.screens and not person.game and member and member.state == "turned-away":
            table.turn_away(person)


def _take_deal(table: "Table", charter: Charter, deal: Deal, shown: Roster) -> None:
    seated = [person for person in table.people if person.seat_key.public in charter.signing_keys]
    try:
        if not all(person.may_be_dealt and not person.game for person in seated):
            raise UnfairStart(Phrase("error.start.entry"))
        if seated:
            deals.check_deal(charter, shown, table.membership.terms, [person.entry for person in seated])
    except UnfairStart as error:
        table.notice = error
    else:
        if (seated or table.roster.running) and all(game.id != charter.game.hex() for game in table.games):
            table.begin(charter, deal)
