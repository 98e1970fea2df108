"""The line that a lobby shows for friends to type, and the reading of it when it is pasted back whole."""

import re
import shlex

from p2p_dubito.net.channel.transport import Address

# No shell treats any of these specially between double quotes, the only kind that Windows knows.
_HARMLESS = re.compile(r"[^\"$`\\!%]*")


def join_line(address: str, code: str | None = None) -> str:
    line = f"dubito join {Address.parse(address).for_shell()}"
    if code is None:
        return line
    quoted = shlex.quote(code)
    if quoted != code and _HARMLESS.fullmatch(code):
        quoted = f'"{code}"'
    # Without the "=", a code that starts with a dash would be taken for an option.
    return f"{line} --code{'=' if code.startswith('-') else ' '}{quoted}"


def read_join_line(text: str) -> tuple[str, str | None]:
    """The address and the code in such a line. Any other text is taken to be an address alone."""
    try:
        words = shlex.split(text)
    except ValueError:
        return text, None
    if words[:1] == ["dubito"]:
        words = words[2:]
    match words:
        case [address]:
            return address, None
        case [address, "--code", code]:
            return address, code
        case [address, option] if option.startswith("--code="):
            return address, option.removeprefix("--code=")
    return text, None
