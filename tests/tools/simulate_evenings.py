"""Play faulty evenings from a seed: python -m tests.tools.simulate_evenings --evenings N --seed S"""

import argparse
import sys
import traceback
from collections import Counter

from tests.simulation.evenings.evening import simulate_evening


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--evenings", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0, help="of the first evening")
    options = parser.parse_args()
    counts = Counter()
    for seed in range(options.seed, options.seed + options.evenings):
        try:
            counts += simulate_evening(seed)
        except Exception as error:
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            counts["BROKEN"] += 1
            print(f"Seed {seed}:", *traceback.format_exception(error, limit=-4), flush=True)
    print(", ".join(f"{kind}: {count}" for kind, count in sorted(counts.items())))
    return bool(counts["BROKEN"])


if __name__ == "__main__":
    sys.exit(main())
