"""The bots that a person can ask for."""

import random
from collections.abc import Callable

from p2p_dubito.bots.baselines import BASELINES, Bot
from p2p_dubito.bots.casual import Easy, Normal
from p2p_dubito.bots.hard import Hard
from p2p_dubito.bots.strategy import Strategy, StrategyError, load_strategy

_BOTS: dict[str, type[Bot]] = {"easy": Easy, "normal": Normal, "hard": Hard}
LEVELS = tuple(_BOTS)


def make_bot(level: str, rng: random.Random | None = None) -> Strategy:
    """A bot for one seat of one game. Without `rng`, nobody can predict its choices."""
    if level not in LEVELS:
        raise StrategyError(f"There is no bot level {level!r}. Choose from: {', '.join(LEVELS)}.")
    return _BOTS[level](rng or random.SystemRandom())


def strategy_named(name: str) -> Callable[[random.Random], Strategy]:
    """What makes a strategy from its randomness, for a level, a baseline or `module:Class`."""
    built_in = _BOTS | BASELINES
    if name in built_in:
        return built_in[name]
    if ":" not in name:
        raise StrategyError(
            f"There is no strategy {name!r}. Choose from {', '.join(built_in)}, "
            "or name your own as module:Class."
        )
    make = load_strategy(name)
    return lambda _rng: make()
