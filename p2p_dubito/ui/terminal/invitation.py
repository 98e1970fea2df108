"""How friends get to this table."""

from p2p_dubito.app.join_line import join_line
from p2p_dubito.app.view import TableView
from p2p_dubito.text import printable
from p2p_dubito.ui.terminal.layout import paint, unbroken
from p2p_dubito.ui.terminal.terminal import Terminal


def join_lines(terminal: Terminal, view: TableView) -> list[str]:
    if view.practice or not view.addresses:
        return []
    words = terminal.words
    best, *others = view.addresses
    command = printable(join_line(best, view.code))
    lines = [words("terminal.lobby.join")]
    if view.code is not None:
        lines.insert(0, words("terminal.lobby.code", code=view.code))
    lines.append(f"  {paint(unbroken(command), 'bold')}")
    if others:
        lines.append(paint(words("terminal.lobby.join.others", addresses=others[:3]), "dim"))
    return lines
