"""How much each clue counts for the hard bot. docs/bots.md says how these numbers were fitted.

The three columns are for the rules in which the next claim goes up, goes near, or stays the same. Many clues
overlap, so a single weight says little alone: change one only with the arena at hand.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

# The log-odds of winning.
_POSITION = {
    "always": (-0.78, 0.43, 0.79),
    "ranks, log": (-0.6, -2.79, -1.45),  # how many different ranks we hold
    "ranks": (-0.58, -5.66, 2.3),  # the same, as a share of the pack's
    "cards": (-0.65, 0.43, -1.29),
    "ranks due soon": (2.08, 3.6, -0.4),  # that our coming turns may claim
    "lone cards": (-0.53, 0.35, 0.36),
    "latest rank": (0.39, -1.38, 1.06),  # how long we must wait to claim it
    "true next turn": (0.41, 0.69, 0.99),  # the chance that we can tell the truth then
    "pile": (0.17, 0.25, 0.31),
    "pile, forced to bluff": (0.08, 0.28, 0.61),
    "out in one turn": (2.32, 0.73, 0.34),  # the chance of the best plan
    "out in two turns": (0.03, 1.95, 0.49),
    "out in three turns": (0.68, -0.95, -0.04),
    "wait": (0.17, -0.86, -0.86),  # until our turn, in rounds
    "a joker": (-0.14, 0.15, -0.04),
    "jokers": (0.8, 0.57, 0.55),
    "leading rivals": (0.02, -0.59, 0.28),  # high when some have few ranks left
    "rivals' ranks": (0.16, -1.36, 0.85),  # on average
    "next player is safe": (0.03, -0.08, 0.04),  # known to hold the rank that is due
}

# Added to the score of a doubt. "True" and "false" are the chances of the claim.
_DOUBT = {
    "always": (-4.55, -1.57, 4.25),
    "false": (9.67, 6.21, 4.66),
    "few rivals": (0.02, 1.14, -7.29),
    "we are next": (3.21, 3.99, -1.67),
    "false, nearly out": (1.85, -0.35, 1.35),  # the claimant has few ranks left
    "true, nearly out": (-1.92, -1.05, -4.35),
    "others may doubt": (-2.04, 2.44, -1.99),  # seats beyond ours, by the table's habit
    "true, pile": (-4.31, -4.47, 0.98),
    "false, pile": (0.96, 2.27, 2.1),
    "single": (-0.55, 2.95, 0.32),  # the claim is of one card
    "false, we could follow": (3.22, 3.35, 4.49),  # we hold the next rank
}

# Added to the score of a play.
_PLAY = {
    "bluff": (-5.0, 2.49, -2.47),
    "false cards": (-1.03, -7.97, -2.18),
    "holds back": (0.0, -2.86, -1.18),  # a card of the rank claimed
    "caught": (-1.63, -2.37, -1.19),  # the chance that it is a bluff and is doubted
    # Not fitted. Seats that know every card could otherwise pass the same sets round until the draw.
    "repeats": (-1.0, -1.0, -3.0),
}

# The log-odds that a claim is true. "Holds" is the chance, by our count, of what the claimant had.
_TRUTH = {
    "always": (1.21, 2.79, 1.79),
    "single": (-1.99, -1.89, -1.34),
    "size": (5.54, 0.09, 3.59),
    "holds exactly": (1.25, 1.32, 1.18),
    "holds enough": (0.32, -0.5, 0.03),
    "holds too few": (-1.47, -1.13, -2.01),
    "holds none": (0.34, -0.51, 1.06),  # for a claim of one card
    "holds one too few": (0.99, 0.31, 1.29),  # for a claim of several
    "free choice": (3.12, 1.89, 3.51),  # any rank could be claimed
    "pile": (-0.05, -0.31, -0.42),
    "nearly out": (1.42, 1.22, 1.21),
    "holds a joker": (2.61, 0.96, 4.89),
    "record": (0.76, 0.72, 1.08),  # this player's, in this game
}

# The log-odds that somebody doubts our claim.
_DOUBTED = {
    "always": (1.11, 0.73, -3.56),
    "single": (0.13, 1.66, 0.12),
    "size": (-1.1, 0.22, 1.07),
    "a hand disproves it": (1.71, 1.81, 1.96),  # one rival holds too many of the rank
    "a count disproves it": (2.03, 1.71, 1.91),  # too many are traced to other places
    "false among known cards": (4.06, 4.47, 2.58),  # doubts have shown the table many cards
    "seen to hold it": (-2.37, -1.09, -0.77),
    "pile": (-1.02, -0.74, 1.75),
    "nearly out": (0.04, 2.24, -0.66),
    "free choice": (-0.78, 0.13, 0.45),
    "rivals": (-0.19, -0.36, 2.04),
    "ready table": (0.21, 0.45, 0.76),  # how often the others have doubted
    "ready table, disproved": (-0.7, -0.57, -0.9),
    "record": (0.92, 0.63, 1.48),  # with our own claims, in this game
}


class Weights(NamedTuple):
    """One column of each table."""

    position: Mapping[str, float]
    doubt: Mapping[str, float]
    play: Mapping[str, float]
    truth: Mapping[str, float]
    doubted: Mapping[str, float]


_TABLES = (_POSITION, _DOUBT, _PLAY, _TRUTH, _DOUBTED)
WEIGHTS = {
    next_claim: Weights(*({clue: row[column] for clue, row in table.items()} for table in _TABLES))
    for column, next_claim in enumerate(("up", "near", "same"))
}


def weigh(weights: Mapping[str, float], clues: Mapping[str, float]) -> float:
    return sum([weights[clue] * amount for clue, amount in clues.items()])


def chance_of(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2  # the logistic function, in a form that cannot overflow
