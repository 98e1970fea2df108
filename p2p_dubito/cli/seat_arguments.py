"""The arguments of every command that takes a seat."""

import argparse
import math

from p2p_dubito.cli.house import add_rule_options
from p2p_dubito.cli.language import command_language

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
    _add_network_options(parser)
    _add_saving_and_pause(parser)
    parser.set_defaults(
        **_DEFAULTS, no_open=False, bot=False, games=1, bot_level="normal", phones=False, phone_port=0
    )


def configure_practice(parser: argparse.ArgumentParser) -> None:
    words = command_language()
    parser.description = words("cli.practice.about")
    parser.epilog = words("cli.practice.examples")
    parser.add_argument("--players", type=int, default=4, metavar="N", help=words("cli.practice.players"))
    _add_seat_options(parser)
    _add_table_options(parser)
    _add_interface(parser, argparse.SUPPRESS)  # harmless here, and scripts pass it to every command


def configure_host(parser: argparse.ArgumentParser) -> None:
    words = command_language()
    parser.description = words("cli.host.about")
    parser.epilog = words("cli.host.examples")
    parser.add_argument("--table", metavar=words("cli.value.name"), help=words("cli.host.table"))
    parser.add_argument(
        "--players",
        type=int,
        metavar="N",
        help=words("cli.host.players"),
    )
    parser.add_argument("--bots", type=int, default=0, metavar="N", help=words("cli.host.bots"))
    parser.add_argument("--port", type=int, default=0, metavar="P", help=words("cli.host.port"))
    parser.add_argument("--code", metavar=words("cli.value.phrase"), help=words("cli.host.code"))
    parser.add_argument("--no-spectators", action="store_true", help=words("cli.host.no-spectators"))
    _add_network_options(parser)
    _add_seat_options(parser)
    _add_table_options(parser)


def configure_join(parser: argparse.ArgumentParser) -> None:
    words = command_language()
    parser.description = words("cli.join.about")
    parser.epilog = words("cli.join.examples")
    _add_target(parser)
    _add_seat_options(parser)


def configure_watch(parser: argparse.ArgumentParser) -> None:
    words = command_language()
    parser.description = words("cli.watch.about")
    parser.epilog = words("cli.watch.examples")
    _add_target(parser)
    _add_name(parser, argparse.SUPPRESS)
    _add_screen_options(parser)
    _add_transcript(parser)


def configure_resume(parser: argparse.ArgumentParser) -> None:
    words = command_language()
    parser.description = words("cli.resume.about")
    parser.epilog = words("cli.resume.examples")
    parser.add_argument("game", nargs="?", metavar=words("cli.value.game"), help=words("cli.resume.game"))
    _add_network_options(parser)
    _add_seat_options(parser)


def run(args: argparse.Namespace) -> int:
    from p2p_dubito.cli.take_seat import take_seat

    return take_seat(args)


def _add_target(parser: argparse.ArgumentParser) -> None:
    words = command_language()
    parser.add_argument("target", nargs="?", metavar=words("cli.value.table"), help=words("cli.seat.target"))
    parser.add_argument("--code", metavar=words("cli.value.phrase"), help=words("cli.seat.code"))
    _add_network_options(parser)


def _add_name(parser: argparse.ArgumentParser, meaning: str | None = None) -> None:
    words = command_language()
    parser.add_argument(
        "--name", default=_UNSET, metavar=words("cli.value.name"), help=meaning or words("cli.seat.name")
    )


def _add_network_options(parser: argparse.ArgumentParser) -> None:
    words = command_language()
    _add_interface(parser)
    parser.add_argument("--phones", default=_UNSET, action="store_true", help=words("cli.phones"))
    parser.add_argument("--phone-port", default=_UNSET, type=int, metavar="P", help=words("cli.phone-port"))


def _add_interface(parser: argparse.ArgumentParser, meaning: str | None = None) -> None:
    words = command_language()
    parser.add_argument(
        "--interface",
        default=_UNSET,
        metavar=words("cli.value.address"),
        help=meaning or words("cli.interface"),
    )


def _add_screen_options(parser: argparse.ArgumentParser) -> None:
    words = command_language()
    parser.add_argument("--ui", default=_UNSET, choices=("web", "terminal"), help=words("cli.seat.ui"))
    parser.add_argument("--no-open", default=_UNSET, action="store_true", help=words("cli.seat.no-open"))


def _add_transcript(parser: argparse.ArgumentParser) -> None:
    words = command_language()
    parser.add_argument("--transcript", default=_UNSET, metavar="FILE", help=words("cli.seat.transcript"))


def _add_saving_and_pause(parser: argparse.ArgumentParser) -> None:
    words = command_language()
    _add_transcript(parser)
    parser.add_argument(
        "--pause",
        default=_UNSET,
        type=_seconds,
        metavar=words("cli.value.seconds"),
        help=words("cli.seat.pause"),
    )


def _add_seat_options(parser: argparse.ArgumentParser) -> None:
    words = command_language()
    _add_name(parser)
    _add_screen_options(parser)
    _add_saving_and_pause(parser)
    parser.add_argument("--bot", action="store_true", help=words("cli.seat.bot"))
    parser.add_argument("--games", type=_count, default=1, metavar="N", help=words("cli.seat.games"))
    parser.add_argument(
        "--bot-level",
        choices=_Levels(("easy", "normal", "hard")),
        default="normal",
        metavar=words("cli.value.level"),
        help=words("cli.seat.bot-level"),
    )
    parser.add_argument(
        "--turn-time", type=_seconds, metavar=words("cli.value.seconds"), help=words("cli.seat.turn-time")
    )


def _add_table_options(parser: argparse.ArgumentParser) -> None:
    words = command_language()
    parser.add_argument(
        "--doubt-time", type=_seconds, metavar=words("cli.value.seconds"), help=words("cli.seat.doubt-time")
    )
    parser.add_argument(
        "--grace", type=_seconds, metavar=words("cli.value.seconds"), help=words("cli.seat.grace")
    )
    parser.add_argument("--keep-hands-secret", action="store_true", help=words("cli.seat.keep-hands-secret"))
    add_rule_options(parser)


def _count(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text) > 0):
        raise argparse.ArgumentTypeError(command_language()("cli.not-a-count", text=repr(text)))
    return int(text)


def _seconds(text: str) -> float:
    words = command_language()
    try:
        seconds = float(text.replace(",", "."))
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds <= _DAY:
        raise argparse.ArgumentTypeError(words("cli.seconds.wrong", text=repr(text), most=_DAY))
    return seconds
