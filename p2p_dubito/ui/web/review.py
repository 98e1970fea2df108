"""A finished game, audited from its transcript: the scoreboard, the replay, and "Was I cheated?"."""

import hashlib
import threading
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import asdict, replace

from p2p_dubito.app.own_games import inquire, lent_asker, with_earlier_games
from p2p_dubito.app.view import TableView
from p2p_dubito.audit import account
from p2p_dubito.audit.answer import Point, answer, last_words
from p2p_dubito.audit.asker import Asker
from p2p_dubito.audit.check import report_on
from p2p_dubito.audit.compare import Copies
from p2p_dubito.audit.reading import Reading, read
from p2p_dubito.audit.replay import Replay
from p2p_dubito.audit.report import AuditReport
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Language, Phrase
from p2p_dubito.storage.home import Home
from p2p_dubito.ui.web.page_state import deck_state
from p2p_dubito.ui.words.narration import narrate, onlooker


class _LastAudit:
    """When a game ends, every phone at the table asks for it at once. They share one audit."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._digest = b""
        self._found: tuple[Reading, AuditReport] | None = None

    def of(self, transcript: Path) -> tuple[Reading, AuditReport]:
        try:
            data = transcript.read_bytes()
        except OSError as error:
            raise DubitoError(Phrase("error.audit.unreadable", name=transcript, why=error)) from None
        with self._lock:
            if (digest := hashlib.sha256(data).digest()) != self._digest or not self._found:
                reading = read(data)
                self._digest, self._found = digest, (reading, report_on(reading))
                if reading.chain:
                    reading.chain.forget_steps()
            return self._found


_LAST_AUDIT = _LastAudit()


def review(language: Language, transcript: Path, view: TableView | None = None) -> dict[str, object]:
    """`view` is that of the screen that asks, if it is at a table. This takes as long as an audit.

    `players` are in turn order. It and `frames` are empty without a deal, or for a damaged file.
    """
    reading, report = _LAST_AUDIT.of(transcript)
    asker = _asker(transcript, reading, view).without_paths()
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


def _asker(transcript: Path, reading: Reading, view: TableView | None) -> Asker:
    """A phone is told of its own games alone, and never of the lender's."""
    if view and view.checked_by is not None:
        asker = lent_asker(Home(), transcript, reading.charter, view.checked_by)
    else:
        copies = Copies()
        copies.readings[str(transcript)] = reading
        asker = with_earlier_games(inquire(Home(), copies)[1])
    on_show = (
        view and view.stage != "lobby" and reading.charter and reading.charter.fingerprint == view.fingerprint
    )
    if view and on_show and asker.seat is not None:
        own = view.players[asker.seat].computer
        shared = [seat for seat, player in enumerate(view.players) if own and player.computer == own]
        return replace(asker, shared=tuple(seat for seat in shared if seat != asker.seat))
    return asker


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
