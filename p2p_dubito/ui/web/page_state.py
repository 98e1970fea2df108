"""What the page draws at a table, with every sentence written and every rule applied beforehand."""

import math
from functools import lru_cache
from pathlib import Path

import trio
from msgspec.structs import asdict, replace

from p2p_dubito.app.join_line import join_line
from p2p_dubito.app.view import TableView
from p2p_dubito.i18n import Language, Phrase, listed
from p2p_dubito.net.lobby.cautions import ChangedRules
from p2p_dubito.rules import events as ev
from p2p_dubito.rules.house import Rules
from p2p_dubito.ui.web.phones.qr import qr_rows
from p2p_dubito.ui.words import narration as words
from p2p_dubito.ui.words.cautions import changed_lines, tell_caution

_CHECKS = {
    "deal": ("shuffles", "seeds", "shares"),
    "doubts": ("openings", "handovers", "mixes"),
    "game": ("signatures", "disclosures"),
}
_USUAL_WAIT_SECONDS = 5
_LAST_CALL_SECONDS = 60
_AWAY_WARNING_SECONDS = 30
_ADDRESSES_SHOWN = 3

_tell_settings = lru_cache(maxsize=4)(words.tell_settings)


def table_state(language: Language, view: TableView, *, autoplay: bool = False) -> dict[str, object]:
    rules, counts = view.settings.rules, asdict(view.checks)
    shown = replace(view, table=table_title(language, view), events=(), standings=())
    if autoplay:
        shown = replace(shown, can_play=False, can_doubt=False, can_pass=False, sets=())
    if view.checked_by is not None and view.transcript:  # the lender's folders are none of a phone's business
        shown = replace(shown, transcript=Path(view.transcript).name)
    cautions = [caution for caution in view.cautions if not isinstance(caution, ChangedRules)]
    return {
        "view": shown,
        "standings": view.standings,
        "deck": deck_state(language, rules),
        "clocks": _clocks(language, view, trio.current_time()),
        "told": {
            "preset": rules.name,
            "settings": _tell_settings(language, view.settings),
            "changed": _changed_rules(language, view),
            "cautions": [tell_caution(language, caution, view) for caution in cautions],
            "join_lines": [join_line(address, view.code) for address in view.addresses[:_ADDRESSES_SHOWN]],
            "carriers": _carriers(view),
            "old": _old_peers(view),
            "standings_differ": _about("web.standings.differ", view.standings_differ),
            "ending": words.tell_ending(language, view),
            "went": _who_went(language, view),
            "checks": {
                group: [language(f"checks.{kind}", count=counts[kind]) for kind in kinds if counts[kind]]
                for group, kinds in _CHECKS.items()
            },
        },
    }


def table_title(language: Language, view: TableView) -> str:
    """A table that was given no name has its first host's, which would make an odd heading by itself."""
    if not view.practice and any(person.name == view.table == person.computer for person in view.people):
        return language("web.table.of", name=view.table)
    return words.table_name(language, view.table)


@lru_cache(maxsize=2)
def lending_state(address: str | None, problem: Phrase | None) -> dict[str, object]:
    return {"address": address, "qr": address and qr_rows(address), "problem": problem}


def _about(key: str, names: tuple[str, ...]) -> Phrase | None:
    return Phrase(key, names=listed(names), count=len(names)) if names else None


def _changed_rules(language: Language, view: TableView) -> dict[str, list[str]]:
    cautioned = (caution.before for caution in view.cautions if isinstance(caution, ChangedRules))
    before = next(cautioned, None if view.hosting and view.person else view.changed_from)
    now, gone = changed_lines(language, before, view.next_settings or view.settings) if before else ([], [])
    return {"now": now, "before": gone}


def _carriers(view: TableView) -> list[Phrase]:
    """For each computer that holds seats for others, whose they are."""
    carried: dict[str, list[str]] = {}
    for person in view.people:
        if person.state not in ("gone", "turned-away") and (person.lent or person.computer != person.name):
            carried.setdefault(person.computer, []).append(person.name)
    return [Phrase("web.carriers", computer=owner, names=listed(names)) for owner, names in carried.items()]


def _who_went(language: Language, view: TableView) -> str:
    """Why too few players remain. A bot or a phone that only went with its computer is not to blame."""
    if view.ending is None or view.ending.kind != "abandoned":
        return ""
    gone = [player for player in view.players if player.gone]
    for owner in (each for each in view.people if each.state == "gone" and each.name == each.computer):
        carried = [each.name for each in view.players if each.computer == owner.name != each.name]
        if not owner.lent and any(player.name in carried for player in gone):
            return language("web.over.went-home", name=owner.name, names=listed(carried), count=len(carried))
    removals = [event for event in view.events if isinstance(event, ev.Removed)]
    if len(removals) == 1 and not view.players[removals[0].seat].bot:
        return words.narrate(language, removals[0], view)
    return language("web.over.gone", names=listed([player.name for player in gone]))


def _old_peers(view: TableView) -> list[Phrase]:
    told = Phrase("web.old.host") if view.old_host else _about("web.old.peers", view.old_peers)
    return [told] if told else []


def _clocks(language: Language, view: TableView, now: float) -> dict[str, object]:
    """What changes with the time alone, apart, so that the rest need not be sent again every second."""

    def left(until: float) -> str:
        return words.tell_duration(language, max(1, math.ceil(until - now)))

    pause, waiting = view.pause, "" if view.pause else _delay(language, view, now)
    if view.away_at is not None and not view.away and view.away_at - now < _AWAY_WARNING_SECONDS:
        waiting = language("web.away.soon", time=left(view.away_at))
    return {
        "waiting": waiting,
        "pause": language("web.paused.until", time=left(pause.until)) if pause and pause.until else "",
        "may_give_time": view.can_give_time if waiting else (),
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
