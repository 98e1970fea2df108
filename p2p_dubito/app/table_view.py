"""Drawing up a screen's view of its table. `game_view` adds the game."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from p2p_dubito.app import hosting
from p2p_dubito.app.game_view import at_rest, with_game
from p2p_dubito.app.grants import Grant
from p2p_dubito.app.states import TableState
from p2p_dubito.app.view import ChatLine, Ending, PersonView, PlayerView, TableView
from p2p_dubito.core.charter import Charter
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.net.lobby.cautions import Caution, ChangedRules, table_cautions
from p2p_dubito.net.table.deals import draft
from p2p_dubito.rules.house import MIN_PLAYERS
from p2p_dubito.text import MAX_CHAT, tidy

if TYPE_CHECKING:
    from p2p_dubito.app.screen import Screen
    from p2p_dubito.app.table import Table


def table_view(screen: "Screen") -> TableView:
    table, person, roster = screen.table, screen.person, screen.table.roster
    guest, owner = table.old_host.guest, screen.grant is Grant.OWNER
    # A screen whose seat has been handed to another phone must not go on showing that hand.
    participant = None if guest or (screen.closed and not owner) else screen.participant
    people = _people(table, person.stored.muted if person else [])
    waiting = [member for member in roster.members if member.state in ("ready", "awaited")]
    charter = participant.charter if participant else guest.draft if guest else draft(roster, waiting)
    players = _players(charter, people)
    ids = [player.id for player in players]
    view = TableView(
        stage="lobby",
        table=roster.name,
        settings=charter.settings,
        players=players,
        me=participant.me if participant else ids.index(person.id) if person and person.id in ids else None,
        fingerprint=charter.fingerprint,
        cautions=_cautions(table, charter, players, lobby=participant is None),
        person=person.id if person else None,
        people=people,
        host=next((each.name for each in people if each.host), None),
        hosting=owner and table.hosting,
        seats=roster.seats,
        private=table.stored.code is not None,
        code=table.stored.code if owner else None,
        addresses=table.addresses if owner and table.state is TableState.OPEN else (),
        network_problem=table.network_problem if owner and table.hosting else None,
        practice=table.stored.practice,
        speed=table.speed,
        checked_by=None if owner else next((each.name for each in people if each.id == table.owner.id), None),
        game_number=len(roster.games),
        running=roster.running,
        can_start=owner and _can_start(table),
        can_ready=bool(person and not person.game and not (roster.running and person.stored.wish == "ready")),
        dealing_soon=roster.dealing_soon,
        next_settings=None if guest else roster.settings,
        changed_from=table.changed_from,
        standings=table.scores.standings(by_name=table.stored.by_name),
        standings_differ=_owners(table, table.membership.disagreeing()),
        ended=roster.ended,
        leaving=bool(person and person.going_home),
        takes_along=tuple(each.name for each in people if owner and each.mine and each.id != table.owner.id),
        old_peers=tuple(member.name for member in roster.members if member.old and member.here),
        old_host=table.state is TableState.OLD_HOST,
        chat=_chat(table, people, ids),
        notice=_phrase(table.notice) if owner else None,
    )
    if participant is None and person and person.stored.wish == "ready":
        view = replace(view, can_ready=False)
    if participant:
        view = with_game(view, participant, screen)
    return _closed(view, screen) if screen.closed else view


def _closed(view: TableView, screen: "Screen") -> TableView:
    failure = screen.failure if screen.grant is Grant.OWNER else None
    ending = view.ending or Ending(kind="left")
    if failure and view.stage != "over":
        ending = Ending(kind="closed", reason=_phrase(failure))
    elif screen.person and screen.person.turned_away:
        ending = Ending(kind="closed", reason=Phrase("error.phone.turned-away"))
    idle = replace(at_rest(view), hosting=False, can_start=False, can_ready=False)
    return replace(idle, stage="over", closed=True, ending=ending)


def _can_start(table: "Table") -> bool:
    return table.hosting and not (table.game and table.game.live) and hosting.would_play(table) >= MIN_PLAYERS


def _owners(table: "Table", computers: list[str]) -> tuple[str, ...]:
    return tuple(
        each.name for each in table.roster.members if each.kind == "owner" and each.computer in computers
    )


def _people(table: "Table", muted: list[str]) -> tuple[PersonView, ...]:
    roster, membership = table.roster, table.membership
    host = roster.host if table.state is TableState.OLD_HOST or membership.has_host else None
    owners = {member.computer: member.name for member in roster.members if member.kind == "owner"}
    own = {person.id: person for person in table.people}
    return tuple(
        PersonView(
            id=member.key,
            name=member.name,
            bot=member.bot,
            # This computer knows its own people's wishes before the host repeats them.
            state=person.stored.wish
            if (person := own.get(member.key)) and not person.game and table.state is TableState.OPEN
            else member.state,
            online=member.online,
            muted=member.key in muted,
            host=member.kind == "owner" and member.computer == host,
            computer=owners.get(member.computer, member.name),
            lent=member.kind == "phone",
            mine=member.key in own,
            old=member.old,
        )
        for member in roster.members
    )


def _players(charter: Charter, people: tuple[PersonView, ...]) -> tuple[PlayerView, ...]:
    by_key, by_name = {each.id: each for each in people}, {each.name: each for each in people}
    players = []
    for player in charter.players:
        shown = PlayerView(name=player.name, bot=player.bot, id=player.nonce, computer=player.name)
        if person := by_key.get(player.nonce) or by_name.get(player.name):
            online = person.online or not person.lent  # for the others, the game's own links say more
            shown = replace(
                shown,
                id=person.id,
                computer=person.computer,
                lent=person.lent,
                muted=person.muted,
                online=online,
            )
        players.append(shown)
    return tuple(players)


def _cautions(
    table: "Table", charter: Charter, players: tuple[PlayerView, ...], *, lobby: bool
) -> tuple[Caution, ...]:
    if table.stored.practice or not players:
        return ()
    if table.state is TableState.OLD_HOST:
        return table.old_host.cautions()
    computers = [player.computer for player in players]
    cautions = table_cautions(charter, computers, table.roster.seats if lobby else None)
    if lobby and table.changed_from and not table.hosting:
        return (ChangedRules(table.changed_from, table.roster.dealing_soon), *cautions)
    return cautions


def _chat(table: "Table", people: tuple[PersonView, ...], seats: list[str]) -> tuple[ChatLine, ...]:
    muted = {person.id for person in people if person.muted}
    return tuple(
        ChatLine(
            number=line.number,
            person=said.person,
            seat=seats.index(said.person) if said.person in seats else None,
            name=line.name,
            text=tidy(said.text, MAX_CHAT) if said.kind == "said" else "",
            kind="said" if said.kind == "said" else "handed-over",
        )
        for line in table.talk.chat.lines
        if (said := line.said).kind == "handed-over" or (said.kind == "said" and said.person not in muted)
    )


def _phrase(error: DubitoError | None) -> Phrase | None:
    return None if error is None else error.phrase or Phrase("text", text=str(error))
