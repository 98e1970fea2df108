"""Cards as people type them: `5h 5s`, `5, 5`, `10♠`, `Td`, `king of hearts`, `9 9 as 4`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from p2p_dubito.i18n import Language, language_codes
from p2p_dubito.rules.cards import JOKER, rank_of
from p2p_dubito.rules.house import Rules
from p2p_dubito.ui.terminal.commands import spellings
from p2p_dubito.ui.words.narration import rank_name, suit_name

SUIT_SIGNS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}

_OTHER_RANK_NAMES = {
    "french": {"1": "A", "t": "10", "regina": "Q", "fante": "J"}
    | dict.fromkeys(("jk", "jo", "*", "★"), JOKER),
    "italian": {"1": "A", "8": "F", "9": "C", "10": "R"},
}
_OUTLINE_SIGNS = str.maketrans("♧♢♡♤", "♣♦♥♠", "\ufe0e\ufe0f")


class NotACard(Exception):
    """A typed word names no card of this deck."""

    def __init__(self, word: str) -> None:
        self.word = word


class Named(NamedTuple):
    """A card as it was typed, perhaps without its suit."""

    rank: str
    suit: str = ""  # any, if empty


def suit_letter(language: Language, rules: Rules, suit: str) -> str:
    """Italian suits keep their Italian initials in English, where cups and coins would share one."""
    return suit.lower() if rules.deck == "italian" else suit_name(language, rules, suit)[0]


class CardReader:
    """Reads the names of one deck's cards, in every language."""

    def __init__(self, language: Language, rules: Rules) -> None:
        languages = [Language(code) for code in language_codes()]
        self._ranks = dict(_OTHER_RANK_NAMES[rules.deck])
        for rank in (*rules.pack.ranks, JOKER):
            names = [rank, *(rank_name(spoken, rules, rank) for spoken in languages)]
            self._ranks |= {name.casefold(): rank for name in names}
        self._plurals = {
            rank_name(spoken, rules, rank, plural=True).casefold(): rank
            for spoken in languages
            for rank in rules.pack.ranks
        }
        self._suits: dict[str, str] = {}
        # The player's own language comes last and wins: "c" is clubs in English and cuori in Italian.
        for spoken in (*languages, language):
            for suit in rules.pack.suits:
                self._suits[suit_name(spoken, rules, suit)] = suit
                self._suits[suit_letter(spoken, rules, suit)] = suit
        if rules.deck == "french":
            self._suits |= {sign: suit for suit, sign in SUIT_SIGNS.items()}

    def rank(self, word: str) -> str | None:
        """The rank that one word claims."""
        rank = self._ranks.get(word.casefold()) or self._plurals.get(word.casefold())
        return None if rank == JOKER else rank

    def read(self, line: str, allowed: Sequence[str] = ()) -> tuple[list[Named], str | None]:
        """The cards that a line names, and the rank it claims if it says. Raises NotACard."""
        spaced = line.casefold().translate(_OUTLINE_SIGNS).replace("=", " = ")
        words = re.findall(r"[^\s,;+]+", spaced)
        claim = self.rank(words[-1]) if len(words) > 2 and words[-2] in spellings("typed.as") else None
        # "as" is also the ace of spades, which is what it must be when that claim cannot be meant.
        if claim and words[-2] == "as" and len(allowed) == 1 and claim not in allowed:
            claim = None
        named: list[Named] = []
        for word in words[:-2] if claim else words:
            if named and word in spellings("typed.of"):
                continue
            if named and not named[-1].suit and word in self._suits and word not in self._ranks:
                named[-1] = Named(named[-1].rank, self._suits[word])
            else:
                named += self._cards(word)
        if not named:
            raise NotACard(line)
        return named, claim

    def names_cards(self, line: str) -> bool:
        try:
            self.read(line)
        except NotACard:
            return False
        return True

    def _cards(self, word: str) -> list[Named]:
        if word in self._ranks:
            return [Named(self._ranks[word])]
        if self.rank(word[:-1]) and word[:-1] in self._ranks and word[-1] in self._suits:
            return [Named(self._ranks[word[:-1]], self._suits[word[-1]])]
        if len(set(word)) == 1 and word[0] in self._ranks and word[0] != "1":  # "11" may be meant as a Jack
            return [Named(self._ranks[word[0]])] * len(word)
        raise NotACard(word)


def pick(named: Sequence[Named], hand: Sequence[str]) -> tuple[list[str], Named | None]:
    """The cards of `hand` that were named, and the first name that it cannot supply."""
    left = list(hand)
    picked: list[str] = []
    # Exact cards go first, so that "5 5h" does not spend the heart on the bare 5.
    for name in sorted(named, key=lambda name: not name.suit):
        card = next((card for card in left if rank_of(card) == name.rank and card.endswith(name.suit)), None)
        if card is None:
            return picked, name
        left.remove(card)
        picked.append(card)
    return picked, None
