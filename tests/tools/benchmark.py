"""How fast Dubito is on this computer. docs/figures.md explains each figure.

    python -m tests.tools.benchmark [--quick] [--json] [--only PART]...

--quick takes fewer samples and leaves out the long game. Nothing is sent beyond this computer.
"""

import argparse
import json
import platform
import sys
import tempfile
from pathlib import Path

from tests.benchmarks import bots, commands, deal, tables
from tests.benchmarks.figures import Figures

PARTS = {
    "deal": deal.measure,
    "table": tables.measure,
    "long-game": tables.measure_long_game,
    "listing": tables.measure_listing,
    "bots": bots.measure,
    "commands": commands.measure,
    "past-games": commands.measure_past_games,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--only", action="append", choices=PARTS)
    options = parser.parse_args()
    figures = Figures()
    for name in options.only or [name for name in PARTS if not (options.quick and name == "long-game")]:
        print(f"Measuring: {name}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            PARTS[name](figures, Path(folder), options.quick)
    machine = f"{platform.platform(terse=True)}, {platform.machine()}, Python {platform.python_version()}"
    print(json.dumps(figures.summary() | {"machine": machine}) if options.json else f"{machine}\n{figures}")


if __name__ == "__main__":
    main()
