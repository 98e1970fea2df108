"""Which play a doubt was meant for."""

from collections import deque

REMEMBERED = 64


class Aim:
    """Remembers which play the screen offered for doubting, and when."""

    def __init__(self, reaction: float) -> None:
        self._reaction = reaction
        self._shown: deque[tuple[float, int | None]] = deque(maxlen=REMEMBERED)

    def show(self, number: int | None, now: float) -> None:
        if not self._shown or self._shown[-1][1] != number:
            self._shown.append((now, number))

    def target(self, begun: float) -> int | None:
        """The earliest play that was on offer while the player made up their mind."""
        target = None
        for since, number in reversed(self._shown):
            if since <= begun:
                target = target if number is None else number
                if since <= begun - self._reaction:
                    break
        return target
