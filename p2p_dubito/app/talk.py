"""Chat at a table, including that of old peers, who can only talk inside a game."""

from typing import TYPE_CHECKING

from p2p_dubito.app.person import Person
from p2p_dubito.net import frames
from p2p_dubito.net.table.chat import Chat
from p2p_dubito.net.table.frames import Said
from p2p_dubito.text import MAX_CHAT, tidy

if TYPE_CHECKING:
    from p2p_dubito.app.table import Table


class Talk:
    """Carries what this computer's people say to everybody who can hear it."""

    def __init__(self, table: "Table", chat: Chat) -> None:
        self.chat = chat
        self._table = table

    def say(self, person: Person, text: str, kind: str = "said") -> None:
        self._table.membership.say(self.chat.sign(person.key, kind, text))
        game = self._table.game
        if text and game and game.old_seats and person.seat in game.seats:
            person.seat.participant.announce(frames.Chat(text))

    def hear_old_peer(self, name: str, text: str) -> None:
        author = next((member for member in self._table.roster.members if member.name == name), None)
        if author and (line := tidy(text, MAX_CHAT)):
            self.chat.add(name, Said(person=author.key, number=0, kind="said", text=line))
            self._table.refresh()
