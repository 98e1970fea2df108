"""`dubito audit`: repeat every check of a game from its transcript."""

import argparse
import re

from p2p_dubito.cli.language import command_language


def configure(parser: argparse.ArgumentParser) -> None:
    words = command_language()
    parser.description = words("cli.audit.about")
    parser.epilog = words("cli.audit.examples")
    parser.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help=words("cli.audit.files"),
    )
    parser.add_argument("--expect", metavar=words("cli.value.fingerprint"), help=words("cli.audit.expect"))
    parser.add_argument("--html", metavar="FILE", help=words("cli.audit.html"))
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help=words("cli.json"))
    form.add_argument(
        "--explain",
        type=_subject,
        metavar="deal|doubt:N",
        help=words("cli.audit.explain"),
    )


def run(args: argparse.Namespace) -> int:
    from p2p_dubito.cli.auditing import audit

    return audit(args)


def _subject(text: str) -> str | int:
    """The word "deal", or the number of a doubt."""
    words = command_language()
    if doubt := re.fullmatch("doubt[: ]?([0-9]{1,9})", text.lower()):
        return int(doubt[1])
    if text.lower() != "deal":
        raise argparse.ArgumentTypeError(words("cli.audit.explain.wrong"))
    return "deal"
