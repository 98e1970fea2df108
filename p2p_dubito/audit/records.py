"""The three kinds of record: the header, a message and the evidence."""

from typing import Any

from p2p_dubito.audit.damage import Damage
from p2p_dubito.core.charter import BadCharter, Charter
from p2p_dubito.core.encoding import is_number
from p2p_dubito.core.evidence import Evidence
from p2p_dubito.core.messages import Message, NotAMessage
from p2p_dubito.core.transcript import FORMAT, VERSION

_HEADER_KEYS = {"format", "version", "fingerprint", "game", "charter"}
_RECODED = "copying it as text can change the accented letters of a name: copy the file itself"


def read_header(line: int, value: object) -> Charter:
    if isinstance(value, list):
        raise Damage("not-a-transcript", line, "if `jq -s` made this array, `jq -c '.[]'` undoes it")
    if not isinstance(value, dict) or value.get("format") != FORMAT:
        raise Damage("not-a-transcript", line, "it does not begin with a transcript's header")
    if not is_number(version := value.get("version")):
        raise Damage("unknown-version", line, "its version is missing, or not a number")
    if version != VERSION:
        raise Damage("unknown-version", line, f"{version}, not {VERSION}; a newer p2p-dubito may read it")
    if value.keys() != _HEADER_KEYS:
        raise Damage("bad-header", line, "a field is missing or unknown")
    try:
        charter = Charter.parse(value["charter"])
    except BadCharter as error:
        raise Damage("bad-header", line, str(error)) from None
    if (value["game"], value["fingerprint"]) != (charter.game.hex(), charter.fingerprint):
        plain = "".join((charter.table, *charter.names)).isascii()
        raise Damage("bad-game-id", line, "" if plain else _RECODED)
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
