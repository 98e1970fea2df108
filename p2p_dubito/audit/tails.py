"""How likely chance alone is to stray so far: the tails of two distributions."""

import math


def chi_squared_tail(value: float, freedom: int) -> float:
    """P(X ≥ value). With whole degrees of freedom it is a finite sum, taken in logarithms."""
    if value <= 0:
        return 1.0
    half, odd = value / 2, freedom % 2
    powers = (term + odd / 2 for term in range(freedom // 2))
    terms = (math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
    return min(1.0, math.fsum(terms) + (math.erfc(math.sqrt(half)) if odd else 0))


def binomial_tail(count: int, trials: int, chance: float) -> float:
    """The chance of `count` or of anything further from the mean on the same side."""
    further = range(count, trials + 1) if count >= trials * chance else range(count, -1, -1)
    total = 0.0
    for hits in further:
        ways = math.lgamma(trials + 1) - math.lgamma(hits + 1) - math.lgamma(trials - hits + 1)
        term = math.exp(ways + hits * math.log(chance) + (trials - hits) * math.log1p(-chance))
        total += term
        if term <= total * 1e-15:
            break
    return min(1.0, total)
