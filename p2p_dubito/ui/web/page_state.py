"""What the page draws, with every sentence written and every rule applied beforehand."""

from functools import lru_cache

import msgspec
import trio
from msgspec.structs import asdict, replace

from p2p_dubito.app.computer import Computer
from p2p_dubito.app.home import SavedGame
from p2p_dubito.app.screen import Screen
from p2p_dubito.app.view import TableView
from p2p_dubito.core.settings import Settings
from p2p_dubito.i18n import Language
from p2p_dubito.net.listing import Nearby
from p2p_dubito.rules import events as ev
from p2p_dubito.rules.house import MAX_PLAYERS, Rules
from p2p_dubito.ui.web.past_games import PastGames
from p2p_dubito.ui.words import narration as words
from p2p_dubito.ui.words.cautions import tell_caution

_CHECKS = {
    "deal": ("shuffles", "seeds", "shares"),
    "doubts": ("openings", "handovers", "mixes"),
    "game": ("signatures", "disclosures"),
}
_USUAL_WAIT_SECONDS = 5
_LAST_CALL_SECONDS = 60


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


def table_state(language: Language, screen: Screen) -> dict[str, object]:
    view = screen.view
    rules, counts = view.settings.rules, asdict(view.checks)
    shown = replace(view, events=())
    if screen.autoplay:
        shown = replace(shown, can_play=False, can_doubt=False, can_pass=False, sets=())
    return {
        "view": shown,
        "deck": deck_state(language, rules),
        "waiting": _delay(language, view, trio.current_time()),
        "told": {
            "preset": rules.name,
            "settings": words.tell_settings(language, view.settings),
            "cautions": [tell_caution(language, caution, view) for caution in view.cautions],
            "ending": words.tell_ending(language, view),
            "checks": {
                group: [language(f"checks.{kind}", count=counts[kind]) for kind in kinds if counts[kind]]
                for group, kinds in _CHECKS.items()
            },
        },
    }


def _delay(language: Language, view: TableView, now: float) -> str:
    """Whom the table waits for, once that is news. A clock on every turn would only hurry people."""
    waiting = view.waiting
    if waiting is None or now - waiting.since < _USUAL_WAIT_SECONDS:
        return ""
    thinking = waiting.task == "play" and all(view.players[seat].online for seat in waiting.seats)
    if thinking and waiting.until is not None and waiting.until - now > _LAST_CALL_SECONDS:
        return ""
    return words.tell_waiting(language, view, now)


@lru_cache(maxsize=4)
def deck_state(language: Language, rules: Rules) -> dict[str, object]:
    """The name of every card and of every claim, and which cards would make each claim true."""
    cards, counts = dict.fromkeys(rules.cards()), range(1, rules.set_size + 1)
    return {
        "pack": rules.deck,
        "most": rules.set_size,
        "cards": {card: words.card_name(language, rules, card) for card in cards},
        "ranks": {
            rank: {
                "name": words.rank_name(language, rules, rank, plural=True),
                "claims": [words.tell_claim(language, rules, count, rank) for count in counts],
                "true": [card for card in cards if rules.is_true(rank, [card])],
            }
            for rank in rules.pack.ranks
        },
    }


def log_entry(language: Language, event: ev.Event, view: TableView) -> dict[str, object]:
    return {"event": event, "text": words.narrate(language, event, view)}
