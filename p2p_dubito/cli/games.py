"""`dubito games`."""

import argparse
from typing import TYPE_CHECKING

from p2p_dubito.cli.language import command_language

if TYPE_CHECKING:
    from p2p_dubito.storage.past_games import PastGame


def configure(parser: argparse.ArgumentParser) -> None:
    words = command_language()
    parser.description = words("cli.games.about")
    parser.epilog = words("cli.games.examples")
    parser.add_argument("--json", action="store_true", help=words("cli.json.list"))


def run(args: argparse.Namespace) -> int:
    import json

    from p2p_dubito.storage.home import Home
    from p2p_dubito.storage.past_games import by_evening
    from p2p_dubito.ui.words.past_games import past_game_lines

    games = Home().history()
    if args.json:
        evenings = by_evening(games)
        listed = [_as_object(game, evening[-1]) for evening in evenings for game in evening]
        print(json.dumps(listed, indent=2))
    else:
        print(*past_game_lines(command_language(), games), sep="\n")
    return 0


def _as_object(game: "PastGame", first_of_evening: "PastGame") -> dict[str, object]:
    from datetime import datetime

    from msgspec.structs import asdict

    def name(seat: int | None) -> str | None:
        return None if seat is None else game.charter.names[seat]

    rules = game.charter.settings.rules
    return {
        "fingerprint": game.charter.fingerprint,
        "table": game.charter.name,
        "players": game.charter.names,
        "winner": name(game.winner),
        "outcome": game.outcome,
        "you": name(game.seat),
        "culprit": name(game.culprit),
        "preset": rules.name,
        "rules": asdict(rules),
        "when": datetime.fromtimestamp(game.when).astimezone().isoformat(timespec="seconds"),
        "evening": first_of_evening.charter.fingerprint,
        "transcript": game.transcript and str(game.transcript),
        "resumable": game.resumable,
    }
