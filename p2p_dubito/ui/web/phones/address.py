"""The address that a phone opens: `http://ADDRESS:PORT/#SECRET` (SPEC section 15.1)."""

import base64
import secrets
from ipaddress import ip_address

from p2p_dubito.net.channel.interfaces import needs_zone
from p2p_dubito.net.channel.transport import Listener

_SECRET_BYTES = 16


def new_secret() -> str:
    """Lower-case letters and digits alone, since on a television somebody has to type it."""
    return base64.b32encode(secrets.token_bytes(_SECRET_BYTES)).decode().rstrip("=").lower()


def page_address(listener: Listener, secret: str) -> str | None:
    """What a phone should open just now. None if no browser could open any address of this computer."""
    usable = (address for address in listener.addresses() if not needs_zone(ip_address(address.host)))
    return next((f"http://{address}/#{secret}" for address in usable), None)
