"""Who is at the table tonight, what each is doing, and whose computer holds their cards."""

from collections.abc import Iterable, Iterator

from p2p_dubito.app.view import PersonView, TableView
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Language, Phrase, listed

_STATES = ("playing", "ready", "awaited", "out", "watching", "gone")
_ABSENT = ("gone", "turned-away")


def own_state(view: TableView) -> str | None:
    return next((person.state for person in view.people if person.id == view.person), None)


def present(view: TableView) -> list[PersonView]:
    return [person for person in view.people if person.state not in _ABSENT]


def own_phones(view: TableView) -> list[PersonView]:
    return [person for person in present(view) if person.mine and person.lent]


def roster(words: Language, view: TableView, states: Iterable[str] = _STATES) -> list[str]:
    """A line for each of these states that somebody is in."""
    lines = []
    for state in states:
        group = [person for person in view.people if person.state == state and not _is_spent_bot(person)]
        names = [labelled(words, person, view) for person in group]
        if state == "ready" and not view.game_number:
            key = "terminal.lobby.count" if view.seats else "terminal.lobby.open"
            lines.append(words(key, here=len(names), seats=view.seats, names=names))
        elif names:
            lines.append(words(f"terminal.people.{state}", count=len(names), names=names))
    return lines


def shared_computers(words: Language, view: TableView) -> list[str]:
    """Which of the players' hands lie on somebody else's computer."""
    carried: dict[str, list[str]] = {}
    for player in view.players:
        if player.computer not in ("", player.name):
            carried.setdefault(player.computer, []).append(player.name)
    return [
        words("terminal.people.computer", owner=owner, names=listed(names))
        for owner, names in carried.items()
        if not view.practice
    ]


def old_peer_lines(words: Language, view: TableView) -> list[str]:
    """What a program of the first release rules out."""
    lines = []
    if view.old_peers:
        lines.append(words("terminal.old.peers", count=len(view.old_peers), names=listed(view.old_peers)))
    if view.old_host:
        lines.append(words("terminal.old.host"))
    return lines


def comings_and_goings(words: Language, old: TableView, view: TableView) -> Iterator[str]:
    before = {person.id: person for person in old.people}
    for person in view.people:
        earlier = before.pop(person.id, None)
        if person.id != view.person and (key := _change(earlier, person, view)):
            yield words(key, name=person.name)
    gone = (person for person in before.values() if person.state not in _ABSENT)
    yield from (words("terminal.lobby.left", name=person.name) for person in gone if person.id != old.person)


def find_person(typed: str, people: Iterable[PersonView]) -> PersonView:
    """The one whose name is `typed`, or else begins with it. Raises DubitoError."""
    people, wanted = list(people), typed.casefold()
    found = [person for person in people if person.name.casefold() == wanted] or [
        person for person in people if wanted and person.name.casefold().startswith(wanted)
    ]
    if len(found) != 1:
        key = "terminal.player.which" if people else "terminal.player.none"
        raise DubitoError(Phrase(key, names=listed([person.name for person in people], "or")))
    return found[0]


def _change(earlier: PersonView | None, person: PersonView, view: TableView) -> str | None:
    """The key of the sentence that tells what this person has done, if that is news."""
    was = earlier.state if earlier else "gone"
    if person.state == was or (was in _ABSENT and person.state in _ABSENT):
        return None
    if person.state in _ABSENT:
        return "terminal.lobby.left" if person.state == "gone" else "terminal.people.turned-away"
    if person.state == "watching":
        return "terminal.people.watches"
    if was in _ABSENT:
        return "terminal.people.late" if view.running else "terminal.lobby.came"
    if person.bot or view.running:
        return None
    return {"ready": "terminal.people.is-ready", "out": "terminal.people.sits-out"}.get(person.state)


def _is_spent_bot(person: PersonView) -> bool:
    return person.bot and person.state == "gone"


def labelled(words: Language, person: PersonView, view: TableView) -> str:
    notes = {
        "you": person.id == view.person,
        "terminal.bot": person.bot and person.id != view.person,
        "terminal.people.phone": person.lent,
        "terminal.people.offline": not person.online and person.state not in _ABSENT,
    }
    told = ", ".join(words(key) for key, applies in notes.items() if applies)
    return f"{person.name} ({told})" if told else person.name
