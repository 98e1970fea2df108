"""The front door's list of past games, worded for the page."""

from collections.abc import Sequence

from p2p_dubito.i18n import Language
from p2p_dubito.storage.past_games import PastGame
from p2p_dubito.ui.words.narration import table_name
from p2p_dubito.ui.words.past_games import latest_evenings, tell_outcome, tell_record, tell_rules

MOST_SHOWN = 100


class PastGames:
    """The games as they were last read. A page names one by `id`, never by a path of its own choosing."""

    def __init__(self, games: Sequence[PastGame] = ()) -> None:
        self.transcripts = {game.transcript.name: game.transcript for game in games if game.transcript}
        self._games = games
        self._states: dict[Language, dict[str, object]] = {}  # the door is drawn far more often than read

    def state(self, language: Language) -> dict[str, object]:
        if language not in self._states:
            self._states[language] = _state(language, self._games)
        return self._states[language]


def _state(language: Language, games: Sequence[PastGame]) -> dict[str, object]:
    record, earlier = tell_record(language, games), len(games) - MOST_SHOWN
    return {
        "record": record and language("past.own", record=record),
        "evenings": [
            {
                "table": table_name(language, evening[0].charter.name),
                "when": evening[-1].when,
                "record": tell_record(language, evening),
                "games": [_game(language, game) for game in latest],
            }
            for evening, latest in latest_evenings(games, MOST_SHOWN)
        ],
        "earlier": language("past.earlier", count=earlier) if earlier > 0 else "",
    }


def _game(language: Language, game: PastGame) -> dict[str, object]:
    return {
        "id": game.transcript and game.transcript.name,
        "when": game.when,
        "players": game.charter.names,
        "won": game.seat is not None and game.winner == game.seat,
        "outcome": tell_outcome(language, game),
        "rules": tell_rules(language, game.charter.settings.rules),
    }
