"""What `dubito fairness` does: gather deals, and print what they show."""

import argparse
import json
import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import msgspec
from tqdm import tqdm

from p2p_dubito.audit.account import counted
from p2p_dubito.audit.check import report_on
from p2p_dubito.audit.deals import Deal, disclosed_deal, fresh_deals
from p2p_dubito.audit.reading import read
from p2p_dubito.audit.uniformity import (
    FALSE_ALARMS,
    Conclusion,
    Study,
    alarm_share,
    conclude,
    study,
    threshold,
)
from p2p_dubito.cli.fairness import DEALS, PLAYERS
from p2p_dubito.cli.heat_map import heat_map
from p2p_dubito.cli.house import rules_from
from p2p_dubito.cli.printing import has_colour, say, show, width
from p2p_dubito.errors import DubitoError
from p2p_dubito.rules.house import MAX_PLAYERS, MIN_PLAYERS, OPTIONS
from p2p_dubito.text import printable
from p2p_dubito.ui.terminal.layout import paint

_EXIT_CODES: dict[Conclusion, int] = {"uniform": 0, "biased": 1, "too-few": 3}
_MOST_DEALS = 1_000_000


def fairness(args: argparse.Namespace) -> int:
    skipped: Counter[str] = Counter()
    if args.folder is None:
        source, studies = _new_deals(args)
    else:
        source, studies = _saved_deals(args, skipped)
    conclusion, least = conclude(studies), threshold(studies)
    if args.json:
        report = {"conclusion": conclusion, "threshold": least, "skipped": skipped, "tables": studies}
        print(json.dumps(msgspec.to_builtins(report)))
        return _EXIT_CODES[conclusion]
    say(source)
    if skipped:
        say(f"Files left out: {_listed(skipped)}. Games that were given up or withheld can skew the rest.")
    for each in studies:
        _print_study(each, least)
    show("")
    say(_in_words(conclusion, studies, least))
    return _EXIT_CODES[conclusion]


def _new_deals(args: argparse.Namespace) -> tuple[str, list[Study]]:
    rules = rules_from(args)
    count = _within("--deals", args.deals, 1, _MOST_DEALS, DEALS)
    players = _within("--players", args.players, MIN_PLAYERS, MAX_PLAYERS, PLAYERS)
    honest = _within("--honest", args.honest, 0, players, players)
    made = islice(fresh_deals(rules, players, honest, os.urandom), count)
    with tqdm(made, desc="Dealing", total=count, unit="deal", leave=False, disable=None) as progress:
        deals = list(progress)
    source = "New deals by the full protocol, with every proof checked."
    if honest < players:
        source += f" {players - honest} of the {players} seats fixed their seeds and did not shuffle."
    return source, [study(rules.cards(), deals)]


def _within(option: str, value: int | None, least: int, most: int, default: int) -> int:
    if value is not None and not least <= value <= most:
        raise DubitoError(f"{option} cannot be {value}. Choose from {least} to {most:,}.")
    return default if value is None else value


def _saved_deals(args: argparse.Namespace, skipped: Counter[str]) -> tuple[str, list[Study]]:
    for option in ("deals", "players", "honest", "rules", *OPTIONS):
        if getattr(args, option) is not None:
            raise DubitoError(f"--{option.replace('_', '-')} is for new deals. Leave it or the folder out.")
    name = printable(args.folder)
    try:
        files = sorted(path for path in Path(args.folder).iterdir() if path.is_file())
    except OSError as error:
        raise DubitoError(f"Cannot list {name}: {error.strerror}. Give a folder of transcripts.") from None
    # Only deals of one deck among as many players can be counted together.
    tables: dict[tuple[tuple[str, ...], int], dict[bytes, Deal]] = defaultdict(dict)
    for path in tqdm(files, desc="Checking", unit="file", delay=0.5, leave=False, disable=None):
        reading = read(path)
        report, chain = report_on(reading), reading.chain
        if chain is None or report.verdict in ("damaged", "cheating"):
            skipped["with cheating" if report.culprit else "damaged or no transcript"] += 1
        elif (deal := disclosed_deal(chain, report.hands)) is None:
            skipped["without every hand disclosed"] += 1
        elif chain.charter.game in (games := tables[tuple(chain.state.rules.cards()), len(deal.hands)]):
            skipped["repeating a game"] += 1
        else:
            games[chain.charter.game] = deal
    if not tables:
        raise DubitoError(
            f"{name} holds no transcript with every hand disclosed ({_listed(skipped) or 'no files'}). "
            "Give another folder, or none to run new deals."
        )
    studies = [study(deck, list(games.values())) for (deck, _), games in tables.items()]
    return f"Audited games from {name}.", sorted(studies, key=lambda each: -each.deals)


def _listed(skipped: Counter[str]) -> str:
    return ", ".join(f"{count:,} {why}" for why, count in skipped.items())


def _print_study(counts: Study, least: float) -> None:
    title = f"{counted(counts.deals, 'deal')} of {counts.size} cards to {counts.players} players"
    show("", paint(title, "bold"), "")
    widest = max(len(test.statistic) for test in counts.tests)
    for test in counts.tests:
        if test.p is None:
            show(f"  {test.name:<16}not run: it needs {test.needs} deals")
        else:
            p = "p < 1e-15" if test.p < 1e-15 else f"p = {test.p:.2g}"
            mark = paint("FAILS", "bold", "red") if test.p < least else paint("ok", "green")
            show(f"  {test.name:<16}{test.statistic:<{widest}}  {p:<12}{mark}")
    # With fewer deals than its test needs, a map is mostly noise that looks like a pattern.
    if counts.tests[0].p is not None:
        show("", *heat_map(counts, width(), colour=has_colour()))


def _in_words(conclusion: Conclusion, studies: Sequence[Study], least: float) -> str:
    largest = studies[0]
    rule = (
        f"A test fails below p = {least:.2g}, so that fair deals raise a false alarm about once in "
        f"{1 / FALSE_ALARMS:.0f} runs at most."
    )
    if conclusion == "biased":
        return f"{paint('BIASED', 'bold', 'red')}. Chance does not explain these deals. {rule}"
    if conclusion == "too-few":
        needs = max(test.needs for test in largest.tests)
        return (
            f"{paint('TOO FEW DEALS', 'bold', 'yellow')}. Nothing stands out so far, but it takes {needs} "
            f"deals at such a table to run every test, and there {'is' if largest.deals == 1 else 'are'} "
            f"{largest.deals}."
        )
    words = f"{paint('NO SIGN OF BIAS', 'bold', 'green')}. The deals look uniformly random. {rule}"
    if share := alarm_share(largest, least):
        words += (
            f" A card that went to one seat {share:.0%} of the time, where {largest.each / largest.size:.0%} "
            "is fair, would have failed. A smaller bias takes more deals to see."
        )
    return words
