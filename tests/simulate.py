"""Play faulty games from a seed: python tests/simulate.py --games N --seed S [--jobs J] [--trace]"""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).resolve().parents[1])
    from tests.simulation.batch import main

    sys.exit(main())
