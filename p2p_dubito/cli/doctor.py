"""`dubito doctor`."""

import argparse

from p2p_dubito.cli.language import command_language

_WIDTH = 80
_INDENT = " " * 9


def configure(parser: argparse.ArgumentParser) -> None:
    words = command_language()
    parser.description = words("cli.doctor.about")
    parser.epilog = words("cli.doctor.examples")
    parser.add_argument(
        "address", nargs="?", metavar=words("cli.value.host"), help=words("cli.doctor.address")
    )
    parser.add_argument("--interface", metavar=words("cli.value.address"), help=words("cli.interface"))


def run(args: argparse.Namespace) -> int:
    import textwrap

    import trio

    from p2p_dubito.net.doctor import examine
    from p2p_dubito.net.transport import Address

    def show(label: str, text: str) -> None:
        lines = textwrap.wrap(text, _WIDTH - len(_INDENT), break_long_words=False, break_on_hyphens=False)
        print(label.ljust(len(_INDENT)) + f"\n{_INDENT}".join(lines), flush=True)

    async def report() -> int:
        target = None if args.address is None else Address.parse(args.address)
        language, status = command_language(), 0
        async for finding in examine(args.interface, target):
            show(
                language(f"doctor.verdict.{finding.verdict}"),
                f"{language.say(finding.tried)}: {language.say(finding.found)}.",
            )
            if finding.advice:
                show("", " ".join(map(language.say, finding.advice)))
            status |= finding.verdict == "problem"
        return status

    return trio.run(report)
