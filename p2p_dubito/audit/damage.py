"""Every way in which a file can fail to be a transcript. None of them blames a player."""

from p2p_dubito.text import tidy

DAMAGE = {
    "too-large": "the file is larger than any transcript",
    "bad-gzip": "the file is compressed, and cannot be unpacked",
    "bad-text": "the file is not text in UTF-8 or UTF-16",
    "not-a-transcript": "the file is not a Dubito transcript",
    "unknown-version": "the transcript is of a version that this program does not know",
    "bad-header": "the header does not describe a table",
    "bad-game-id": "the game id or fingerprint is not that of the players and rules in the header",
    "other-game": "this is not the game that was expected",
    "bad-record": "a record is not a well-formed message",
    "bad-signature": "a message does not match its signature, so it was changed after it was signed",
    "wrong-name": "a message carries a name other than its signer's",
    "broken-chain": "a message does not follow from those before it, so lines are missing, moved or repeated",
    "out-of-order": "a message is repeated, or out of seat order",
    "bad-removal": "the lines of a vote to remove a player are incomplete or out of place",
    "bad-evidence": "the evidence does not prove what it says",
    "after-end": "something follows the end of the transcript",
}

_MAX_DETAIL = 200


class Damage(Exception):
    """`code` is a key of DAMAGE. The detail may quote the file, so it is made safe to print."""

    def __init__(self, code: str, line: int, detail: str = "") -> None:
        super().__init__(DAMAGE[code] + (f" ({tidy(detail, _MAX_DETAIL)})" if detail else ""))
        self.code = code
        self.line = line
