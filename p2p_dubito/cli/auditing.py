"""What `dubito audit` does. It is apart from the options so that `--help` never loads the cryptography."""

import argparse
import io
import json
import os
import select
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace
from tqdm import tqdm

from p2p_dubito.app.home import Home
from p2p_dubito.audit import account
from p2p_dubito.audit.check import read_expectation, report_on, verdict_on
from p2p_dubito.audit.compare import compare, read_copies
from p2p_dubito.audit.explain import HashCheck, NotInTranscript, Working, explain_deal, explain_doubt
from p2p_dubito.audit.lines import Pool
from p2p_dubito.audit.page import DOCTYPE, page
from p2p_dubito.audit.reading import Chain, Reading, read
from p2p_dubito.audit.report import EXIT_CODES, AuditReport, Verdict
from p2p_dubito.cli.printing import say, show
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Language
from p2p_dubito.rules.events import Event
from p2p_dubito.text import printable
from p2p_dubito.ui.terminal.layout import Style, columns, paint
from p2p_dubito.ui.words.narration import narrate, onlooker

_COLOURS: dict[Verdict, Style] = {
    "valid": "green",
    "cheating": "red",
    "unfinished": "yellow",
    "damaged": "magenta",
}
_HOW_TO_CHECK = "Paste a printf line into a shell: it must print the hash that stands above it."
_PATIENCE = 0.5  # seconds before a progress bar appears, and for a pipe to show that it holds something


def audit(args: argparse.Namespace) -> int:
    expect = None if args.expect is None else read_expectation(args.expect)
    files = dict.fromkeys(args.files or ["-" if _is_piped() else _last_game()])
    copies = read_copies(files, lambda file, pool: _read(file, expect, pool))
    copies = {printable(file): copy for file, copy in copies.items()}
    if len(copies) < len(files):
        raise DubitoError("Two of these names differ only in characters that cannot be shown. Rename one.")
    file, reading, rival = compare(copies)
    report = report_on(reading)
    if rival:
        fork = f"The copies fork: the first message is line {rival[1]} of {rival[0]}."
        report = replace(report, reason=f"{report.reason} {fork}")
    each = {}
    if len(copies) > 1:
        report = replace(report, file=file)
        each = {name: verdict_on(copy) for name, copy in copies.items()}
    if args.html is not None:
        _write_page(Path(args.html), report, reading.chain, expected=expect is not None)
    if args.json:
        _print_json(report, each)
    elif args.explain is not None:
        _print_working(report, reading.chain, args.explain)
    else:
        _print_account(report, each, expected=expect is not None)
    return EXIT_CODES[report.verdict]


def _is_piped() -> bool:
    """A script may leave an idle pipe on standard input, and that must not hang. Windows cannot tell."""
    stream = getattr(sys.stdin, "buffer", None)
    if isinstance(stream, io.BufferedReader) and not stream.isatty():
        with suppress(OSError):
            return bool(select.select([stream], [], [], _PATIENCE)[0] and stream.peek(1))
    return False


def _last_game() -> str:
    if not (games := Home().past_games()):
        raise DubitoError(
            "No game has been saved on this computer yet. Name a transcript (dubito audit FILE), "
            "or play one first (dubito practice)."
        )
    print(f"Your last game: {printable(str(games[0].path))}", file=sys.stderr)
    return os.fspath(games[0].path)


def _read(file: str, expect: str | None, pool: Pool) -> Reading:
    if file == "-" and sys.stdin is None:
        raise DubitoError("Standard input is closed. Give the path of a transcript file.")
    with tqdm(desc="Checking", unit=" lines", delay=_PATIENCE, leave=False, disable=None) as bar:

        def progress(line: int, lines: int) -> None:
            bar.total = lines
            bar.update(line - bar.n)

        return read(sys.stdin.buffer if file == "-" else file, expect, progress, pool)


def _print_json(report: AuditReport, each: Mapping[str, AuditReport]) -> None:
    fields = report.as_dict()
    if each:
        fields["files"] = [
            {"file": name, "verdict": one.verdict, "code": one.code, "line": one.line}
            for name, one in each.items()
        ]
    print(json.dumps(fields))  # in ASCII, which every console and pipe carries unharmed


def _verdict(report: AuditReport) -> str:
    return f"{paint(report.verdict.upper(), 'bold', _COLOURS[report.verdict])}. {account.headline(report)}"


def _print_account(report: AuditReport, each: Mapping[str, AuditReport], *, expected: bool) -> None:
    say(_verdict(report))
    if advice := account.advice(report):
        say(advice)
    if each:
        _heading(f"{len(each)} copies, each taken alone")
        for name, one in each.items():
            where = f" at line {one.line}" if one.line else f" after {account.counted(one.plays, 'play')}"
            say(f"{name}: {one.verdict}{where}{' (reported here)' if name == report.file else ''}", "  ")
        if report.verdict in ("valid", "unfinished"):
            say("No message in one conflicts with a message in another.", "  ")
    _print_points("The game", account.facts(report))
    _print_points("What was checked", account.checks(report), paint("✓ ", "green"))
    if report.hands:
        hidden = [f"({account.why_hidden(report)})"]
        hands = [(name, report.hands.get(name, hidden)) for name in report.players]
        hands += [("Left over", report.discarded or hidden)] if report.discarded_count else []
        _print_points("The deal", [(name, " ".join(cards)) for name, cards in hands])
    elif report.replay:
        _print_points("The deal", [("Every hand", account.why_hidden(report))])
    if limits := account.limits(report, expected=expected):
        _heading("What a transcript cannot show")
        for limit in limits:
            say(limit, "  - ")


def _heading(title: str) -> None:
    show("", paint(title, "bold"))


def _print_points(title: str, points: Iterable[tuple[str, str]], mark: str = "") -> None:
    if rows := [(mark + label, text) for label, text in points]:
        _heading(title)
        widest = max(columns(label) for label, _ in rows)
        for label, text in rows:
            say(text, f"  {label}{' ' * (widest - columns(label))}  ", " " * (widest + 4))


def _working(report: AuditReport, chain: Chain | None, subject: str | int) -> Working:
    if chain is None or report.verdict == "damaged":
        return []
    try:
        return explain_doubt(chain, subject) if isinstance(subject, int) else explain_deal(chain, report)
    except NotInTranscript as missing:
        if report.verdict == "valid":
            raise
        return [str(missing)]  # the verdict matters more than the call


def _print_working(report: AuditReport, chain: Chain | None, subject: str | int) -> None:
    """All but the commands is a shell comment, so that no player's name is ever run."""
    working = _working(report, chain, subject)
    say(_verdict(report), "# ", "# ")
    if any(isinstance(part, HashCheck) for part in working):
        say(_HOW_TO_CHECK, "# ", "# ")
    for part in working:
        show("")
        if isinstance(part, HashCheck):
            say(f"{part.label}:", "# ", "# ")
            show(f"# {paint(part.digest.hex(), 'green')}", paint(part.command, "cyan"))
        else:
            say(part, "# ", "# ")


def _write_page(path: Path, report: AuditReport, chain: Chain | None, *, expected: bool) -> None:
    def tell(event: Event) -> str:
        return narrate(english, event, spectator)

    if chain:
        english, spectator = Language("en"), onlooker(chain.state.rules, chain.charter.names)
    html = page(report, expected=expected, working=_working(report, chain, "deal"), narrate=tell)
    name = printable(str(path))
    try:
        if _holds_something_else(path):
            raise DubitoError(f"{name} exists and is not a web page, so it is kept. Give --html a new name.")
        path.write_bytes(html.encode())
    except OSError as error:
        raise DubitoError(f"Cannot write {name}: {error.strerror}. Give --html another place.") from None
    print(f"Wrote {name}", file=sys.stderr)


def _holds_something_else(path: Path) -> bool:
    """`dubito audit --html game.jsonl` is an easy slip, and would destroy the transcript."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(DOCTYPE)).lower() not in (b"", DOCTYPE.encode())
