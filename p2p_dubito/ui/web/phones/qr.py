"""An address as a QR code."""

import io

import segno

# Light modules are the ones drawn, so that where colour is stripped the code still suits a dark terminal.
_WHITE_ON_BLACK, _RESET = "\x1b[97;40m", "\x1b[0m"


def qr_rows(text: str) -> list[str]:
    """Rows of "1" for dark and "0" for light. Whoever draws them adds a light border of four modules."""
    return ["".join(map(str, row)) for row in segno.make_qr(text).matrix]


def qr_blocks(text: str, *, colour: bool = True) -> list[str]:
    """Lines of block characters for a terminal, border included."""
    drawn = io.StringIO()
    segno.make_qr(text).terminal(drawn, compact=True)
    lines = drawn.getvalue().splitlines()
    return [f"{_WHITE_ON_BLACK}{line}{_RESET}" for line in lines] if colour else lines
