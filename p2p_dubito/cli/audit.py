"""`dubito audit`: repeat every check of a game from its transcript."""

import argparse
import os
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
        metavar="deal|doubt:N|shuffle[:N]|cheat",
        help=words("cli.audit.explain"),
    )


def run(args: argparse.Namespace) -> int:
    from p2p_dubito.cli.audit_folder import audit_folder
    from p2p_dubito.cli.audit_game import audit_game

    in_folder = any(file != "-" and os.path.isdir(file) for file in args.files)
    return (audit_folder if in_folder else audit_game)(command_language(), args)


def _subject(text: str) -> tuple[str, int]:
    """What to explain, and which one of them."""
    if text.lower() in ("deal", "cheat", "shuffle"):
        return text.lower(), 1
    if numbered := re.fullmatch("(doubt|shuffle)[: ]?([0-9]{1,9})", text.lower()):
        return numbered[1], int(numbered[2])
    raise argparse.ArgumentTypeError(command_language()("cli.audit.explain.wrong"))
