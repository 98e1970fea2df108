"""Who must reach the end of a game, and what their transcripts must then say."""

from p2p_dubito.audit.check import audit_transcript
from p2p_dubito.core.referee.check_end import result
from tests.simulation.host import SPECTATOR
from tests.simulation.oracle import require


def due_to_finish(hosts):
    """Of the honest hosts that still run, those that have no excuse to wait."""
    waiting = [host for host in hosts if not host.situation.over]
    return [host for host in waiting if _can_finish(host, hosts, waiting)]


def _can_finish(host, hosts, waiting):
    """It can ask its members, and no spectator or removed seat, for what it lacks."""
    ledgers = [other.ledger for other in hosts if other.seat in host.ledger.head.state.members]
    if not ledgers or any(ledger.closed for ledger in ledgers):
        return bool(ledgers)
    state = max((ledger.head.state for ledger in ledgers), key=lambda state: state.position)
    if host.seat != SPECTATOR and host.seat not in state.members:
        return True
    leavings = (leaving for ledger in ledgers for leaving in ledger.leavings.values())
    left = {leaving.seat for leaving in leavings if leaving.position <= state.position}
    present = {other.seat for other in waiting} & set(state.survivors)
    return 2 * len(present) > len(set(state.members) - left)


def check_transcripts(hosts, oracle):
    """Returns how the game ended, in a few words."""
    saved = [host.saved for host in hosts if host.saved]
    for data, situation in {data: situation for situation, data in saved}.items():
        report = audit_transcript(data)
        found, expected = (report.verdict, report.code, report.culprit), _verdict(situation)
        require(found == expected, "the audit agrees", f"{found}, not {expected}")
    ends = {data: each.state for each, data in saved if each.state.phase == "end" and not each.evidence}
    if len(ends) > 1 and not oracle.forked:
        require(_differ_in_last_step(ends), "one transcript", f"{len(ends)} different ones")
    if oracle.forked:
        return "forked by a double-signer, with evidence"
    if any(situation.evidence for situation, _ in saved):
        return "a cheat convicted"
    if len(ends) > 1:
        return "one result, but a vote raced the last step"
    return next((state.outcome for state in ends.values()), "no majority left")


def _verdict(situation):
    state, evidence = situation.state, situation.evidence
    if evidence:
        return "cheating", evidence.code, state.charter.names[evidence.culprit]
    if state.phase != "end":
        return "unfinished", "cut-short", None
    return ("valid", None, None) if state.outcome in ("won", "draw") else ("unfinished", state.outcome, None)


def _differ_in_last_step(ends):
    """A seat that has seen the end stops, so it cannot follow a vote that overtakes the last step."""
    first = min(ends, key=lambda data: ends[data].position)
    state = ends[first]
    shared = b"".join(first.splitlines(keepends=True)[: -len(state.members)])
    return len({each.epoch for each in ends.values()}) == len(ends) and all(
        data.startswith(shared) and result(other) == result(state) for data, other in ends.items()
    )
