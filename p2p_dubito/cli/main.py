"""The `dubito` command. Each subcommand imports what it needs only when it runs, so that help is instant."""

import argparse
import io
import os
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from p2p_dubito.cli import (
    arena,
    audit,
    cheats,
    completion,
    doctor,
    fairness,
    games,
    house,
    seat_arguments,
    tables,
)
from p2p_dubito.cli.failure import guarded
from p2p_dubito.cli.language import command_language, translated_argparse
from p2p_dubito.errors import DubitoError
from p2p_dubito.text import printable
from p2p_dubito.version import GAME_VERSION, __version__

WRONG_CALL = 2
PIPE_CLOSED = 141

_Configure = Callable[[argparse.ArgumentParser], None]
_COMMANDS: dict[str, tuple[_Configure, Callable[[argparse.Namespace], int]]] = {
    "practice": (seat_arguments.configure_practice, seat_arguments.run),
    "host": (seat_arguments.configure_host, seat_arguments.run),
    "join": (seat_arguments.configure_join, seat_arguments.run),
    "resume": (seat_arguments.configure_resume, seat_arguments.run),
    "watch": (seat_arguments.configure_watch, seat_arguments.run),
    "tables": (tables.configure, tables.run),
    "games": (games.configure, games.run),
    "rules": (house.configure, house.run),
    "audit": (audit.configure, audit.run),
    "fairness": (fairness.configure, fairness.run),
    "cheats": (cheats.configure, cheats.run),
    "arena": (arena.configure, arena.run),
    "doctor": (doctor.configure, doctor.run),
    "completion": (completion.configure, completion.run),
}
_WITH_A_LOG = ("practice", "host", "join", "resume", "watch", "tables", "doctor")


class _Parser(argparse.ArgumentParser):
    """Answers a wrong call with one line and a pointer to the help, not with the whole usage."""

    def __init__(self, prog: str, **options: object) -> None:
        # Without abbreviations, a new flag can never break a command line that works today.
        super().__init__(prog, allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter)

    def error(self, message: str) -> NoReturn:
        self.exit(WRONG_CALL, command_language()("cli.wrong-call", command=self.prog, why=message) + "\n")


def build_parser() -> argparse.ArgumentParser:
    words = command_language()
    parser = _Parser("dubito")
    parser.description = words("cli.about")
    parser.epilog = words("cli.examples")
    parser.add_argument(
        "--version",
        help=words("cli.version"),
        action="version",
        version=f"dubito {__version__} (protocol {GAME_VERSION})",
    )
    seat_arguments.configure_front_door(parser)
    _add_verbose(parser)
    parser.set_defaults(run=seat_arguments.run, build_parser=build_parser, verbose=False)
    commands = parser.add_subparsers(
        dest="command", metavar=words("cli.value.command"), title=words("cli.commands"), prog="dubito"
    )
    for name, (configure, run) in _COMMANDS.items():
        command = commands.add_parser(name, help=words(f"cli.command.{name}"))
        configure(command)
        if name in _WITH_A_LOG:
            _add_verbose(command)
        command.set_defaults(run=run)
    return parser


def _add_verbose(parser: argparse.ArgumentParser) -> None:
    meaning = command_language()("cli.verbose")
    parser.add_argument("-v", "--verbose", action="store_true", default=argparse.SUPPRESS, help=meaning)


def main(arguments: Sequence[str] | None = None) -> int:
    return guarded(lambda: _run(arguments))


def _run(arguments: Sequence[str] | None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        with translated_argparse(command_language()):
            args = build_parser().parse_args(arguments)
        from p2p_dubito.logs import logging_to_stderr  # only now, since help has no use for `logging`

        with logging_to_stderr(verbose=args.verbose):
            status: int = args.run(args)
        print(end="", flush=True)
    except DubitoError as error:
        told = command_language().say(error.phrase) if error.phrase else str(error)
        print(*map(printable, f"dubito: {told}".splitlines()), sep="\n", file=sys.stderr)
        return WRONG_CALL
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python complains once more as it exits
        return PIPE_CLOSED
    return status
