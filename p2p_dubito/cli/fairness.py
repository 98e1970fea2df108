"""`dubito fairness`: test many deals for uniformity."""

import argparse

from p2p_dubito.cli.house import add_rule_options
from p2p_dubito.cli.language import command_language

DEALS = 200
PLAYERS = 5  # leaves two cards over, so that there are discards to test


def configure(parser: argparse.ArgumentParser) -> None:
    words = command_language()
    parser.description = words("cli.fairness.about")
    parser.epilog = words("cli.fairness.examples")
    parser.add_argument(
        "folder", nargs="?", metavar=words("cli.value.folder"), help=words("cli.fairness.folder")
    )
    parser.add_argument("--deals", type=int, metavar="N", help=words("cli.fairness.deals", deals=DEALS))
    parser.add_argument(
        "--players", type=int, metavar="N", help=words("cli.fairness.players", players=PLAYERS)
    )
    parser.add_argument(
        "--honest",
        type=int,
        metavar="N",
        help=words("cli.fairness.honest"),
    )
    parser.add_argument("--details", action="store_true", help=words("cli.fairness.details"))
    parser.add_argument("--json", action="store_true", help=words("cli.fairness.json"))
    add_rule_options(parser)


def run(args: argparse.Namespace) -> int:
    from p2p_dubito.cli.fairness_report import fairness

    return fairness(command_language(), args, deals=DEALS, players=PLAYERS)
