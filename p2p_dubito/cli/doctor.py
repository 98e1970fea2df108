"""`dubito doctor`."""

import argparse

_WIDTH = 80
_INDENT = " " * 9


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = "Check the network, and say what to do next. Exits with 1 if it finds a problem."
    parser.epilog = "examples:\n  dubito doctor\n  dubito doctor 192.168.1.20:4000"
    parser.add_argument("address", nargs="?", metavar="HOST:PORT", help="also call the table there")
    parser.add_argument("--interface", metavar="ADDRESS", help="use only this address of this computer")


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
        status = 0
        async for finding in examine(args.interface, target):
            show(finding.verdict, f"{finding.tried}: {finding.found}.")
            if finding.advice:
                show("", finding.advice)
            status |= finding.verdict == "problem"
        return status

    return trio.run(report)
