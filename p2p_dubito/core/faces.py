"""Telling which card a sealed card is, given the key's secret (SPEC 2.1)."""

from functools import cache

from p2p_dubito.crypto.group import Point
from p2p_dubito.crypto.sealed import Sealed, card_point, unseal
from p2p_dubito.rules.house import Rules


def face(rules: Rules, card: Sealed, secret: int) -> str:
    """The proofs of every earlier step guarantee that it is a card of the deck."""
    return _codes(rules)[unseal(card, secret)]


@cache
def _codes(rules: Rules) -> dict[Point, str]:
    return {card_point(code): code for code in rules.cards()}
