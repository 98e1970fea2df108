"""Lending seats to phones from the terminal: the QR code, and a phone that asks to replace another."""

from collections.abc import Collection

from p2p_dubito.app.view import TableView
from p2p_dubito.i18n import Phrase
from p2p_dubito.ui.terminal import people
from p2p_dubito.ui.terminal.layout import paint
from p2p_dubito.ui.terminal.terminal import Terminal
from p2p_dubito.ui.web.phones.lending import Lending


class PhoneControls:
    """Tells what changes in a `Lending`, and carries out the commands that concern it."""

    def __init__(self, terminal: Terminal, lending: Lending) -> None:
        self._terminal = terminal
        self._lending = lending
        self._address_told: str | None = None
        self._problem_told: Phrase | None = None
        self._requests_told: set[int] = set()

    def tell_news(self) -> None:
        terminal, lending = self._terminal, self._lending
        if lending.problem and lending.problem != self._problem_told:
            terminal.say(paint(terminal.words.say(lending.problem), "yellow"))
        if lending.address and lending.address != self._address_told:
            self._show_code(lending.address)
        if not terminal.has_panel:
            terminal.say(*self.requests(but=self._requests_told))
        self._address_told, self._problem_told = lending.address, lending.problem
        self._requests_told = {request.number for request in lending.requests.waiting}

    def requests(self, but: Collection[int] = ()) -> list[str]:
        return [
            paint(
                self._terminal.words(
                    "terminal.phones.returning" if each.returning else "terminal.phones.request",
                    name=each.name,
                    number=each.number,
                ),
                "yellow",
            )
            for each in self._lending.requests.waiting
            if each.number not in but
        ]

    async def lend(self, view: TableView) -> None:
        """Start lending, or show again how a phone gets in."""
        await self._lending.start()
        if names := [people.labelled(self._terminal.words, each, view) for each in people.own_phones(view)]:
            self._terminal.tell("terminal.phones.seated", names=names)
        self._address_told, self._problem_told, self._requests_told = None, None, set()
        self.tell_news()

    def answer(self, typed: str, *, granted: bool) -> None:
        if typed not in [str(request.number) for request in self._lending.requests.waiting]:
            raise self._terminal.error("terminal.phones.no-request")
        self._lending.requests.answer(int(typed), granted)
        if not granted:
            self._terminal.tell("terminal.phones.refused")

    def _show_code(self, address: str) -> None:
        """The code comes last, since it fills most of a small window."""
        from p2p_dubito.ui.web.phones.qr import qr_blocks  # a game without phones starts faster

        terminal, console = self._terminal, self._terminal.console
        shared = self._lending.shared_address
        terminal.say("", paint(terminal.words("terminal.phones.shared", address=shared), "dim"))
        terminal.say(terminal.words("terminal.phones.how"), f"  {paint(address, 'bold')}")
        if not terminal.plain and not console.draw(qr_blocks(address, colour=console.colour)):
            terminal.tell("terminal.phones.no-room", "dim")
