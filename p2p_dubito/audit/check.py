"""From a transcript to its verdict."""

import os
import re

from msgspec.structs import replace

from p2p_dubito.audit.damage import Damage
from p2p_dubito.audit.reading import Chain, Cheat, Reading, read
from p2p_dubito.audit.replay import replay
from p2p_dubito.audit.report import AuditReport
from p2p_dubito.core.encoding import is_hex
from p2p_dubito.core.faces import face
from p2p_dubito.core.refusals import REASONS
from p2p_dubito.core.state import State
from p2p_dubito.crypto.group import ORDER
from p2p_dubito.errors import DubitoError
from p2p_dubito.text import tidy

_LOOKALIKES = str.maketrans("OIL", "011")


def audit_transcript(source: bytes | str | os.PathLike[str], *, expect: str | None = None) -> AuditReport:
    """Repeat every check of a game, from its transcript's path or bytes.

    `expect` is the fingerprint or game id that it must have. Whatever the file holds, the answer is a
    report: DubitoError is raised only for a file that cannot be read, or an `expect` that is neither.
    """
    return report_on(read(source, None if expect is None else read_expectation(expect)))


def read_expectation(typed: str) -> str:
    """A fingerprint or game id as a person typed it, in the form that a header has."""
    letters = re.sub(r"[\W_]", "", typed).upper().translate(_LOOKALIKES)
    if is_hex(letters.lower(), 32):
        return letters.lower()
    if re.fullmatch("[0-9A-TV-Z]{20}", letters):
        return "-".join(re.findall(".{5}", letters))
    raise DubitoError(
        f"'{tidy(typed, 80)}' is not a fingerprint. Give all 20 letters and digits that the table showed, "
        "such as 7K2QD-0XW4M-9ZB1T-C5HRA, or the 64 of the game id."
    )


def report_on(reading: Reading) -> AuditReport:
    report = verdict_on(reading)
    return _with_cards(report, reading.chain) if reading.chain and report.verdict != "damaged" else report


def verdict_on(reading: Reading) -> AuditReport:
    """A report without the hands and the replay, which take the most work."""
    chain, finding = reading
    if isinstance(finding, Damage):
        report = _table(chain) if chain else AuditReport(verdict="damaged")
        reason = f"{str(finding)[0].upper()}{str(finding)[1:]}."
        return replace(report, verdict="damaged", code=finding.code, reason=reason, line=finding.line)
    assert chain is not None
    report = _with_result(_table(chain), chain.state)
    if isinstance(finding, Cheat):
        code, culprit = finding.evidence.code, chain.charter.names[finding.evidence.culprit]
        reason = f"{culprit} {REASONS[code]}."
        return replace(
            report, verdict="cheating", code=code, reason=reason, culprit=culprit, line=finding.line
        )
    if is_complete(chain.state):
        return replace(report, verdict="valid")
    code, reason = _why_unfinished(chain.state)
    return replace(report, code=code, reason=reason)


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
        table=charter.table,
        settings=charter.settings,
        players=[charter.names[seat] for seat in state.order] or list(charter.names),
        removed=[name for seat, name in enumerate(charter.names) if seat not in state.members],
        plays=board.plays if board else 0,
        doubts=board.doubts if board else 0,
        discarded_count=len(state.discards),
        checked=dict(chain.checked),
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
    return replace(report, hands=hands, discarded=discarded_cards(chain.state), replay=told)


def _why_unfinished(state: State) -> tuple[str, str]:
    if state.phase == "end" and state.void:
        return "void", "A player was gone before the cards were dealt, so the game is void."
    if state.phase == "end":
        return "abandoned", "Too few players remained, so the game was abandoned."
    if state.countersigned:
        return "cut-short", "The result is countersigned, but the transcript stops before the keys are in."
    if state.outcome:
        return "cut-short", "The transcript stops before everybody has countersigned the result."
    where = "in the middle of the game" if state.board else "before the cards are dealt"
    return "cut-short", f"The transcript stops {where}."
