"""One seat's result and hand, read from a transcript that this computer checked when it played the game.

Nothing is verified again, so that twenty earlier games take less time than one audit. Never use it on a
file from elsewhere.
"""

from collections import defaultdict
from pathlib import Path
from typing import Any

from p2p_dubito.audit.damage import Damage
from p2p_dubito.audit.luck import OwnGame
from p2p_dubito.audit.records import read_header
from p2p_dubito.audit.source import opened, records, text_of
from p2p_dubito.core.charter import Charter
from p2p_dubito.crypto.commitments import commit, joint_preimage
from p2p_dubito.crypto.group import Point, point_sum
from p2p_dubito.crypto.permutation import permutation
from p2p_dubito.crypto.sealed import Sealed, card_point, unseal
from p2p_dubito.errors import DubitoError

_Bodies = dict[str, dict[int, dict[str, Any]]]
"""By kind and seat."""


def recall(path: Path, seat: int) -> OwnGame | None:
    """None if nobody won the game, or the file has since been spoiled."""
    bodies: _Bodies = defaultdict(dict)
    try:
        with opened(path) as file:
            lines: Any = records(text_of(file))
            charter = read_header(*next(lines))
            for _, record in lines:
                if "evidence" not in record:
                    bodies[record["kind"]][record["seat"]] = record["body"]
        if (winner := next(iter(bodies["close"].values()))["winner"]) is None:
            return None
        hand = _hand(charter, bodies, seat) if seat in bodies["disclose"] else []
    except (Damage, DubitoError, StopIteration, LookupError, TypeError, ValueError):
        return None
    return OwnGame(charter.settings.rules, len(charter.players), winner == seat, hand)


def _hand(charter: Charter, bodies: _Bodies, seat: int) -> list[str]:
    """SPEC 6.1: the seat's cards of the last shuffle, less the others' shares, opened by its own secret."""
    seats = range(len(charter.players))
    deck = bodies["shuffle"][seats[-1]]["cards"]
    seeds = [bytes.fromhex(bodies["reveal"][each]["seed"]) for each in seats]
    order = permutation(commit(joint_preimage(charter.game, seeds)), "deck", len(deck))
    size, secret = len(deck) // len(seats), int(bodies["disclose"][seat]["secret"], 16)
    codes = {card_point(code): code for code in charter.settings.rules.cards()}

    def share(other: int, slot: int) -> Point:
        place = (seat - (other < seat)) * size + slot  # a seat sends no shares for its own hand
        return Point.decode(bytes.fromhex(bodies["deal"][other]["shares"][place]))

    def face(slot: int) -> str:
        a, b = Sealed.decode(bytes.fromhex(deck[order[seat * size + slot]]))
        shares = point_sum(share(other, slot) for other in seats if other != seat)
        return codes[unseal(Sealed(a, b - shares), secret)]

    return [face(slot) for slot in range(size)]
