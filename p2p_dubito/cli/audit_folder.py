"""`dubito audit FOLDER`: a line for each game, and a summary."""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from p2p_dubito.app.own_games import inquire, newest_first, own_results
from p2p_dubito.audit.answer import answer, tell_win
from p2p_dubito.audit.asker import Asker
from p2p_dubito.audit.luck import tell_luck
from p2p_dubito.audit.reading import read_charter
from p2p_dubito.audit.report import EXIT_CODES, AuditReport, Verdict
from p2p_dubito.cli.audit_game import as_json, each_alone, read_files
from p2p_dubito.cli.audit_text import COLOURS
from p2p_dubito.cli.printing import heading, padded, say, show
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Language, Phrase
from p2p_dubito.storage.home import Home
from p2p_dubito.text import printable
from p2p_dubito.ui.terminal.layout import paint

_WORST_FIRST: tuple[Verdict, ...] = ("cheating", "damaged", "unfinished", "valid")


class _Game(NamedTuple):
    """What the audit of one game's files found."""

    report: AuditReport
    asker: Asker
    each: dict[str, AuditReport]


def audit_folder(words: Language, args: argparse.Namespace) -> int:
    if len(args.files) > 1 or any(option is not None for option in (args.expect, args.html, args.explain)):
        raise DubitoError(Phrase("error.audit.folder-alone"))
    home, folder = Home(), Path(args.files[0])
    groups, skipped = _by_game(files_in(folder))
    if not groups:
        raise DubitoError(Phrase("error.audit.empty-folder", folder=folder, own=home.games))
    games = []
    with tqdm(groups, desc=words("audit.checking"), unit="", delay=0.5, leave=False, disable=None) as bar:
        for files in bar:
            copies = read_files(words, [str(file) for file in files])
            comparison, asker = inquire(home, copies)
            report = comparison.report(cards=args.json).changed(file=printable(comparison.file), replay=None)
            games.append(_Game(report, asker, each_alone(copies)))
    verdicts = Counter(game.report.verdict for game in games)
    played = sum(game.asker.presence == "played" for game in games)
    if args.json:
        summary = {verdict: verdicts[verdict] for verdict in EXIT_CODES} | {"played_here": played}
        listed = [as_json(*game) for game in games]
        print(json.dumps({"games": listed, "summary": summary, "skipped": [str(file) for file in skipped]}))
    else:
        _print_lines(words, games)
        heading(words("audit.folder.summary", count=len(games)))
        for paragraph in _summary(home, games, len(skipped)):
            say(" ".join(map(words.say, paragraph)), "  - ")
    return EXIT_CODES[next(verdict for verdict in _WORST_FIRST if verdicts[verdict])]


def files_in(folder: Path) -> list[Path]:
    """Oldest first. Hidden files are a system's own, such as the `._` twins that macOS leaves on a stick."""
    try:
        files = [path for path in folder.iterdir() if path.is_file() and not path.name.startswith(".")]
        return sorted(files, key=lambda path: (path.stat().st_mtime, path))
    except OSError as error:
        raise DubitoError(Phrase("error.audit.unlistable", folder=folder, why=error)) from None


def _by_game(files: Sequence[Path]) -> tuple[list[list[Path]], list[Path]]:
    """The copies of each game, and the files that neither are a transcript nor are named like one."""
    games: dict[object, list[Path]] = {}
    skipped = []
    for file in files:
        if charter := read_charter(file):
            games.setdefault(charter.game, []).append(file)
        elif ".jsonl" in file.name.lower():
            games[file] = [file]
        else:
            skipped.append(file)
    return list(games.values()), skipped


def _print_lines(words: Language, games: Sequence[_Game]) -> None:
    answers = [answer(game.report, game.asker) for game in games]
    verdicts = [words.say(told.verdict.title).upper() for told in answers]
    places = [words(f"audit.folder.{game.asker.presence}") for game in games]
    for game, told, verdict, place in zip(games, answers, padded(verdicts), padded(places), strict=True):
        name = Path(game.report.file or "").name
        # Never wrapped, so that a game is one line for `grep` too.
        show(f"{paint(verdict, 'bold', COLOURS[told.tone])}  {place}  {name}  {_in_short(words, game)}")


def _in_short(words: Language, game: _Game) -> str:
    report, asker, each = game
    told = [report.why] if report.why else []
    told += [tell_win(report)] if report.winner else [] if report.why else [Phrase("audit.draw")]
    told += [Phrase("audit.folder.copies", count=len(each))] if each else []
    told += [Phrase("audit.folder.parts")] if asker.agreement == "parts" and not report.culprit else []
    if asker.convicted and not report.culprit:
        told.append(Phrase("audit.folder.convicted", name=asker.convicted.name))
    return " ".join(map(words.say, told))


def _summary(home: Home, games: Sequence[_Game], skipped: int) -> Iterator[list[Phrase]]:
    verdicts = Counter(game.report.verdict for game in games)
    counted = [Phrase(f"audit.folder.count.{v}", count=verdicts[v]) for v in EXIT_CODES if verdicts[v]]
    yield [Phrase("audit.sentence", text=counted)]
    played = sum(game.asker.presence == "played" for game in games)
    unknown = sum(game.asker.presence == "absent" and game.report.game is not None for game in games)
    yield [tell_played(played, len(games)), *[Phrase("audit.folder.unknown", count=unknown)] * bool(unknown)]
    own = {Path(g.asker.kept) for g in games if g.asker.kept and g.asker.vouches and not g.report.culprit}
    if results := own_results(path for path in newest_first(home.games) if path in own):
        yield from ([told] for told in tell_luck(results, "last"))
    if skipped:
        yield [Phrase("audit.folder.skipped", count=skipped)]
    yield [Phrase("audit.folder.next")]


def tell_played(played: int, games: int) -> Phrase:
    return Phrase("audit.folder.played-here", count=played, games=games)
