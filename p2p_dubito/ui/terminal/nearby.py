"""The tables on the network, each under a number that it keeps."""

from collections.abc import Callable

from msgspec.structs import asdict

from p2p_dubito.app.computer import Computer
from p2p_dubito.i18n import Phrase
from p2p_dubito.net.channel.listing import Nearby
from p2p_dubito.rules.house import PRESETS
from p2p_dubito.text import printable
from p2p_dubito.ui.terminal.layout import paint
from p2p_dubito.ui.terminal.terminal import Terminal


class TableList:
    """The numbered tables nearby.

    A number is never reused, so one typed just as a table closes cannot lead to another table.
    """

    def __init__(self, terminal: Terminal, computer: Computer, wanted: Callable[[Nearby], bool]) -> None:
        self._terminal = terminal
        self._computer = computer
        self._wanted = wanted
        self._numbers: dict[bytes, int] = {}
        self._told: dict[int, str] = {}
        self._problem: Phrase | None = None

    def tables(self) -> dict[int, Nearby]:
        return {
            self._numbers.setdefault(table.key, len(self._numbers) + 1): table
            for table in self._computer.tables()
            if self._wanted(table)
        }

    def find(self, typed: str) -> Nearby | None:
        """The table with this number, or the only one with this name."""
        tables = self.tables()
        for number, table in tables.items():
            if typed == str(number):
                return table
        named = [table for table in tables.values() if table.info.table.casefold() == typed.casefold()]
        return named[0] if len(named) == 1 else None

    def tell_problem(self) -> None:
        if (problem := self._computer.network_problem) and problem != self._problem:
            self._terminal.say(paint(self._terminal.words.say(problem), "yellow"))
        self._problem = problem

    def tell_news(self, *, everything: bool = False) -> None:
        self.tell_problem()
        lines = {number: self._describe(table) for number, table in self.tables().items()}
        for number in self._told.keys() - lines.keys():
            self._terminal.tell("terminal.nearby.gone", "dim", number=number)
        for number, line in lines.items():
            if everything or line != self._told.get(number):
                self._terminal.say(f"  {paint(f'{number}.', 'bold')} {line}")
        self._told = lines

    def _describe(self, table: Nearby) -> str:
        words, info = self._terminal.words, table.info
        if info.game:
            state = words("terminal.nearby.next" if info.takes_players else "terminal.nearby.running")
        else:
            state = words(
                "terminal.nearby.count" if info.seats else "terminal.nearby.open",
                here=len(info.players),
                seats=info.seats,
            )
        notes = [state, self._rules(table)]
        notes.append(words("terminal.nearby.private") if info.private else "")
        players = f": {printable(', '.join(info.players))}" if info.players else ""
        return f"{paint(printable(info.table), 'bold')} ({', '.join(filter(None, notes))}){players}"

    def _rules(self, table: Nearby) -> str:
        name = next((name for name, rules in PRESETS.items() if asdict(rules) == table.info.rules), None)
        return (
            self._terminal.words("terminal.nearby.rules", name=Phrase(f"preset.{name}"))
            if name
            else self._terminal.words("terminal.nearby.rules.own")
        )
