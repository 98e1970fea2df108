"""`dubito arena`: strategies against each other, on the rules alone."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

from p2p_dubito.cli.house import add_rule_options, rules_from
from p2p_dubito.cli.language import command_language
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Language, Phrase

if TYPE_CHECKING:
    from p2p_dubito.bots.arena import Summary
    from p2p_dubito.bots.local import LocalGame
    from p2p_dubito.rules.house import Rules

_DEFAULT_SEATS = ("hard", "normal", "normal", "easy")


def configure(parser: argparse.ArgumentParser) -> None:
    words = command_language()
    parser.description = words("cli.arena.about")
    parser.epilog = words("cli.arena.examples")
    parser.add_argument(
        "strategies",
        nargs="*",
        metavar=words("cli.value.strategy"),
        help=words("cli.arena.strategies", seats=" ".join(_DEFAULT_SEATS)),
    )
    parser.add_argument("--games", type=int, default=400, metavar="N", help=words("cli.arena.games"))
    parser.add_argument("--seed", type=int, default=0, metavar="N", help=words("cli.arena.seed"))
    parser.add_argument("--show", type=int, metavar="N", help=words("cli.arena.show"))
    parser.add_argument("--json", action="store_true", help=words("cli.json"))
    add_rule_options(parser)


def run(args: argparse.Namespace) -> int:
    import msgspec
    from tqdm import tqdm

    from p2p_dubito.bots.arena import play_games, summarise

    words = command_language()
    rules, names = rules_from(args), args.strategies or _DEFAULT_SEATS
    if args.games < 1:
        raise DubitoError(Phrase("error.arena.games", games=args.games))
    if args.show is not None:
        return _show(words, names, rules, args)
    # What a strategy prints must not end up in the results.
    with redirect_stdout(sys.stderr):
        games = play_games(names, rules, args.games, args.seed)
        with tqdm(
            games, total=args.games, unit=words("cli.arena.unit"), leave=False, disable=None
        ) as progress:
            summary = summarise(names, progress)
    if args.json:
        report = {"rules": rules, "seed": args.seed, **msgspec.structs.asdict(summary)}
        print(msgspec.json.encode(report).decode())
    else:
        print(
            words(
                "cli.arena.heading",
                rules=words(f"preset.{rules.name}"),
                seats=len(names),
                games=words.number(summary.games),
                seed=args.seed,
            )
        )
        print(_table(words, summary))
        print(
            words(
                "cli.arena.ending",
                draws=words.number(summary.draws),
                plays=words.number(summary.median_plays, ",.0f"),
            )
        )
    return 0


def _show(words: Language, names: Sequence[str], rules: "Rules", args: argparse.Namespace) -> int:
    import msgspec

    from p2p_dubito.bots.arena import Tournament

    if args.show < 1:
        raise DubitoError(Phrase("error.arena.show", number=args.show))
    try:
        tournament = None
        with redirect_stdout(sys.stderr):
            tournament = Tournament(names, rules, args.seed)
            result = tournament.play(args.show)
    finally:
        # What led up to a strategy's failure is what its author most wants to see.
        if tournament and tournament.latest and not args.json:
            print("\n".join(_story(words, names, tournament.latest)))
    if args.json:
        report = {"rules": rules, "seed": args.seed, "game": args.show, "strategies": names}
        print(msgspec.json.encode(report | msgspec.structs.asdict(result)).decode())
    return 0


def _story(words: Language, names: Sequence[str], game: "LocalGame") -> Iterator[str]:
    """The hands as dealt, then a line for each event, with the cards that lay face down."""
    from p2p_dubito.rules import events as ev
    from p2p_dubito.ui.words.narration import narrate, onlooker

    players = [f"{name}[{seat}]" for seat, name in enumerate(names)]
    for player, hand in zip(players, game.dealt, strict=True):
        yield f"{player}: {' '.join(hand)}"
    yield ""
    view = onlooker(game.rules, players)
    for event in game.history:
        number = event.number if isinstance(event, ev.Played) else ""
        hidden = f" [{' '.join(event.cards or ())}]" if isinstance(event, ev.Played | ev.Took) else ""
        yield f"{number:>4} {narrate(words, event, view)}{hidden}"


def _table(words: Language, summary: "Summary") -> str:
    from p2p_dubito.bots.arena import CONFIDENCE

    def percent(share: float) -> str:
        return words.number(share, ".1%")

    rows = [words("cli.arena.columns", confidence=f"{CONFIDENCE:.0%}").split(" | ")]
    rows += [
        [
            one.name,
            str(one.seats),
            words.number(one.wins),
            percent(one.win_rate),
            words("cli.arena.interval", low=percent(one.low), high=percent(one.high)),
            percent(one.chance),
        ]
        for one in summary.standings
    ]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows)
