"""`dubito arena`: strategies against each other, on the rules alone."""

import argparse
import sys
from typing import TYPE_CHECKING

from p2p_dubito.cli.house import add_rule_options, rules_from
from p2p_dubito.errors import DubitoError

if TYPE_CHECKING:
    from p2p_dubito.bots.arena import Summary

_DEFAULT_SEATS = ("hard", "normal", "normal", "easy")

_EPILOG = """\
strategies:
  easy, normal, hard    the bots that play at tables
  random                any cards, and doubts on a whim
  doubter               truthful when it can be, and always doubts
  truthful              truthful when it can be, and doubts only the impossible
  hypergeometric        the same, and doubts the unlikely too
  module:Class          your own, such as mybot:MyBot from mybot.py in this folder

examples:
  dubito arena hard truthful truthful truthful --games 2000
  dubito arena mybot:MyBot normal normal --rules italian --seed 7 --json"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = "Play strategies against each other, with no network, and compare their win rates."
    parser.epilog = _EPILOG
    parser.add_argument(
        "strategies",
        nargs="*",
        metavar="STRATEGY",
        help=f"one for each seat, 3 to 13 in all (default: {' '.join(_DEFAULT_SEATS)})",
    )
    parser.add_argument("--games", type=int, default=400, metavar="N", help="how many games (default: 400)")
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="the same seed gives the same games (default: 0)"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_rule_options(parser)


def run(args: argparse.Namespace) -> int:
    from contextlib import redirect_stdout

    import msgspec
    from tqdm import tqdm

    from p2p_dubito.bots.arena import play_games, summarise

    rules, names = rules_from(args), args.strategies or _DEFAULT_SEATS
    if args.games < 1:
        raise DubitoError(f"Cannot play {args.games} games. Give --games a number from 1 up.")
    # What a strategy prints must not end up in the results.
    with redirect_stdout(sys.stderr):
        games = play_games(names, rules, args.games, args.seed)
        with tqdm(games, total=args.games, unit="game", leave=False, disable=None) as progress:
            summary = summarise(names, progress)
    if args.json:
        report = {"rules": rules, "seed": args.seed, **msgspec.structs.asdict(summary)}
        print(msgspec.json.encode(report).decode())
    else:
        print(f"Rules: {rules.name}. Seats: {len(names)}. Games: {summary.games:,}. Seed: {args.seed}.\n")
        print(_table(summary))
        print(f"\nDraws: {summary.draws:,}. Median length: {summary.median_plays:,.0f} plays.")
    return 0


def _table(summary: "Summary") -> str:
    from p2p_dubito.bots.arena import CONFIDENCE

    rows = [("Strategy", "Seats", "Wins", "Win rate", f"{CONFIDENCE:.0%} interval", "By chance")]
    rows += [
        (
            one.name,
            str(one.seats),
            f"{one.wins:,}",
            f"{one.win_rate:.1%}",
            f"{one.low:.1%} to {one.high:.1%}",
            f"{one.chance:.1%}",
        )
        for one in summary.standings
    ]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows)
