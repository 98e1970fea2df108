"""The three kinds of record: the header, a message and the evidence (SPEC 9.2 and 9.3)."""

from typing import Any

from p2p_dubito.audit.damage import Damage
from p2p_dubito.core.chain.transcript import FORMAT, VERSION
from p2p_dubito.core.charter import BadCharter, Charter
from p2p_dubito.core.encoding import is_number
from p2p_dubito.core.messages import Message, NotAMessage
from p2p_dubito.core.referee.evidence import Evidence
from p2p_dubito.i18n import Phrase

_HEADER_KEYS = {"format", "version", "fingerprint", "game", "charter"}


def read_header(line: int, value: object) -> Charter:
    if isinstance(value, list):
        raise Damage("not-a-transcript", line, Phrase("audit.detail.array"))
    if not isinstance(value, dict) or value.get("format") != FORMAT:
        raise Damage("not-a-transcript", line, Phrase("audit.detail.no-header"))
    if not is_number(version := value.get("version")):
        raise Damage("unknown-version", line, Phrase("audit.detail.no-version"))
    if version != VERSION:
        raise Damage("unknown-version", line, Phrase("audit.detail.version", found=version, known=VERSION))
    if value.keys() != _HEADER_KEYS:
        raise Damage("bad-header", line, Phrase("audit.detail.fields"))
    try:
        charter = Charter.parse(value["charter"])
    except BadCharter as error:
        raise Damage("bad-header", line, error) from None
    if (value["game"], value["fingerprint"]) != (charter.game.hex(), charter.fingerprint):
        plain = "".join((charter.name, *charter.names)).isascii()
        raise Damage("bad-game-id", line, None if plain else Phrase("audit.detail.recoded"))
    return charter


def read_message(charter: Charter, line: int, value: object) -> Message:
    """Only an authentic message comes back."""
    if not isinstance(value, dict) or not isinstance(value.get("by"), str):
        raise Damage("bad-record", line, Phrase("audit.detail.no-name"))
    try:
        message = Message.parse({key: part for key, part in value.items() if key != "by"})
    except NotAMessage as error:
        raise Damage("bad-record", line, error) from None
    if not message.is_authentic(charter):
        raise Damage("bad-signature", line)
    if value["by"] != charter.players[message.seat].name:
        raise Damage("wrong-name", line)
    return message


def read_evidence(charter: Charter, line: int, value: dict[str, Any]) -> Evidence:
    """What the record alleges. Its messages are authentic, but may prove nothing."""
    code, messages = value["evidence"], value.get("messages")
    if len(value) != 2 or not (isinstance(code, str) and isinstance(messages, list)):
        raise Damage("bad-record", line, Phrase("audit.detail.evidence-form"))
    if len(messages) not in (1, 2):
        raise Damage("bad-record", line, Phrase("audit.detail.evidence-count"))
    return Evidence(code, tuple(read_message(charter, line, message) for message in messages))
