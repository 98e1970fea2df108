"""How fast Dubito is on this computer. docs/figures.md explains each figure.

    python -m tests.tools.benchmark [--quick] [--json] [--only PART]... [--against DUBITO]

--quick takes fewer samples and leaves out the long game. --against names the `dubito` command of another
installation, which the part "commands" then measures too, in turns with this one. Nothing
is sent beyond this computer.
"""

import argparse
import json
import os
import platform
import shutil
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from tests.benchmarks import bots, commands, deal, evening, phones, tables
from tests.benchmarks.figures import Figures

PARTS = {
    "deal": deal.measure,
    "table": tables.measure,
    "long-game": tables.measure_long_game,
    "listing": tables.measure_listing,
    "bots": bots.measure,
    "phones": phones.measure,
    "commands": commands.measure,
    "evening": evening.measure,
    "past-games": commands.measure_past_games,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--only", action="append", choices=PARTS)
    parser.add_argument("--against", metavar="DUBITO")
    options = parser.parse_args()
    if options.against and not shutil.which(options.against):
        parser.error(f"--against needs a command, and {options.against} is none")
    other = options.against and os.path.abspath(shutil.which(options.against))
    parts = PARTS | {"commands": partial(commands.measure, other=other)}
    figures = Figures()
    with tempfile.TemporaryDirectory() as bytecode:
        _cache_bytecode(bytecode)
        for name in options.only or [name for name in PARTS if not (options.quick and name == "long-game")]:
            began = time.monotonic()
            print(f"Measuring: {name}", end="", file=sys.stderr, flush=True)
            with tempfile.TemporaryDirectory() as folder:
                parts[name](figures, Path(folder), options.quick)
            print(f" ({time.monotonic() - began:.0f} s)", file=sys.stderr)
    machine = f"{platform.platform(terse=True)}, {platform.machine()}, Python {platform.python_version()}"
    print(json.dumps(figures.summary() | {"machine": machine}) if options.json else f"{machine}\n{figures}")


def _cache_bytecode(folder):
    """As in any installation, even where the environment or a read-only checkout would prevent it."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.setdefault("PYTHONPYCACHEPREFIX", folder)
    commands.to_hand(Path(folder, "home"), "practice")


if __name__ == "__main__":
    main()
