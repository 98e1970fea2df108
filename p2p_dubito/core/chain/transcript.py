"""Writing a game as JSON Lines (SPEC 9). Peers that hold the same messages write the same bytes."""

from collections.abc import Iterable
from typing import Any

import msgspec

from p2p_dubito.core.chain.ledger import Ledger
from p2p_dubito.core.charter import Charter
from p2p_dubito.core.encoding import canonical
from p2p_dubito.core.messages import Message
from p2p_dubito.core.referee.evidence import Evidence

FORMAT = "dubito-transcript"
VERSION = 1


def transcript(ledger: Ledger) -> bytes:
    """Every closed step up to the head, and any evidence that those steps are enough to check."""
    messages = (message for node in ledger.path for message in node.messages)
    return write_lines(ledger.charter, messages, None if ledger.side_branch else ledger.evidence)


def evidence_transcript(ledger: Ledger) -> bytes | None:
    """A second file for evidence on a branch that the table dropped, since one file holds one branch."""
    if not (branch := ledger.side_branch):
        return None
    messages = (message for node in (*ledger.path[: branch[0].depth], *branch) for message in node.messages)
    return write_lines(ledger.charter, messages, ledger.evidence)


def write_lines(charter: Charter, messages: Iterable[Message], evidence: Evidence | None = None) -> bytes:
    header = {
        "format": FORMAT,
        "version": VERSION,
        "fingerprint": charter.fingerprint,
        "game": charter.game.hex(),
        "charter": charter,
    }
    lines = [header, *(_line(charter, message) for message in messages)]
    if evidence:
        proof = [_line(charter, message) for message in evidence.messages]
        lines.append({"evidence": evidence.code, "messages": proof})
    return b"".join(msgspec.json.encode(line) + b"\n" for line in lines)


def _line(charter: Charter, message: Message) -> dict[str, object]:
    """The name is for a human reader, and an auditor checks it against the seat."""
    fields = msgspec.structs.asdict(message) | {"body": msgspec.Raw(canonical(message.body))}
    return {"by": charter.players[message.seat].name, **fields}


def messages_in(data: bytes) -> list[Message]:
    """The messages of a transcript that has passed an audit. Raises ValueError unless it is JSON Lines."""
    messages = []
    for line in data.splitlines()[1:]:
        record = msgspec.json.decode(line, type=dict[str, Any])
        for each in record.get("messages", [record]):
            messages.append(Message.parse({key: each.get(key) for key in Message.__struct_fields__}))
    return messages
