"""All that a page can ask for. Whether it is legal is for the table to say."""

from typing import Literal

from msgspec import Struct


class _Action(Struct, frozen=True, tag=str.lower, forbid_unknown_fields=True):
    pass


# At the front door.


class Rename(_Action, frozen=True):
    name: str


class Host(_Action, frozen=True):
    table: str
    code: str


class Join(_Action, frozen=True):
    """`target` is the id of a table `nearby`, or else HOST:PORT."""

    target: str
    nearby: bool = False
    code: str = ""
    watch: bool = False


class Practice(_Action, frozen=True):
    seats: int
    level: str
    preset: str


class Resume(_Action, frozen=True):
    game: str


# In the lobby.


class AddBot(_Action, frozen=True):
    level: str


class TurnAway(_Action, frozen=True):
    seat: int


class Change(_Action, frozen=True):
    """`option` is "preset", a house rule, or another of the table's settings."""

    option: str
    value: str | int | bool


class Start(_Action, frozen=True):
    pass


# At the table.


class Play(_Action, frozen=True):
    cards: tuple[str, ...]
    rank: str


class Discard(_Action, frozen=True):
    rank: str


class Doubt(_Action, frozen=True):
    number: int


class Pass(_Action, frozen=True):
    number: int


class Say(_Action, frozen=True):
    text: str


class Mute(_Action, frozen=True):
    seat: int
    muted: bool


class GoOnAlone(_Action, frozen=True):
    pass


class Rematch(_Action, frozen=True):
    pass


class Leave(_Action, frozen=True):
    pass


# Anywhere.


class Review(_Action, frozen=True):
    """`game` is the id of a past game, or None for the one just played."""

    game: str | None = None


class Save(_Action, frozen=True):
    game: str | None = None


class Prefer(_Action, frozen=True):
    key: Literal["theme", "back", "sound", "language", "seats", "level", "preset"]
    value: str


class Quit(_Action, frozen=True):
    pass


Entrance = Host | Join | Practice | Resume
AtTable = (
    AddBot | TurnAway | Change | Start | Play | Discard | Doubt | Pass | Say | Mute | GoOnAlone | Rematch
)
Action = Entrance | AtTable | Rename | Leave | Review | Save | Prefer | Quit


class Request(Struct, frozen=True, forbid_unknown_fields=True):
    id: int
    action: Action
