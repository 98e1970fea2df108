"""The three kinds of record: the header, a message and the evidence."""

from typing import Any

from p2p_dubito.audit.damage import Damage
from p2p_dubito.core.charter import BadCharter, Charter
from p2p_dubito.core.encoding import is_number
from p2p_dubito.core.evidence import Evidence
from p2p_dubito.core.messages import Message, NotAMessage
from p2p_dubito.core.transcript import FORMAT, VERSION

_HEADER_KEYS = {"format", "version", "fingerprint", "game", "charter"}


def read_header(line: int, value: object) -> Charter:
    if isinstance(value, list):
        raise Damage("not-a-transcript", line, "if `jq -s` made this array, `jq -c '.[]'` undoes it")
    if not isinstance(value, dict) or value.get("format") != FORMAT:
        raise Damage("not-a-transcript", line, "it does not begin with a transcript's header")
    if not is_number(value.get("version")) or value["version"] != VERSION:
        raise Damage("unknown-version", line, f"it reads version {VERSION}; a newer one may read this file")
    if value.keys() != _HEADER_KEYS:
        raise Damage("bad-header", line, "a field is missing or unknown")
    try:
        charter = Charter.parse(value["charter"])
    except BadCharter as error:
        raise Damage("bad-header", line, str(error)) from None
    if (value["game"], value["fingerprint"]) != (charter.game.hex(), charter.fingerprint):
        raise Damage("bad-game-id", line)
    return charter


def read_message(charter: Charter, line: int, value: object) -> Message:
    """Only an authentic message comes back."""
    if not isinstance(value, dict) or not isinstance(value.get("by"), str):
        raise Damage("bad-record", line, "it does not say who it is by")
    try:
        message = Message.parse({key: part for key, part in value.items() if key != "by"})
    except NotAMessage as error:
        raise Damage("bad-record", line, str(error)) from None
    if not message.is_authentic(charter):
        raise Damage("bad-signature", line)
    if value["by"] != charter.players[message.seat].name:
        raise Damage("wrong-name", line)
    return message


def read_evidence(charter: Charter, line: int, value: dict[str, Any]) -> Evidence:
    """What the record alleges. Its messages are authentic, but may prove nothing."""
    code, messages = value["evidence"], value.get("messages")
    if len(value) != 2 or not (isinstance(code, str) and isinstance(messages, list)):
        raise Damage("bad-record", line, "evidence is a code and a list of messages")
    if len(messages) not in (1, 2):
        raise Damage("bad-record", line, "evidence holds one message or two")
    return Evidence(code, tuple(read_message(charter, line, message) for message in messages))
