"""`dubito completion`."""

import argparse

from p2p_dubito.cli.language import command_language


def configure(parser: argparse.ArgumentParser) -> None:
    words = command_language()
    parser.description = words("cli.completion.about")
    parser.epilog = words("cli.completion.examples")
    parser.add_argument("shell", choices=("bash", "zsh", "tcsh"))


def run(args: argparse.Namespace) -> int:
    import shtab

    print(shtab.complete(args.build_parser(), shell=args.shell))
    return 0
