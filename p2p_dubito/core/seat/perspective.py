"""The public state as it looks to whoever knows some seats' card secrets."""

from collections.abc import Mapping

from msgspec.structs import replace

from p2p_dubito.core.faces import face
from p2p_dubito.core.state import State
from p2p_dubito.crypto.sealed import Sealed
from p2p_dubito.rules import events as ev
from p2p_dubito.rules.house import Rules


class Perspective:
    """A player knows one secret, a spectator none, and an auditor those that were disclosed."""

    def __init__(self, rules: Rules, secrets: Mapping[int, int]) -> None:
        self._rules = rules
        self._secrets = secrets
        self._faces: dict[Sealed, str] = {}

    def face(self, seat: int, card: Sealed) -> str:
        if card not in self._faces:
            self._faces[card] = face(self._rules, card, self._secrets[seat])
        return self._faces[card]

    def slots(self, state: State, seat: int) -> dict[int, str]:
        return {slot: self.face(seat, card) for slot, card in enumerate(state.hands[seat]) if card}

    def hand(self, state: State, seat: int | None) -> tuple[str, ...]:
        """Sorted. Empty before the deal, and for a seat whose secret is not known."""
        if state.board is None or seat is None or seat not in self._secrets:
            return ()
        return self._rules.sorted(self.slots(state, seat).values())

    def events(self, state: State, me: int | None) -> list[ev.Event]:
        """The events that led to this state, with the cards that this perspective can see."""
        return [self._with_cards(state, event, me) for event in state.events]

    def _with_cards(self, state: State, event: ev.Event, me: int | None) -> ev.Event:
        match event:
            case ev.Dealt() if me is not None:
                return replace(event, hand=self.hand(state, me))
            case ev.Played() if event.seat in self._secrets:
                cards = (self.face(event.seat, laid.card) for laid in state.claimed)
                return replace(event, cards=self._rules.sorted(cards))
            case ev.Took() if event.seat in self._secrets:
                hand = state.held(event.seat)
                taken = hand[len(hand) - event.count :]
                return replace(event, cards=tuple(self.face(event.seat, card) for card in taken))
        return event
