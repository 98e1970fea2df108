"""The states of a table and of a seat, and every change of state that may happen.

table:   OPEN <--> OLD_HOST          seat:   PERSON <--> STAND_IN        BOT
           |          |                         |           |             |
           +-> LEAVING <+--> CLOSED             +------->  DONE  <--------+
"""

from enum import Enum, auto
from typing import TypeVar


class TableState(Enum):
    """What this computer is to its table."""

    OPEN = auto()  # a member of the table protocol, as its host or not
    OLD_HOST = auto()  # a guest of a peer that speaks only wire version 1
    LEAVING = auto()  # going home, and seeing that the others have what they need
    CLOSED = auto()


class Controller(Enum):
    """Who moves a seat."""

    PERSON = auto()
    STAND_IN = auto()  # a bot, while the person is away
    BOT = auto()
    DONE = auto()  # nobody: the game is over for this seat


State = TypeVar("State", TableState, Controller)

_MAY_BECOME: dict[Enum, set[Enum]] = {
    TableState.OPEN: {TableState.OLD_HOST, TableState.LEAVING, TableState.CLOSED},
    TableState.OLD_HOST: {TableState.OPEN, TableState.LEAVING, TableState.CLOSED},
    TableState.LEAVING: {TableState.CLOSED},
    TableState.CLOSED: set(),
    Controller.PERSON: {Controller.STAND_IN, Controller.DONE},
    Controller.STAND_IN: {Controller.PERSON, Controller.DONE},
    Controller.BOT: {Controller.DONE},
    Controller.DONE: set(),
}


def moved(state: State, to: State) -> State:
    assert to is state or to in _MAY_BECOME[state], f"{state} cannot become {to}"
    return to
