"""`dubito cheats`: watch a trick being tried, and caught."""

import argparse

from p2p_dubito.cli.language import command_language


def configure(parser: argparse.ArgumentParser) -> None:
    words = command_language()
    parser.description = words("cli.cheats.about")
    parser.epilog = words("cli.cheats.examples")
    which = parser.add_mutually_exclusive_group()
    which.add_argument("name", nargs="?", metavar=words("cli.value.name"), help=words("cli.cheats.name"))
    which.add_argument("--all", action="store_true", help=words("cli.cheats.all"))
    parser.add_argument("--transcript", metavar="FILE", help=words("cli.cheats.transcript"))


def run(args: argparse.Namespace) -> int:
    from p2p_dubito.cli.cheats_demo import list_cheats, show_cheat

    if args.name is None:
        list_cheats(command_language(), everything=args.all)
    else:
        show_cheat(command_language(), args.name, args.transcript)
    return 0
