"""Who owes a message at the head, and by when, on this peer's own clock."""

from p2p_dubito.core.ledger import Node


class StepClock:
    """Started when a step becomes the head here."""

    def __init__(self, node: Node, now: float) -> None:
        self.node = node
        self.since = now
        self._settings = node.state.charter.settings
        self._prompted: float | None = None

    @property
    def doubt_until(self) -> float:
        return self.since + self._settings.doubt_ms / 1000

    @property
    def doubted(self) -> bool:
        return any(message.kind == "doubt" for message, _ in self.node.spoken.values())

    @property
    def thinker(self) -> int | None:
        """The player whose choice of cards the table is waiting for."""
        state = self.node.state
        if state.phase == "play":
            return state.table.turn
        if state.phase == "answer" and not self.doubted:
            seat = state.table.next_player
            return None if seat in self.node.spoken else seat
        return None

    def deadlines(self, now: float) -> dict[int, float]:
        """Only the seats that are on the clock: while the next player thinks, the others are not."""
        state, grace = self.node.state, self._settings.grace_ms / 1000
        start = self.doubt_until if state.phase == "answer" else self.since
        if (thinker := self.thinker) is not None:
            return {thinker: start + self._settings.turn_ms / 1000 + grace}
        if self._prompted is None:
            self._prompted = now
        owing = (seat for seat in state.speakers if seat not in self.node.spoken)
        return dict.fromkeys(owing, max(start, self._prompted) + grace)
