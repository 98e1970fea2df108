"""`dubito completion`."""

import argparse


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = "Print a script that completes commands and options in your shell."
    parser.epilog = (
        'examples:\n  eval "$(dubito completion bash)"\n  dubito completion zsh > "${fpath[1]}/_dubito"'
    )
    parser.add_argument("shell", choices=("bash", "zsh", "tcsh"))


def run(args: argparse.Namespace) -> int:
    import shtab

    print(shtab.complete(args.build_parser(), shell=args.shell))
    return 0
