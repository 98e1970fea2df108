"""`dubito audit` on one game. It is apart from the options so that `--help` never loads the cryptography."""

import argparse
import io
import json
import select
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from tqdm import tqdm

from p2p_dubito.app.own_games import inquire, newest_first, with_earlier_games
from p2p_dubito.audit.asker import Asker
from p2p_dubito.audit.check import read_expectation, verdict_on
from p2p_dubito.audit.compare import Comparison, Copies
from p2p_dubito.audit.explain.subjects import explain
from p2p_dubito.audit.page import DOCTYPE, page
from p2p_dubito.audit.report import EXIT_CODES, AuditReport
from p2p_dubito.cli.audit_text import print_account, print_working
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Language, Phrase
from p2p_dubito.rules.events import Event
from p2p_dubito.storage.home import Home
from p2p_dubito.text import printable
from p2p_dubito.ui.words.narration import narrate, onlooker

_PATIENCE = 0.5  # seconds before a progress bar appears, and for a pipe to show that it holds something


def audit_game(words: Language, args: argparse.Namespace) -> int:
    home, expect = Home(), None if args.expect is None else read_expectation(args.expect)
    copies = read_files(words, args.files or ["-" if _is_piped() else _last_game(words, home)], expect)
    comparison, asker = inquire(home, copies, expected=expect is not None)
    report, each = comparison.report(), each_alone(copies)
    if each:
        report = report.changed(file=printable(comparison.file))
    if args.html is not None or not (args.json or args.explain):
        asker = with_earlier_games(asker)
    if args.html is not None:
        _write_page(words, Path(args.html), comparison, report, asker)
    if args.json:
        print(json.dumps(as_json(report, asker, each)))  # in ASCII, which every console and pipe carries
    elif args.explain is not None:
        print_working(words, report, asker, explain(comparison, report, *args.explain))
    else:
        print_account(words, report, asker, each)
    return EXIT_CODES[report.verdict]


def read_files(words: Language, files: Sequence[str], expect: str | None = None) -> Copies:
    if len(set(map(printable, files))) < len(set(files)):
        raise DubitoError(Phrase("error.audit.names-alike"))
    if "-" in files and sys.stdin is None:
        raise DubitoError(Phrase("error.audit.no-input"))
    copies = Copies()
    with tqdm(desc=words("audit.checking"), unit="", delay=_PATIENCE, leave=False, disable=None) as bar:

        def progress(line: int, lines: int) -> None:
            bar.total = lines
            bar.update(line - bar.n)

        for file in dict.fromkeys(files):
            copies.add(file, sys.stdin.buffer if file == "-" else file, expect, progress)
    return copies


def each_alone(copies: Copies) -> dict[str, AuditReport]:
    """Empty unless there are several."""
    several = copies.readings if len(copies.readings) > 1 else {}
    return {printable(file): verdict_on(reading) for file, reading in several.items()}


def as_json(report: AuditReport, asker: Asker, each: Mapping[str, AuditReport]) -> dict[str, object]:
    fields = report.as_dict() | {"played_here": asker.presence == "played"}
    if each:
        fields["files"] = [
            {"file": name, "verdict": one.verdict, "code": one.code, "line": one.line}
            for name, one in each.items()
        ]
    return fields


def _is_piped() -> bool:
    """A script may leave an idle pipe on standard input, and that must not hang. Windows cannot tell."""
    stream = getattr(sys.stdin, "buffer", None)
    if isinstance(stream, io.BufferedReader) and not stream.isatty():
        with suppress(OSError):
            return bool(select.select([stream], [], [], _PATIENCE)[0] and stream.peek(1))
    return False


def _last_game(words: Language, home: Home) -> str:
    if not (games := newest_first(home.games)):
        raise DubitoError(Phrase("error.audit.no-game"))
    print(words("audit.last-game", path=games[0]), file=sys.stderr)
    return str(games[0])


def _write_page(
    words: Language, path: Path, comparison: Comparison, report: AuditReport, asker: Asker
) -> None:
    def tell(event: Event) -> str:
        assert report.replay is not None
        return narrate(words, event, onlooker(report.replay.rules, report.seats))

    working = explain(comparison, report, "cheat" if report.verdict == "cheating" else "deal")
    html = page(Language(words.code, page=True), report, asker, working, tell)
    try:
        if _holds_something_else(path):
            raise DubitoError(Phrase("error.audit.page-exists", path=path))
        path.write_bytes(html.encode())
    except OSError as error:
        raise DubitoError(Phrase("error.audit.page-unwritable", path=path, why=error)) from None
    print(words("audit.wrote", path=path), file=sys.stderr)


def _holds_something_else(path: Path) -> bool:
    """`dubito audit --html game.jsonl` is an easy slip, and would destroy the transcript."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(DOCTYPE)).lower() not in (b"", DOCTYPE.encode())
