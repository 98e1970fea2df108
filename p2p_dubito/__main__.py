"""The way into `dubito` and `python -m p2p_dubito`."""

import sys

from p2p_dubito.cli.failure import guarded


def main() -> int:
    def load_and_run() -> int:
        # Imported under the guard, so that a broken installation does not exit with a verdict's code.
        from p2p_dubito.cli import main

        return main.main()

    return guarded(load_and_run)


if __name__ == "__main__":
    sys.exit(main())
