"""What `dubito fairness` does: gather deals, and print what they show."""

import argparse
import json
import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec
from tqdm import tqdm

from p2p_dubito.app.own_games import played_here
from p2p_dubito.audit.check import report_on
from p2p_dubito.audit.fairness.deals import Deal, disclosed_deal, fresh_deals
from p2p_dubito.audit.fairness.uniformity import (
    FALSE_ALARMS,
    Conclusion,
    Study,
    alarm_share,
    conclude,
    study,
    threshold,
)
from p2p_dubito.audit.reading import read
from p2p_dubito.cli.audit_folder import files_in, tell_played
from p2p_dubito.cli.heat_map import heat_map
from p2p_dubito.cli.house import rules_from
from p2p_dubito.cli.printing import has_colour, heading, padded, say, show, width
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Language, Number, Phrase
from p2p_dubito.rules.house import MAX_PLAYERS, MIN_PLAYERS, OPTIONS
from p2p_dubito.storage.home import Home
from p2p_dubito.ui.terminal.layout import Style, paint

_EXIT_CODES: dict[Conclusion, int] = {"uniform": 0, "biased": 1, "too-few": 3}
_COLOURS: dict[Conclusion, Style] = {"uniform": "green", "biased": "red", "too-few": "yellow"}
_MOST_DEALS = 1_000_000


class _Found(NamedTuple):
    """The deals that were gathered, and where they came from."""

    source: list[Phrase]
    studies: list[Study]
    skipped: Counter[Phrase]  # files, by why they were left out
    played_here: int | None = None  # None for new deals


def fairness(words: Language, args: argparse.Namespace, *, deals: int, players: int) -> int:
    """`deals` and `players` are the defaults."""
    found = _new_deals(words, args, deals, players) if args.folder is None else _saved_deals(words, args)
    conclusion, least = conclude(found.studies), threshold(found.studies)
    if args.json:
        report = {
            "conclusion": conclusion,
            "threshold": least,
            "skipped": {str(why): count for why, count in found.skipped.items()},
            "tables": msgspec.to_builtins(found.studies, enc_hook=str),
            "played_here": found.played_here,
        }
        print(json.dumps(report))
        return _EXIT_CODES[conclusion]
    say(" ".join(map(words.say, found.source)))
    if found.skipped:
        say(words("fairness.skipped", files=_listed(found.skipped)))
    for each in found.studies:
        _print_study(words, each, least, details=args.details)
    show("")
    say(_in_words(words, conclusion, found.studies, least))
    return _EXIT_CODES[conclusion]


def _new_deals(words: Language, args: argparse.Namespace, deals: int, players: int) -> _Found:
    rules = rules_from(args)
    count = _within("--deals", args.deals, 1, _MOST_DEALS, deals)
    players = _within("--players", args.players, MIN_PLAYERS, MAX_PLAYERS, players)
    honest = _within("--honest", args.honest, 0, players, players)
    made = islice(fresh_deals(rules, players, honest, os.urandom), count)
    with tqdm(made, desc=words("fairness.dealing"), total=count, unit="", leave=False, disable=None) as bar:
        studied = study(rules.cards(), list(bar))
    source = [Phrase("fairness.new")]
    if honest < players:
        source.append(Phrase("fairness.rigged", count=players - honest, players=players))
    return _Found(source, [studied], Counter())


def _within(option: str, value: int | None, least: int, most: int, default: int) -> int:
    if value is not None and not least <= value <= most:
        raise DubitoError(
            Phrase("error.fairness.range", option=option, value=value, least=least, most=Number(most))
        )
    return default if value is None else value


def _saved_deals(words: Language, args: argparse.Namespace) -> _Found:
    for option in ("deals", "players", "honest", "rules", *OPTIONS):
        if getattr(args, option) is not None:
            raise DubitoError(Phrase("error.fairness.option", option=f"--{option.replace('_', '-')}"))
    # Only deals of one deck among as many players can be counted together.
    tables: dict[tuple[tuple[str, ...], int], dict[bytes, Deal]] = defaultdict(dict)
    skipped: Counter[Phrase] = Counter()
    home, played, files = Home(), 0, files_in(Path(args.folder))
    for path in tqdm(files, desc=words("audit.checking"), unit="", delay=0.5, leave=False, disable=None):
        reading = read(path)
        report, chain = report_on(reading), reading.chain
        if chain is None or report.verdict in ("damaged", "cheating"):
            skipped[Phrase("fairness.skip.cheating" if report.culprit else "fairness.skip.damaged")] += 1
        elif (deal := disclosed_deal(chain, report.hands)) is None:
            skipped[Phrase("fairness.skip.hidden")] += 1
        elif chain.charter.game in (games := tables[tuple(chain.state.rules.cards()), len(deal.hands)]):
            skipped[Phrase("fairness.skip.repeated")] += 1
        else:
            games[chain.charter.game] = deal
            played += played_here(home, chain.charter)
    if not tables:
        files_found = _listed(skipped) or Phrase("fairness.no-files")
        raise DubitoError(Phrase("error.fairness.no-deals", folder=args.folder, files=files_found))
    studies = [study(deck, list(games.values())) for (deck, _), games in tables.items()]
    total = sum(each.deals for each in studies)
    source = [Phrase("fairness.saved", folder=args.folder), tell_played(played, total)]
    source += [Phrase("audit.folder.unknown", count=total - played)] if played < total else []
    return _Found(source, sorted(studies, key=lambda each: -each.deals), skipped, played)


def _listed(skipped: Counter[Phrase]) -> list[Phrase]:
    return [Phrase("fairness.skip", files=Number(count), why=why) for why, count in skipped.items()]


def _print_study(words: Language, counts: Study, least: float, *, details: bool) -> None:
    heading(words("fairness.title", count=counts.deals, cards=counts.size, players=counts.players))
    tests = [test for test in counts.tests if details or test.p is not None]
    names = [words(f"fairness.test.{test.name.replace(' ', '-')}") for test in tests]
    found = [words.say(test.statistic) if test.p is not None else "" for test in tests]
    for test, name, statistic in zip(tests, padded(names), padded(found), strict=True):
        if test.p is None:
            show(f"  {name}  {words('fairness.not-run', needs=test.needs)}")
        else:
            p = "p < 1e-15" if test.p < 1e-15 else f"p = {words.number(test.p, '.2g')}"
            mark = paint(words("fairness.fails"), "bold", "red") if test.p < least else paint("ok", "green")
            show(f"  {name}  {statistic}  {p:<12}{mark}")
    # With fewer deals than its test needs, a map is mostly noise that looks like a pattern.
    if details and counts.tests[0].p is not None:
        show("", *heat_map(words, counts, width(), colour=has_colour()))


def _in_words(words: Language, conclusion: Conclusion, studies: Sequence[Study], least: float) -> str:
    largest = studies[0]
    rule = words("fairness.rule", p=Number(least, ".2g"), runs=round(1 / FALSE_ALARMS))
    if conclusion == "biased":
        worst = min(
            (test for each in studies for test in each.tests), key=lambda t: 1 if t.p is None else t.p
        )
        told = [words("fairness.biased.why", statistic=worst.statistic), rule]
    elif conclusion == "too-few":
        needs = max(test.needs for test in largest.tests)
        told = [words("fairness.too-few.why", needs=needs, count=largest.deals)]
    else:
        told = [words("fairness.uniform.why"), rule]
        if share := alarm_share(largest, least):
            fair = Number(largest.each / largest.size, ".0%")
            told.append(words("fairness.sensitivity", share=Number(share, ".0%"), fair=fair))
    return f"{paint(words(f'fairness.{conclusion}'), 'bold', _COLOURS[conclusion])}. {' '.join(told)}"
