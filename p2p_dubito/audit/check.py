"""From a transcript to its verdict (SPEC 9.4)."""

import os
import re
from collections.abc import Iterator

from msgspec.structs import replace

from p2p_dubito.audit.damage import Damage
from p2p_dubito.audit.reading import Chain, Cheat, Reading, read
from p2p_dubito.audit.replay import replay
from p2p_dubito.audit.report import AuditReport, Removal
from p2p_dubito.core.encoding import is_hex
from p2p_dubito.core.faces import face
from p2p_dubito.core.state import State
from p2p_dubito.crypto.group import ORDER
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.rules import events as ev
from p2p_dubito.text import tidy

_LOOKALIKES = str.maketrans("OIL", "011")


def audit_transcript(source: bytes | str | os.PathLike[str], *, expect: str | None = None) -> AuditReport:
    """Repeat every check of a game, from its transcript's path or bytes.

    `expect` is the fingerprint or game id that it must have. Whatever the file holds, the answer is a
    report: DubitoError is raised only for a file that cannot be read, one with more signed messages than
    any game has, or an `expect` that is neither.
    """
    return report_on(read(source, None if expect is None else read_expectation(expect)))


def read_expectation(typed: str) -> str:
    """A fingerprint or game id as a person typed it, in the form that a header has."""
    letters = re.sub(r"[\W_]", "", typed).upper().translate(_LOOKALIKES)
    if is_hex(letters.lower(), 32):
        return letters.lower()
    if re.fullmatch("[0-9A-TV-Z]{20}", letters):
        return "-".join(re.findall(".{5}", letters))
    raise DubitoError(Phrase("error.audit.not-a-fingerprint", typed=tidy(typed, 80)))


def report_on(reading: Reading) -> AuditReport:
    report = verdict_on(reading)
    return _with_cards(report, reading.chain) if reading.chain and report.verdict != "damaged" else report


def verdict_on(reading: Reading) -> AuditReport:
    """A report without the hands and the replay, which take the most work."""
    chain, finding = reading
    if isinstance(finding, Damage):
        report = _table(chain) if chain else AuditReport(verdict="damaged")
        why = Phrase("audit.sentence", text=finding.phrase)
        return _because(replace(report, verdict="damaged", line=finding.line), finding.code, why)
    assert chain is not None
    report = _with_result(_table(chain), chain.state)
    if isinstance(finding, Cheat):
        code, culprit = finding.evidence.code, chain.charter.names[finding.evidence.culprit]
        report = replace(report, verdict="cheating", culprit=culprit, line=finding.line)
        return _because(report, code, Phrase(f"refusal.{code}", name=culprit))
    if is_complete(chain.state):
        return replace(report, verdict="valid")
    return _because(report, *_why_unfinished(chain.state))


def is_complete(state: State) -> bool:
    return state.phase == "end" and state.outcome in ("won", "draw")


def discarded_cards(state: State) -> list[str]:
    """The cards dealt to nobody. They are under the sum of all keys, so it takes every secret to see them."""
    if len(state.disclosed) < len(state.charter.players):
        return []
    secret = sum(secret for _, secret in state.disclosed) % ORDER
    return list(state.rules.sorted(face(state.rules, card, secret) for card in state.discards))


def _table(chain: Chain) -> AuditReport:
    charter, state, board = chain.charter, chain.state, chain.state.board
    return AuditReport(
        verdict="unfinished",
        game=charter.game.hex(),
        fingerprint=charter.fingerprint,
        table=charter.name,
        settings=charter.settings,
        players=[charter.names[seat] for seat in state.order] or list(charter.names),
        removed=[name for seat, name in enumerate(charter.names) if seat not in state.members],
        plays=board.plays if board else 0,
        doubts=board.doubts if board else 0,
        discarded_count=len(state.discards),
        checked=dict(chain.checked),
        removals=tuple(_removals(chain)),
        seats=charter.names,
        bots=tuple(player.name for player in charter.players if player.bot),
    )


def _with_result(report: AuditReport, state: State) -> AuditReport:
    if not state.countersigned:
        return report
    places = [state.charter.names[seat] for seat in state.board.places] if state.board else []
    return replace(report, outcome=state.outcome, winner=places[0] if places else None, places=places)


def _with_cards(report: AuditReport, chain: Chain) -> AuditReport:
    if (told := replay(chain)) is None:
        return report
    dealt = told.frames[0].hands
    hands = {player.name: list(hand) for player in told.players if (hand := dealt[player.seat]) is not None}
    return report.changed(hands=hands, discarded=discarded_cards(chain.state), replay=told)


def _removals(chain: Chain) -> Iterator[Removal]:
    names = chain.charter.names
    for before, _, after in chain.removals:
        board, voters = before.board, tuple(names[seat] for seat in after.members)
        decided = before.outcome or (board and board.places)
        for event in after.events:
            if isinstance(event, ev.Removed):
                yield Removal(
                    name=names[event.seat],
                    left=event.left,
                    when="end" if decided else "game" if board else "deal",
                    plays=board.plays if board else 0,
                    voters=voters,
                )


def _because(report: AuditReport, code: str, why: Phrase) -> AuditReport:
    return report.changed(code=code, why=why)


def _why_unfinished(state: State) -> tuple[str, Phrase]:
    if state.phase == "end":
        code = "void" if state.void else "abandoned"
        return code, Phrase(f"audit.unfinished.{code}")
    where = (
        "keys" if state.countersigned else "result" if state.outcome else "game" if state.board else "deal"
    )
    return "cut-short", Phrase(f"audit.unfinished.{where}")
