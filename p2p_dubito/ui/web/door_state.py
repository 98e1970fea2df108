"""What the page draws at the front door."""

import msgspec

from p2p_dubito.app.computer import Computer
from p2p_dubito.core.settings import Settings
from p2p_dubito.i18n import Language
from p2p_dubito.net.channel.listing import Nearby
from p2p_dubito.rules.house import MAX_PLAYERS, Rules
from p2p_dubito.storage.home import SavedGame
from p2p_dubito.ui.web.past_games import PastGames
from p2p_dubito.ui.words import narration as words


def door_state(
    language: Language, computer: Computer, resumable: dict[str, SavedGame], past: PastGames
) -> dict[str, object]:
    return {
        "name": computer.name,
        "problem": computer.network_problem,
        "tables": [_nearby(language, table) for table in computer.tables()],
        "resumable": [_saved(*entry) for entry in resumable.items()],
        "past": past.state(language),
    }


def _nearby(language: Language, table: Nearby) -> dict[str, object]:
    info = table.info
    return {
        "id": table.key.hex(),
        "table": info.table,
        "players": info.players,
        "free": 0 if info.game else max(0, (info.seats or MAX_PLAYERS) - len(info.players)),
        "running": info.game is not None,
        "private": info.private,
        "spectators": info.spectators,
        "rules": _gist(language, info.rules),
    }


def _gist(language: Language, listed: dict[str, str | int]) -> list[str]:
    """The name of the rules, the deck and the next claim; nothing for rules that make no sense."""
    try:
        return words.tell_settings(language, Settings(rules=msgspec.convert(listed, Rules)))[:3]
    except msgspec.ValidationError:
        return []


def _saved(name: str, game: SavedGame) -> dict[str, object]:
    return {"id": name, "table": game.table, "players": game.players, "when": game.when}
