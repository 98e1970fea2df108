"""`dubito audit`: repeat every check of a game from its transcript."""

import argparse
import re

_EPILOG = """\
verdicts and exit codes:
  0  valid        complete and countersigned, and every check holds
  1  cheating     a player's own signed messages show it
  3  unfinished   sound as far as it goes
  4  damaged      altered, not a transcript, or not the game expected; nobody is blamed
  2  (a wrong call)

examples:
  dubito audit                          your last game
  dubito audit game.jsonl --expect 7K2QD-0XW4M-9ZB1T-C5HRA
  dubito audit mine.jsonl yours.jsonl   compare two players' copies
  dubito audit --explain doubt:3
  dubito audit --html report.html"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = "Repeat every check of a game from its transcript, with no network."
    parser.epilog = _EPILOG
    parser.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help="a transcript of up to 128 MiB, or several of one game; - is standard input "
        "(default: your last game)",
    )
    parser.add_argument(
        "--expect", metavar="FINGERPRINT", help="the fingerprint or id that the game must have"
    )
    parser.add_argument("--html", metavar="FILE", help="also write a self-contained page, with the replay")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print one JSON object")
    form.add_argument(
        "--explain",
        type=_subject,
        metavar="deal|doubt:N",
        help="show the working, with sha256sum lines that check the commitments without this program",
    )


def run(args: argparse.Namespace) -> int:
    from p2p_dubito.cli.auditing import audit

    return audit(args)


def _subject(text: str) -> str | int:
    """The word "deal", or the number of a doubt."""
    if doubt := re.fullmatch("doubt[: ]?([0-9]{1,9})", text.lower()):
        return int(doubt[1])
    if text.lower() != "deal":
        raise argparse.ArgumentTypeError("give deal, or doubt:N for the Nth doubt, such as doubt:1")
    return "deal"
