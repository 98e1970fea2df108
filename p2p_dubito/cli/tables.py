"""`dubito tables`."""

import argparse
import sys
from typing import TYPE_CHECKING

from p2p_dubito.i18n import Phrase

if TYPE_CHECKING:
    from p2p_dubito.net.listing import Nearby


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = "List the tables on this network that answer."
    parser.epilog = "examples:\n  dubito tables\n  dubito tables --json"
    parser.add_argument("--json", action="store_true", help="print a list of objects")
    parser.add_argument("--interface", metavar="ADDRESS", help="use only this address of this computer")


def run(args: argparse.Namespace) -> int:
    import json

    import trio

    tables, problem = trio.run(_look, args.interface)
    if problem:
        print(problem, file=sys.stderr)
    if args.json:
        print(json.dumps([_as_object(table) for table in tables], indent=2))
    else:
        nothing = "No tables found. `dubito host` opens one; `dubito doctor` checks the network."
        print("\n".join(map(_in_words, tables)) or nothing)
    return 0


async def _look(interface: str | None) -> tuple[list["Nearby"], Phrase | None]:
    from p2p_dubito.net.discovery import open_discovery

    async with open_discovery(interface) as discovery:
        await discovery.look()
        return discovery.tables(), discovery.problem


def _as_object(table: "Nearby") -> dict[str, object]:
    from msgspec.structs import asdict

    return {"table": table.info.table, "address": str(table.addresses[0])} | asdict(table.info)


def _in_words(table: "Nearby") -> str:
    info = table.info
    seated = f"{len(info.players)} of {info.seats}" if info.seats else str(len(info.players))
    state = ("playing" if info.game else f"{seated} seated") + (", private" if info.private else "")
    line = f"{info.table} ({state}): {', '.join(info.players)}"
    if info.game and not info.spectators:
        return line
    command = f"dubito {'watch' if info.game else 'join'} {table.addresses[0].for_shell()}"
    return f"{line}\n  {command}{' --code PHRASE' if info.private else ''}"
