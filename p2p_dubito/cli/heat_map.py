"""How far each count of a fairness study lies from its share, as a picture in the terminal."""

import math
from bisect import bisect
from collections.abc import Iterator, Sequence

from p2p_dubito.audit.fairness.uniformity import Study
from p2p_dubito.i18n import Language
from p2p_dubito.rules.cards import JOKER, rank_of

# Each band has a sign as well as a colour, so that the map reads without colour too.
_EDGES = (-4, -2.5, -1, 1, 2.5, 4)
_SIGNS = "O=-.+*#"
_BACKGROUNDS = (27, 75, 153, 255, 223, 209, 196)
_LABEL = 12


def heat_map(words: Language, counts: Study, width: int, *, colour: bool) -> list[str]:
    def cell(deviation: float, pad: int = 1) -> str:
        band = bisect(_EDGES, deviation)
        sign = _SIGNS[band].center(pad)
        return f"\x1b[38;5;16;48;5;{_BACKGROUNDS[band]}m{sign}\x1b[0m" if colour else sign

    ranks: dict[str, list[str]] = {}
    for card in counts.deck:
        ranks.setdefault(rank_of(card), []).append(card)
    lines = []
    for strip in _strips(list(ranks), width):
        suits = ("".join("" if card == JOKER else card[-1] for card in ranks[rank]) for rank in strip)
        lines += [_row("", [f"{rank:<4}" for rank in strip]), _row("", list(suits))]
        for label, deviations in _cards(words, counts).items():
            lines.append(_row(label, ["".join(cell(deviations[c]) for c in ranks[rank]) for rank in strip]))
        lines.append("")
    lines.append(
        _row(words("fairness.map.turn"), ["".join(f"{place + 1:^3}" for place in range(counts.players))])
    )
    for seat, row in enumerate(counts.turns):
        cells = (cell(_deviation(count, counts.deals, 1, 1, counts.players), 3) for count in row)
        lines.append(_row(words("fairness.map.seat", seat=seat + 1), ["".join(cells)]))
    scale = "".join(cell(deviation, 3) for deviation in (-math.inf, *_EDGES))
    return [
        *lines,
        "",
        f"  {words('fairness.map.seldom')} {scale} {words('fairness.map.often')}",
        f"  {words('fairness.map.shades')}",
        f"  {words('fairness.map.chance')}",
    ]


def _strips(ranks: Sequence[str], width: int) -> Iterator[Sequence[str]]:
    fitting = max(1, (width - _LABEL + 1) // 5)
    even = math.ceil(len(ranks) / math.ceil(len(ranks) / fitting))
    return (ranks[start : start + even] for start in range(0, len(ranks), even))


def _row(label: str, groups: Sequence[str]) -> str:
    return (f"  {label}".ljust(_LABEL) + " ".join(groups)).rstrip()


def _cards(words: Language, counts: Study) -> dict[str, dict[str, float]]:
    def row(found: dict[str, int], drawn: int) -> dict[str, float]:
        return {
            card: _deviation(found[card], counts.deals, copies, drawn, counts.size)
            for card, copies in counts.deck.items()
        }

    rows = {
        words("fairness.map.seat", seat=seat + 1): row(
            {card: seats[seat] for card, seats in counts.seats.items()}, counts.each
        )
        for seat in range(counts.players)
    }
    return rows | (
        {words("fairness.map.discards"): row(counts.discards, counts.left_over)} if counts.left_over else {}
    )


def _deviation(count: int, deals: int, copies: int, drawn: int, size: int) -> float:
    """Each deal draws `drawn` of `size` things, of which `copies` count."""
    mean = deals * copies * drawn / size
    return (count - mean) / math.sqrt(mean * (1 - drawn / size) * (size - copies) / (size - 1))
