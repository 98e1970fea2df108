"""A finished game, audited from its transcript: the scoreboard, the replay, and "Was I cheated?"."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import asdict

from p2p_dubito.app.home import Home
from p2p_dubito.app.own_games import inquire, with_earlier_games
from p2p_dubito.audit import account
from p2p_dubito.audit.answer import Point, answer, last_words
from p2p_dubito.audit.asker import Asker
from p2p_dubito.audit.compare import Copies
from p2p_dubito.audit.replay import Replay
from p2p_dubito.audit.report import AuditReport
from p2p_dubito.i18n import Language, Phrase
from p2p_dubito.ui.web.page_state import deck_state
from p2p_dubito.ui.words.narration import narrate, onlooker


def review(language: Language, transcript: Path) -> dict[str, object]:
    """`players` are in turn order. It and `frames` are empty without a deal, or for a damaged file."""
    home, copies = Home(), Copies()
    copies.add(str(transcript), transcript)
    comparison, asker = inquire(home, copies)
    report, asker = comparison.report(), with_earlier_games(asker).without_paths()
    stops = last_words(report, asker)
    verdict = language(f"web.audit.{report.verdict}", fingerprint=report.fingerprint, name=report.culprit)
    told: dict[str, object] = {"verdict": verdict, "answer": _answer(language, report, asker)}
    if (replay := report.replay) is None:
        return told | {"players": [], "frames": []}
    places = {name: place for place, name in enumerate(report.places, 1)}
    left = replay.frames[-1].counts
    return told | {
        "deck": deck_state(language, replay.rules),
        "players": [
            asdict(player)
            | {
                "place": places.get(player.name),
                "left": left[player.seat],
                "gone": player.name in report.removed,
            }
            for player in replay.players
        ],
        "frames": list(_frames(language, replay, stops)),
    }


def _answer(language: Language, report: AuditReport, asker: Asker) -> dict[str, object]:
    def said(point: Point) -> dict[str, object]:
        return {"title": language.say(point.title), "paragraphs": point.paragraphs(language)}

    told = answer(report, asker)
    return {
        "tone": told.tone,
        "origin": told.origin and said(told.origin),
        "verdict": said(told.verdict),
        "questions": [said(question) for question in told.questions],
        "checks": [said(check) for check in account.checks(report)],
        "limits": [language.say(limit) for limit in account.limits(report, asker)],
        "fingerprint": report.fingerprint,
    }


def _frames(language: Language, replay: Replay, stops: Phrase | None) -> Iterator[dict[str, object]]:
    """A game that did not reach its end gets one more frame, which says why."""
    view = onlooker(replay.rules, replay.names)
    shown: dict[str, object] = {}
    for frame in replay.frames:
        shown = {
            "event": frame.event,
            "text": narrate(language, frame.event, view),
            "bluff": frame.bluff,
            "hands": [hand or [None] * count for hand, count in zip(frame.hands, frame.counts, strict=True)],
            "pile": frame.pile_cards,
            "out": frame.out,
        }
        yield shown
    if stops:
        yield shown | {"event": {"type": "stopped"}, "text": language.say(stops), "bluff": None}
