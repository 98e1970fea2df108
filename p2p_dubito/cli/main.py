"""The `dubito` command. Each subcommand imports what it needs only when it runs, so that help is instant."""

import argparse
import io
import os
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from p2p_dubito.cli import arena, audit, completion, doctor, fairness, house, play, tables
from p2p_dubito.cli.failure import guarded
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Language
from p2p_dubito.i18n.system import system_language
from p2p_dubito.text import printable
from p2p_dubito.version import GAME_VERSION, __version__

WRONG_CALL = 2
PIPE_CLOSED = 141

_Configure = Callable[[argparse.ArgumentParser], None]
_COMMANDS: dict[str, tuple[str, _Configure, Callable[[argparse.Namespace], int]]] = {
    "practice": ("play against bots, with no network", play.configure_practice, play.run),
    "host": ("open a table", play.configure_host, play.run),
    "join": ("sit down at a table", play.configure_join, play.run),
    "resume": ("go back to an unfinished game", play.configure_resume, play.run),
    "watch": ("follow a game as a spectator", play.configure_watch, play.run),
    "tables": ("list the tables nearby", tables.configure, tables.run),
    "rules": ("explain the game and the house rules", house.configure, house.run),
    "audit": ("check that a game was fair", audit.configure, audit.run),
    "fairness": ("test many deals for bias", fairness.configure, fairness.run),
    "arena": ("play bots against each other", arena.configure, arena.run),
    "doctor": ("find out why computers do not see each other", doctor.configure, doctor.run),
    "completion": ("print a script for completion in your shell", completion.configure, completion.run),
}
_EXAMPLES = """\
examples:
  dubito                            the front door: tables nearby, host or practice
  dubito practice                   you against three bots
  dubito host --players 3 --bots 1  a game with one friend and one bot
  dubito join                       sit down at the table nearby
  dubito audit                      check your last game

`dubito COMMAND --help` says more."""


class _Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, **options: object) -> None:
        # Without abbreviations, a new flag can never break a command line that works today.
        super().__init__(prog, allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter)

    def error(self, message: str) -> NoReturn:
        self.exit(WRONG_CALL, f"{self.prog}: {printable(message)}\nSee `{self.prog} --help`.\n")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser("dubito")
    parser.description = "Dubito, the bluffing card game, on a LAN with no server and a provably fair deal."
    parser.epilog = _EXAMPLES
    parser.add_argument(
        "--version", action="version", version=f"dubito {__version__} (protocol {GAME_VERSION})"
    )
    play.configure_front_door(parser)
    parser.set_defaults(run=play.run, build_parser=build_parser)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", title="commands", prog="dubito")
    for name, (summary, configure, run) in _COMMANDS.items():
        command = commands.add_parser(name, help=summary)
        configure(command)
        command.set_defaults(run=run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    return guarded(lambda: _run(arguments))


def _run(arguments: Sequence[str] | None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        args = build_parser().parse_args(arguments)
        status: int = args.run(args)
        print(end="", flush=True)
    except DubitoError as error:
        told = Language(system_language()).say(error.phrase) if error.phrase else str(error)
        print(*map(printable, f"dubito: {told}".splitlines()), sep="\n", file=sys.stderr)
        return WRONG_CALL
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python complains once more as it exits
        return PIPE_CLOSED
    return status
