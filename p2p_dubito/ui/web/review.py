"""A finished game, audited from its transcript, for the scoreboard and the replay."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import asdict

from p2p_dubito.audit.check import audit_transcript
from p2p_dubito.audit.replay import Replay
from p2p_dubito.i18n import Language
from p2p_dubito.rules import events as ev
from p2p_dubito.ui.web.page_state import deck_state
from p2p_dubito.ui.words.narration import narrate, onlooker


def review(language: Language, transcript: Path) -> dict[str, object]:
    """`players` are in turn order. Both lists are empty if no cards were dealt, or the file is damaged."""
    report = audit_transcript(transcript)
    verdict = language(f"web.audit.{report.verdict}", fingerprint=report.fingerprint, name=report.culprit)
    if (replay := report.replay) is None:
        return {"verdict": verdict, "players": [], "frames": []}
    places = {name: place for place, name in enumerate(report.places, 1)}
    left = replay.frames[-1].counts
    return {
        "verdict": verdict,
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
        "frames": list(_frames(language, replay)),
    }


def _frames(language: Language, replay: Replay) -> Iterator[dict[str, object]]:
    view = onlooker(replay.rules, replay.names)
    plays: list[ev.Played] = []
    for frame in replay.frames:
        match event := frame.event:
            case ev.Played():
                plays.append(event)
            case ev.Opened():
                plays[-1] = ev.Played(0, event.claimant, event.rank, len(event.cards), event.cards)
            case ev.Took() | ev.PileLost():
                plays = []
            case ev.Removed():
                plays = [play for play in plays if play.seat != event.seat]
        yield {
            "event": event,
            "text": narrate(language, event, view),
            "bluff": frame.bluff,
            "hands": [hand or [None] * count for hand, count in zip(frame.hands, frame.counts, strict=True)],
            "pile": [card for play in plays for card in play.cards or [None] * play.count],
        }
