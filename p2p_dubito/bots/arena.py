"""Many seeded games between strategies, and what they show."""

import math
import random
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from p2p_dubito.bots.levels import strategy_named
from p2p_dubito.bots.local import LocalGame
from p2p_dubito.bots.strategy import StrategyError
from p2p_dubito.i18n import Phrase
from p2p_dubito.rules.house import Rules

CONFIDENCE = 0.95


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


def play_games(names: Sequence[str], rules: Rules, games: int, seed: int) -> Iterator[Game]:
    """Every game has its own deal. In each round of games, every strategy sits once in every position."""
    makers, seats = [strategy_named(name) for name in names], range(len(names))
    order: list[int] = []
    for number in range(games):
        rng = random.Random(f"{seed}/{number}")
        random.seed(rng.random())  # for a user's strategy that calls the `random` module
        # A new round has new neighbours, as it matters whom one plays after.
        order = [*order[1:], order[0]] if number % len(seats) else rng.sample(seats, len(seats))
        try:
            strategies = [make(random.Random(rng.random())) for make in makers]
            result = LocalGame(strategies, rules, order, rng).run()
        except StrategyError as error:
            raise StrategyError(
                Phrase("error.bot.in-game", number=number + 1, seed=seed, error=error)
            ) from error
        yield Game(None if result.winner is None else names[result.winner], result.plays)


def summarise(names: Sequence[str], results: Iterable[Game]) -> Summary:
    games = list(results)
    wins = Counter(game.winner for game in games)
    standings = []
    for name, seats in Counter(names).items():
        low, high = wilson_interval(wins[name], len(games))
        standings.append(
            Standing(
                name=name,
                seats=seats,
                wins=wins[name],
                win_rate=wins[name] / len(games),
                low=low,
                high=high,
                chance=seats / len(names),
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
