"""`dubito fairness`: test many deals for uniformity."""

import argparse

from p2p_dubito.cli.house import add_rule_options

DEALS = 200
PLAYERS = 5  # leaves two cards over, so that there are discards to test

_EPILOG = """\
exit codes:
  0  no sign of bias    1  biased    3  too few deals to say    2  a wrong call

examples:
  dubito fairness
  dubito fairness --honest 1          all seats but one fix their seeds and do not shuffle
  dubito fairness --honest 0 --deals 20       all seats do: see the alarm go off
  dubito fairness ~/games             the transcripts in a folder"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = "Run many real deals, or read transcripts, and test that the cards fall uniformly."
    parser.epilog = _EPILOG
    parser.add_argument(
        "folder", nargs="?", metavar="FOLDER", help="test the transcripts in it, not new deals"
    )
    parser.add_argument("--deals", type=int, metavar="N", help=f"how many new deals (default: {DEALS})")
    parser.add_argument("--players", type=int, metavar="N", help=f"seats at the table (default: {PLAYERS})")
    parser.add_argument(
        "--honest",
        type=int,
        metavar="N",
        help="how many seats play fair; the rest fix their seeds and do not shuffle (default: all)",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object, with all the counts")
    add_rule_options(parser)


def run(args: argparse.Namespace) -> int:
    from p2p_dubito.cli.studying import fairness

    return fairness(args)
