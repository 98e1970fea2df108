"""Phones that ask for a seat back. The computer's owner decides, by a number that both screens show."""

import secrets
from dataclasses import dataclass

from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.net.change_signal import ChangeSignal

MAX_WAITING = 3  # they cover part of the owner's screen


@dataclass(eq=False)
class SeatRequest:
    """One phone's wish for the seat of the person `name`. `granted` is None until the owner answers."""

    name: str
    number: int
    returning: bool  # it was turned away itself; otherwise it would replace another phone
    granted: bool | None = None


class SeatRequests:
    """The requests that await an answer. `changed` rings for each new one and each answer."""

    def __init__(self, changed: ChangeSignal) -> None:
        self.waiting: list[SeatRequest] = []
        self._changed = changed

    def ask(self, name: str, *, returning: bool = False) -> SeatRequest:
        if len(self.waiting) >= MAX_WAITING:
            raise DubitoError(Phrase("error.seat-request.too-many"))
        taken = {each.number for each in self.waiting}
        number = secrets.choice([each for each in range(1000, 10_000) if each not in taken])
        self.waiting.append(request := SeatRequest(name, number, returning))
        self._changed.notify()
        return request

    def answer(self, number: int, granted: bool) -> None:
        request = next((each for each in self.waiting if each.number == number), None)
        if request is None:
            raise DubitoError(Phrase("error.seat-request.gone"))
        request.granted = granted
        self.withdraw(request)

    def withdraw(self, request: SeatRequest) -> None:
        if request in self.waiting:
            self.waiting.remove(request)
            self._changed.notify()
