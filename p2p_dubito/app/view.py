"""The one view of a table that the terminal and the page both draw.

Every field survives `msgspec.json.encode`. Seats are indexes into `players`. Times are on trio's clock.
"""

from typing import Literal

from msgspec import Struct

from p2p_dubito.core.settings import Settings
from p2p_dubito.i18n import Phrase
from p2p_dubito.net.cautions import Caution
from p2p_dubito.rules.events import Event, Outcome, Played

Stage = Literal["lobby", "dealing", "playing", "over"]
Task = Literal["deal", "play", "answer", "open", "pile", "close", "vote", "return"]


class PlayerView(Struct, frozen=True, kw_only=True):
    name: str
    bot: bool = False  # as the seat declares itself
    cards: int = 0
    online: bool = True
    place: int | None = None
    gone: bool = False
    muted: bool = False


class Waiting(Struct, frozen=True, kw_only=True):
    """Whom the table waits for, and until when. `until` is None if it will wait without limit."""

    seats: tuple[int, ...]
    task: Task
    since: float
    until: float | None
    alone: bool = False  # this computer reaches no other, though its own seats are a majority
    asks: bool = False  # the player may choose to go on without them


class ChatLine(Struct, frozen=True, kw_only=True):
    number: int  # rises by one a line, so a screen can tell what is new
    seat: int
    name: str
    text: str


class Checks(Struct, frozen=True, kw_only=True):
    """How many things of each kind this computer has verified so far."""

    signatures: int = 0
    seeds: int = 0
    shuffles: int = 0
    shares: int = 0
    openings: int = 0
    handovers: int = 0
    mixes: int = 0
    disclosures: int = 0


class Ending(Struct, frozen=True, kw_only=True):
    """Why the game is over for this player.

    `cheating` names `seats` = (culprit,), a refusal `code` and its `reason` in plain English. `void` names
    the seats that held up the deal. `removed` and `left` are about this player; `closed` is a lobby or a
    seat that stopped early, for `reason`.
    """

    kind: Outcome | Literal["cheating", "removed", "left", "closed"]
    winner: int | None = None
    places: tuple[int, ...] = ()
    seats: tuple[int, ...] = ()
    code: str | None = None
    evidence: str | None = None  # the path of a second file that holds the proof, if the transcript cannot
    reason: str | None = None


class TableView(Struct, frozen=True, kw_only=True):
    stage: Stage
    table: str
    settings: Settings
    players: tuple[PlayerView, ...]
    me: int | None  # None for a spectator
    fingerprint: str  # in the lobby, of the table as it stands

    # The lobby.
    seats: int | None = None  # the game starts when this many are in; None: when the host says
    hosting: bool = False
    private: bool = False
    addresses: tuple[str, ...] = ()  # for `dubito join HOST:PORT`, best first
    network_problem: Phrase | None = None
    cautions: tuple[Caution, ...] = ()  # they stay through the game, as the last to come sees no lobby

    # The game.
    order: tuple[int, ...] = ()
    hand: tuple[str, ...] = ()  # sorted
    turn: int | None = None  # who chooses cards now; while a claim is open, the player after the claimant
    ranks: tuple[str, ...] = ()  # what they may claim
    pile: int = 0
    claim: Played | None = None  # the play that lies open to doubt, or is being turned over
    can_play: bool = False
    can_doubt: bool = False
    can_pass: bool = False
    sets: tuple[str, ...] = ()  # ranks that this player may discard now
    chosen: tuple[str, ...] = ()  # cards this player has chosen, held back until the doubt time has run
    doubt_until: float | None = None  # the claim is surely open until then
    auto_move_at: float | None = None  # when this client will move for an idle player
    waiting: Waiting | None = None
    events: tuple[Event, ...] = ()
    checks: Checks = Checks()
    chat: tuple[ChatLine, ...] = ()  # the latest lines, without muted players

    # The end. `ending` appears with the result; the stage is "over" once the transcript is saved too.
    ending: Ending | None = None
    transcript: str | None = None  # its path
    can_rematch: bool = False
    rematch_by: int | None = None  # who has proposed one
    notice: str | None = None  # trouble that the player should know of, such as a full disk
