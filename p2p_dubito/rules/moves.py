"""What a player can do with their turn, and the refusal of what they cannot."""

from collections.abc import Sequence

from msgspec import Struct

from p2p_dubito.errors import DubitoError


class Play(Struct, frozen=True):
    """Put `cards` face down, claiming that all are of `rank`."""

    cards: Sequence[str]
    rank: str


class DiscardSet(Struct, frozen=True):
    """Show and discard every card of `rank`. The turn goes on."""

    rank: str


Move = Play | DiscardSet

WHY_ILLEGAL = {
    "out-of-turn": "It is not your turn. Wait for it, or doubt the last play.",
    "card-count": "A play is 1 to {most} cards, not {count}. Choose again.",
    "wrong-rank": "You cannot claim {rank} now. Claim {allowed}.",
    "not-held": "You do not hold {card}. Choose from your hand.",
    "no-sets": "This table keeps complete sets. Play the cards instead.",
    "no-such-set": "You do not hold every card of rank {rank}. Play instead.",
    "own-play": "You cannot doubt your own play. Wait for the others.",
    "out-of-game": "You are out of this game. You can only watch.",
    "too-late": "That play can no longer be doubted. Wait for the next one.",
    "must-play": "There is no passing of a turn. Choose your cards, or doubt.",
}


class IllegalMove(DubitoError):
    """`code` and `details` let a screen say the same in another language."""

    def __init__(self, code: str, **details: object) -> None:
        super().__init__(WHY_ILLEGAL[code].format(**details))
        self.code = code
        self.details = details
