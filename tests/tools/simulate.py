"""Play faulty games from a seed: python -m tests.tools.simulate --games N --seed S [--jobs J] [--trace]"""

import sys

from tests.simulation.batch import main

if __name__ == "__main__":
    sys.exit(main())
