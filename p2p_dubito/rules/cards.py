"""The two packs. A card is its code, rank then suit: "10H", or "RD" for the re di denari."""

from typing import NamedTuple

JOKER = "JOKER"


class Pack(NamedTuple):
    """A kind of deck, without jokers: its ranks in the order of play, and its suits."""

    ranks: tuple[str, ...]
    suits: tuple[str, ...]

    def cards(self) -> list[str]:
        return [rank + suit for rank in self.ranks for suit in self.suits]

    def sort_key(self, card: str) -> tuple[int, int]:
        if card == JOKER:
            return len(self.ranks), 0
        return self.ranks.index(rank_of(card)), self.suits.index(card[-1])


PACKS = {
    # Clubs, diamonds, hearts, spades.
    "french": Pack(("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"), ("C", "D", "H", "S")),
    # Asso to 7, fante, cavallo, re; coppe, denari, spade, bastoni.
    "italian": Pack(("A", "2", "3", "4", "5", "6", "7", "F", "C", "R"), ("C", "D", "S", "B")),
}


def rank_of(card: str) -> str:
    """The rank in a card's code. A joker's rank is JOKER."""
    return card if card == JOKER else card[:-1]
