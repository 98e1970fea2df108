"""`dubito doctor`."""

import argparse
import os
import sys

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
    parser.add_argument("--phones", action="store_true", help=words("cli.doctor.phones"))
    parser.add_argument("--phone-port", type=int, default=0, metavar="P", help=words("cli.phone-port"))


def run(args: argparse.Namespace) -> int:
    import textwrap

    import trio

    from p2p_dubito.net.channel.transport import Address
    from p2p_dubito.net.discovery.doctor import Finding, examine

    def show(label: str, text: str) -> None:
        lines = textwrap.wrap(text, _WIDTH - len(_INDENT), break_long_words=False, break_on_hyphens=False)
        print(label.ljust(len(_INDENT)) + f"\n{_INDENT}".join(lines), flush=True)

    def tell(finding: Finding) -> bool:
        """Whether it is a problem."""
        show(
            words(f"doctor.verdict.{finding.verdict}"),
            f"{words.say(finding.tried)}: {words.say(finding.found)}.",
        )
        if finding.advice:
            show("", " ".join(map(words.say, finding.advice)))
        return finding.verdict == "problem"

    async def report() -> int:
        target = None if args.address is None else Address.parse(args.address)
        problems = [tell(finding) async for finding in examine(args.interface, target)]
        if args.phones:
            from p2p_dubito.ui.web.phones.doctor import check_phone

            problems.append(tell(await check_phone(args.interface, args.phone_port, _show_code)))
        return int(any(problems))

    words = command_language()
    return trio.run(report)


def _show_code(address: str) -> None:
    from p2p_dubito.ui.web.phones.qr import qr_blocks

    code = qr_blocks(
        address, colour=sys.stdout.isatty() and os.name != "nt" and not os.environ.get("NO_COLOR")
    )
    print("", *code, command_language()("doctor.phone.scan"), address, "", sep="\n", flush=True)
