"""The arguments of every command that takes a seat."""

import argparse
import math

from p2p_dubito.cli.house import add_rule_options

_DAY = 86_400
# Given before the command, an option must survive the command's own default.
_UNSET = argparse.SUPPRESS
_DEFAULTS = dict.fromkeys(("name", "ui", "interface", "transcript", "pause", "code", "turn_time"))


class _Levels(tuple[str, ...]):
    """The levels that a shell completes. Anything written as module:Class passes too."""

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or ":" in str(name)


def configure_front_door(parser: argparse.ArgumentParser) -> None:
    _add_name(parser)
    _add_screen_options(parser)
    _add_interface(parser)
    _add_saving_and_pause(parser)
    parser.set_defaults(**_DEFAULTS, no_open=False, bot=False, bot_level="normal")


def configure_practice(parser: argparse.ArgumentParser) -> None:
    parser.description = "Play against bots. It is the full protocol, and needs no network."
    parser.epilog = "examples:\n  dubito practice\n  dubito practice --players 3 --bot-level hard --rules fun"
    parser.add_argument(
        "--players", type=int, default=4, metavar="N", help="seats, yours included (default: 4)"
    )
    _add_seat_options(parser)
    _add_table_options(parser)
    _add_interface(parser, argparse.SUPPRESS)  # harmless here, and scripts pass it to every command


def configure_host(parser: argparse.ArgumentParser) -> None:
    parser.description = "Open a table that others on this network can find."
    parser.epilog = (
        "examples:\n  dubito host\n  dubito host --table Kitchen --players 4 --bots 1\n"
        '  dubito host --rules italian --code "green olives"'
    )
    parser.add_argument("--table", metavar="NAME", help="the table's name (default: yours)")
    parser.add_argument(
        "--players",
        type=int,
        metavar="N",
        help="start when N seats are taken, bots included (default: when you say so)",
    )
    parser.add_argument("--bots", type=int, default=0, metavar="N", help="seat N bots")
    parser.add_argument("--port", type=int, default=0, metavar="P", help="listen on this TCP port")
    parser.add_argument("--code", metavar="PHRASE", help="admit only those who know this phrase")
    parser.add_argument("--no-spectators", action="store_true", help="let nobody watch")
    _add_interface(parser)
    _add_seat_options(parser)
    _add_table_options(parser)


def configure_join(parser: argparse.ArgumentParser) -> None:
    parser.description = "Sit down at a table. With no argument, wait for one: the only one, or your choice."
    parser.epilog = (
        "examples:\n  dubito join\n  dubito join Kitchen --name Ada\n  dubito join 192.168.1.20:4000"
    )
    _add_target(parser)
    _add_seat_options(parser)


def configure_watch(parser: argparse.ArgumentParser) -> None:
    parser.description = "Follow a game, verifying every message and seeing no hands."
    parser.epilog = "examples:\n  dubito watch\n  dubito watch Kitchen --transcript game.jsonl"
    _add_target(parser)
    _add_name(parser, argparse.SUPPRESS)
    _add_screen_options(parser)
    _add_transcript(parser)


def configure_resume(parser: argparse.ArgumentParser) -> None:
    parser.description = "Go back to an unfinished game, with the same hand. By default, the latest."
    parser.epilog = "examples:\n  dubito resume\n  dubito resume Kitchen --name Ada"
    parser.add_argument("game", nargs="?", help="its table's name, its fingerprint, or its journal file")
    _add_interface(parser)
    _add_seat_options(parser)


def run(args: argparse.Namespace) -> int:
    from p2p_dubito.cli.playing import take_seat

    return take_seat(args)


def _add_target(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", nargs="?", metavar="TABLE|HOST:PORT", help="a table's name or address")
    parser.add_argument("--code", metavar="PHRASE", help="the code of a private table")
    _add_interface(parser)


def _add_name(parser: argparse.ArgumentParser, meaning: str = "your name at the table") -> None:
    parser.add_argument("--name", default=_UNSET, help=meaning)


def _add_interface(
    parser: argparse.ArgumentParser, meaning: str = "use only this address of this computer"
) -> None:
    parser.add_argument("--interface", default=_UNSET, metavar="ADDRESS", help=meaning)


def _add_screen_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--ui", default=_UNSET, choices=("web", "terminal"), help="default: the browser if there is a desktop"
    )
    parser.add_argument(
        "--no-open", default=_UNSET, action="store_true", help="print the page's address without opening it"
    )


def _add_transcript(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--transcript", default=_UNSET, metavar="FILE", help="save the transcript here too")


def _add_saving_and_pause(parser: argparse.ArgumentParser) -> None:
    _add_transcript(parser)
    parser.add_argument(
        "--pause", default=_UNSET, type=_seconds, metavar="SECONDS", help="bots' thinking time; 0 is flat out"
    )


def _add_seat_options(parser: argparse.ArgumentParser) -> None:
    _add_name(parser)
    _add_screen_options(parser)
    _add_saving_and_pause(parser)
    parser.add_argument("--bot", action="store_true", help="a bot plays your seat, and nothing is asked")
    parser.add_argument(
        "--bot-level",
        choices=_Levels(("easy", "normal", "hard")),
        default="normal",
        metavar="LEVEL",
        help="easy, normal (default), hard or module:Class",
    )
    parser.add_argument(
        "--turn-time", type=_seconds, metavar="SECONDS", help="move for an idle player after this long"
    )


def _add_table_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--doubt-time", type=_seconds, metavar="SECONDS", help="the least time to doubt a play (default: 3)"
    )
    parser.add_argument(
        "--grace", type=_seconds, metavar="SECONDS", help="the wait for a silent player (default: 120)"
    )
    parser.add_argument("--keep-hands-secret", action="store_true", help="disclose no hands after the game")
    add_rule_options(parser)


def _seconds(text: str) -> float:
    try:
        seconds = float(text.replace(",", "."))
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds <= _DAY:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds from 0 to {_DAY}")
    return seconds
