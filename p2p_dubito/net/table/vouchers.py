"""Tying each game's fresh seat key to the person who holds it (SPEC 16.1)."""

from functools import lru_cache

from p2p_dubito.core.charter import Charter
from p2p_dubito.crypto.errors import EncodingError
from p2p_dubito.crypto.signing import SigningKey, check_signing_key, verify_signature
from p2p_dubito.net.table.frames import Voucher, Vouchers

_PURPOSE = "table voucher"


def vouch(evening: str, computer: str, person: SigningKey, seat: SigningKey) -> Voucher:
    claim = bytes.fromhex(evening + computer) + person.public + seat.public
    return Voucher(computer, person.sign(_PURPOSE, claim).hex(), seat.sign(_PURPOSE, claim).hex())


@lru_cache(maxsize=64)
def is_vouched(evening: str, person: str, seat: str, voucher: Voucher) -> bool:
    """Both keys sign, so nobody can claim another's seat, or hand another a seat of their own."""
    claim = bytes.fromhex(evening + voucher.computer + person + seat)
    for key, signature in ((person, voucher.by_person), (seat, voucher.by_seat)):
        try:
            check_signing_key(bytes.fromhex(key))
        except EncodingError:
            return False
        if not verify_signature(bytes.fromhex(key), _PURPOSE, claim, bytes.fromhex(signature)):
            return False
    return True


def all_vouched(evening: str, charter: Charter, vouchers: Vouchers, people: frozenset[str]) -> bool:
    """Whether every voucher holds, and none is missing for a seat that bears the key of one of `people`."""
    return len(vouchers) == len(charter.players) and all(
        is_vouched(evening, player.nonce, player.key, voucher) if voucher else player.nonce not in people
        for player, voucher in zip(charter.players, vouchers, strict=True)
    )
