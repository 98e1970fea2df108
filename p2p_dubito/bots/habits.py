"""What the hard bot learns about one opponent: how often they bluff, and how often they doubt."""

from bisect import bisect_left
from collections.abc import Sequence

# A claim falls in a band by its plausibility from the opponent's seat. The first band is the impossible.
_BANDS = (0.0, 0.015, 0.05, 0.12, 0.25, 0.5)
_USUAL_DOUBTS = (0.95, 0.45, 0.35, 0.25, 0.12, 0.05, 0.03)
_DOUBT_PRIOR = 1.0  # a first guess weighs as much as this many observations
_BLUFF_PRIOR = 1.0


def band_of(plausibility: float) -> int:
    return bisect_left(_BANDS, plausibility)


def usual_truth(holding: Sequence[float], count: int, wild: float, choices: int) -> float:
    """The chance that a typical player's claim of `count` cards is true.

    `holding[n]` is the chance that they held n of the rank, and `wild` that they held a joker.
    With several `choices` of rank, a player is seldom driven to one that they lack.
    """
    driven = max(0.05, holding[0] ** (choices - 1))
    true = false = 1e-4
    for held, chance in enumerate(holding):
        if held >= count:
            true += chance * (0.85 if held == count else 0.05)
            false += chance * 0.01
        else:
            missing = count - held
            true += chance * wild**missing * 0.6 * (1 if held else driven)
            false += chance * (0.1 if held else 0.8 * driven) * 0.2 ** (missing - 1)
    return true / (true + false)


class Habits:
    def __init__(self) -> None:
        self._doubts = [usual * _DOUBT_PRIOR for usual in _USUAL_DOUBTS]
        self._answers = [_DOUBT_PRIOR] * len(_USUAL_DOUBTS)
        # By whether a play is of several cards, then by whether it is true.
        self._seen = [[_BLUFF_PRIOR] * 2 for _ in range(2)]
        self._expected = [[_BLUFF_PRIOR] * 2 for _ in range(2)]

    def doubt_chance(self, bands: dict[int, float]) -> float:
        """`bands` gives the chance of each band, as their hand is not known for sure."""
        return sum(chance * self._doubts[band] / self._answers[band] for band, chance in bands.items())

    def note_answer(self, bands: dict[int, float], doubted: bool) -> None:
        fits = {}
        for band, chance in bands.items():
            rate = self._doubts[band] / self._answers[band]
            fits[band] = chance * (rate if doubted else 1 - rate)
        total = sum(fits.values())
        for band, fit in fits.items():
            self._answers[band] += fit / total
            self._doubts[band] += fit / total * doubted

    def truth(self, usual: float, count: int) -> float:
        """Correct the chance for a typical player by this one's record."""
        seen, expected = self._seen[count > 1], self._expected[count > 1]
        true, false = usual * seen[True] / expected[True], (1 - usual) * seen[False] / expected[False]
        return true / (true + false)

    def note_play(self, usual: float, count: int, truthful: bool) -> None:
        self._seen[count > 1][truthful] += 1
        self._expected[count > 1][True] += usual
        self._expected[count > 1][False] += 1 - usual
