"""Many seeded games between strategies, and what they show."""

import math
import random
import statistics
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from msgspec import Struct

from p2p_dubito.bots.baselines import BASELINES
from p2p_dubito.bots.levels import LEVELS, make_bot
from p2p_dubito.bots.local import LocalGame
from p2p_dubito.bots.strategy import Strategy, StrategyError, load_strategy
from p2p_dubito.rules.house import Rules

CONFIDENCE = 0.95


class Entrant(NamedTuple):
    name: str
    make: Callable[[random.Random], Strategy]


class Game(NamedTuple):
    winner: str | None
    plays: int


class Standing(Struct, frozen=True, kw_only=True):
    """One strategy, over all its seats. `chance` is the win rate that equal players would have."""

    name: str
    seats: int
    wins: int
    win_rate: float
    low: float
    high: float
    chance: float


class Summary(Struct, frozen=True, kw_only=True):
    games: int
    draws: int
    median_plays: float
    standings: tuple[Standing, ...]


def entrant(name: str) -> Entrant:
    """A level, a baseline or `module:Class`."""
    if name in LEVELS:
        return Entrant(name, partial(make_bot, name))
    if name in BASELINES:
        return Entrant(name, BASELINES[name])
    if ":" not in name:
        raise StrategyError(
            f"There is no strategy {name!r}. Choose from {', '.join((*LEVELS, *BASELINES))}, "
            "or name your own as module:Class."
        )
    make = load_strategy(name)
    return Entrant(name, lambda _rng: make())


def play_games(entrants: Sequence[Entrant], rules: Rules, games: int, seed: int) -> Iterator[Game]:
    """Every game has its own deal. In each round of games, every entrant sits once in every position."""
    seats = range(len(entrants))
    order: list[int] = []
    for number in range(games):
        rng = random.Random(f"{seed}/{number}")
        # A new round has new neighbours, as it matters whom one plays after.
        order = [*order[1:], order[0]] if number % len(seats) else rng.sample(seats, len(seats))
        try:
            strategies = [
                make(random.Random(f"{seed}/{number}/{seat}")) for seat, (_, make) in enumerate(entrants)
            ]
            result = LocalGame(strategies, rules, order, rng).run()
        except StrategyError as error:
            raise StrategyError(f"In game {number + 1} of seed {seed}: {error}") from error
        yield Game(None if result.winner is None else entrants[result.winner].name, result.plays)


def summarise(entrants: Sequence[Entrant], results: Iterable[Game]) -> Summary:
    games = list(results)
    wins = Counter(game.winner for game in games)
    standings = []
    for name, seats in Counter(name for name, _ in entrants).items():
        low, high = wilson_interval(wins[name], len(games))
        standings.append(
            Standing(
                name=name,
                seats=seats,
                wins=wins[name],
                win_rate=wins[name] / len(games),
                low=low,
                high=high,
                chance=seats / len(entrants),
            )
        )
    return Summary(
        games=len(games),
        draws=wins[None],
        median_plays=statistics.median(game.plays for game in games),
        standings=tuple(sorted(standings, key=lambda standing: -standing.wins / standing.seats)),
    )


def wilson_interval(wins: int, games: int) -> tuple[float, float]:
    """Wilson's score interval, which stays sound for few games and for rates near 0 or 1."""
    z = statistics.NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    middle = (wins + z * z / 2) / (games + z * z)
    half = z * math.sqrt(wins * (games - wins) / games + z * z / 4) / (games + z * z)
    return max(0.0, middle - half), min(1.0, middle + half)
