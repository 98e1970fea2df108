"""The bots that a person can ask for."""

import random

from p2p_dubito.bots.baselines import Bot
from p2p_dubito.bots.casual import Easy, Normal
from p2p_dubito.bots.hard import Hard
from p2p_dubito.bots.strategy import Strategy, StrategyError

_BOTS: dict[str, type[Bot]] = {"easy": Easy, "normal": Normal, "hard": Hard}
LEVELS = tuple(_BOTS)


def make_bot(level: str, rng: random.Random | None = None) -> Strategy:
    """A bot for one seat of one game. Without `rng`, nobody can predict its choices."""
    if level not in LEVELS:
        raise StrategyError(f"There is no bot level {level!r}. Choose from: {', '.join(LEVELS)}.")
    return _BOTS[level](rng or random.SystemRandom())
