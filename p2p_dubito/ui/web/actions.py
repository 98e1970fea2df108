"""All that a page can ask for. Whether it is allowed is for that page and its screen to say."""

from typing import Literal

from msgspec import Struct


class _Action(Struct, frozen=True, tag=str.lower, forbid_unknown_fields=True):
    """On the wire, `type` is the name of the class in lower case."""


# At the front door.


class Rename(_Action, frozen=True):
    """Change the owner's name."""

    name: str


class Host(_Action, frozen=True):
    """Open a table. Either field may be empty."""

    table: str
    code: str


class Join(_Action, frozen=True):
    """`target` is the id of a table `nearby`, or else an address or a lobby's whole join line."""

    target: str
    nearby: bool = False
    code: str = ""
    watch: bool = False


class Practice(_Action, frozen=True):
    """Play against bots, with no network."""

    seats: int
    level: str
    preset: str


class Resume(_Action, frozen=True):
    """Go back to a saved table, by its id."""

    game: str


# On a phone that has no seat yet.


class Sit(_Action, frozen=True):
    """Take a new seat, unless another phone of this computer has that name."""

    name: str


class AskForSeat(_Action, frozen=True):
    """Ask the owner for the seat of that other phone, or to come back after being turned away."""

    asking: bool  # False to give up


# Managing the table.


class Start(_Action, frozen=True):
    """Deal to those who are ready."""


class Change(_Action, frozen=True):
    """`option` is "preset", a house rule, or another of the table's settings."""

    option: str
    value: str | int | bool


class AddBot(_Action, frozen=True):
    """Seat a bot of a built-in level."""

    level: str


class TurnAway(_Action, frozen=True):
    """Send away a guest, a phone or a bot."""

    person: str


class LetBack(_Action, frozen=True):
    """Let somebody who was turned away join again."""

    person: str


class EndEvening(_Action, frozen=True):
    """Show the podium on every screen."""


class Speed(_Action, frozen=True):
    """Set the pace of this computer's bots."""

    speed: str


class Lend(_Action, frozen=True):
    """Start to lend seats to phones."""


class HandOver(_Action, frozen=True):
    """Answer the phone that asks for a seat under this number."""

    number: int
    granted: bool


# For one's own seat.


class Play(_Action, frozen=True):
    """Put cards down, and claim that they are of this rank."""

    cards: tuple[str, ...]
    rank: str


class Discard(_Action, frozen=True):
    """Show and discard a complete set."""

    rank: str


class Doubt(_Action, frozen=True):
    """Doubt the play of this number, and no later one."""

    number: int


class Pass(_Action, frozen=True):
    """Let the play of this number pass."""

    number: int


class Pause(_Action, frozen=True):
    """Stop every clock."""


class Unpause(_Action, frozen=True):
    """End the pause."""


class GiveTime(_Action, frozen=True):
    """Wait longer for a seat that is offline."""

    seat: int


class Away(_Action, frozen=True):
    """Let a bot play this hand, or take it back."""

    away: bool


class GoOnAlone(_Action, frozen=True):
    """Go on without the computers that this one cannot reach."""


class Say(_Action, frozen=True):
    """Send a line of chat."""

    text: str


class Mute(_Action, frozen=True):
    """Hide somebody's chat, or show it again."""

    person: str
    muted: bool


class Ready(_Action, frozen=True):
    """Be dealt into the next game."""


class SitOut(_Action, frozen=True):
    """Be left out of the next game."""


class OnlyWatch(_Action, frozen=True):
    """Be left out of every game, until `Ready`."""


class LeaveGame(_Action, frozen=True):
    """Give up this game, and stay at the table."""


class Leave(_Action, frozen=True):
    """Go home. With `stand_in`, a bot first finishes the game."""

    stand_in: bool = False


# Anywhere.


class Review(_Action, frozen=True):
    """Audit a game for its replay. `game` is the id of a past game, or None for the one just played."""

    game: str | None = None


class Save(_Action, frozen=True):
    """Fetch a transcript. `game` is as in `Review`."""

    game: str | None = None


class Prefer(_Action, frozen=True):
    """Change one of this page's preferences."""

    key: Literal["theme", "back", "sound", "language", "seats", "level", "preset"]
    value: str


class Quit(_Action, frozen=True):
    """End the program."""


Entering = Host | Join | Practice | Resume
_Managing = Start | Change | AddBot | TurnAway | LetBack | EndEvening | Speed
_InGame = Play | Discard | Doubt | Pass | Pause | Unpause | GiveTime | Away | GoOnAlone
AtTable = _Managing | _InGame | Say | Mute | Ready | SitOut | OnlyWatch
_ForPhones = Sit | AskForSeat | Lend | HandOver
Action = Entering | AtTable | _ForPhones | Rename | LeaveGame | Leave | Review | Save | Prefer | Quit


class Request(Struct, frozen=True, forbid_unknown_fields=True):
    """An action, and the number that its reply will carry."""

    id: int
    action: Action
