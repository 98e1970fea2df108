"""Past games in sentences, for both screens and for `dubito games`."""

import time
from collections.abc import Iterator, Sequence
from functools import lru_cache

from p2p_dubito.core.settings import Settings
from p2p_dubito.i18n import Language
from p2p_dubito.rules.house import Rules
from p2p_dubito.storage.past_games import Evening, PastGame, by_evening, own_record
from p2p_dubito.ui.words.narration import table_name, tell_settings


def tell_record(language: Language, games: Sequence[PastGame]) -> str:
    """Such as "5 games: 2 won, 3 lost", or nothing for games that were only watched."""
    record = own_record(games)
    parts = [language("past.record.won", count=record.won), language("past.record.lost", count=record.lost)]
    if record.left:
        parts.append(language("past.record.left", count=record.left))
    if record.removed:
        parts.append(language("past.record.removed", count=record.removed))
    return language("past.record", count=record.games, parts=parts) if record.games else ""


def tell_outcome(language: Language, game: PastGame) -> str:
    def about(key: str, seat: int) -> str:
        return language(f"{key}.you" if seat == game.seat else key, name=game.charter.names[seat])

    sentences = []
    if game.outcome not in ("won", "cheating"):
        sentences.append(language(f"past.outcome.{game.outcome}"))
    if game.winner is not None:
        sentences.append(about("past.winner", game.winner))
    if game.culprit is not None:
        sentences.append(about("past.culprit", game.culprit))
    if game.outcome == "unfinished" and game.resumable:
        sentences.append(language("past.resumable"))
    if game.seat is None:
        sentences.append(language("past.watched"))
    return " ".join(sentences)


@lru_cache(maxsize=32)
def tell_rules(language: Language, rules: Rules) -> str:
    """A preset by its name, and other rules by how they differ from the classic ones."""
    name, *details = tell_settings(language, Settings(rules=rules))
    classic = tell_settings(language, Settings()) if rules.name == "custom" else details
    return ". ".join([name, *(detail for detail in details if detail not in classic)])


def past_game_lines(language: Language, games: Sequence[PastGame], most: int | None = None) -> Iterator[str]:
    """The record of all the games, then the latest evenings, up to `most` games of them."""
    if not games:
        yield language("past.none")
    if record := tell_record(language, games):
        yield language("past.own", record=record)
    shown = latest_evenings(games, most)
    for evening, latest in shown:
        day, table = _local(evening[-1].when, "%Y-%m-%d"), table_name(language, evening[0].charter.name)
        heading = language("past.evening", day=day, table=table)
        yield from ("", " · ".join(filter(None, [heading, tell_record(language, evening)])))
        for game in latest:
            yield f"  {_local(game.when, '%H:%M')}  {tell_outcome(language, game)}"
            rules = tell_rules(language, game.charter.settings.rules)
            yield f"         {language.say(game.charter.names)} · {rules} · {game.charter.fingerprint}"
    if earlier := len(games) - sum(len(latest) for _, latest in shown):
        yield from ("", language("past.earlier", count=earlier))


def latest_evenings(games: Sequence[PastGame], most: int | None) -> list[tuple[Evening, Evening]]:
    """Each evening whole, beside those of its games that fit within `most` in all."""
    room, shown = len(games) if most is None else most, []
    for evening in by_evening(games):
        if room > 0:
            shown.append((evening, evening[:room]))
        room -= len(evening)
    return shown


def _local(when: float, form: str) -> str:
    return time.strftime(form, time.localtime(when))
