"""The evening's standings as a table, and the podium."""

from itertools import zip_longest

from p2p_dubito.app.standings import Standing
from p2p_dubito.app.view import TableView
from p2p_dubito.i18n import listed
from p2p_dubito.text import printable
from p2p_dubito.ui.terminal import people
from p2p_dubito.ui.terminal.layout import Style, can_show, columns, paint
from p2p_dubito.ui.terminal.terminal import Terminal
from p2p_dubito.ui.words.narration import table_name

_MEDALS: dict[int, Style] = {1: "yellow", 2: "cyan", 3: "red"}
_STEP_WIDTH = 14  # at the least


def standings_lines(terminal: Terminal, view: TableView) -> list[str]:
    words = terminal.words
    if not view.standings:
        return [words("terminal.scores.none")]
    lines = [
        paint(words("terminal.scores.title"), "bold"),
        *(_table(terminal, view) or _sentences(terminal, view)),
    ]
    if view.standings_differ:
        lines.append(paint(words("terminal.scores.differ", names=listed(view.standings_differ)), "yellow"))
    return lines


def podium_lines(terminal: Terminal, view: TableView) -> list[str]:
    words = terminal.words
    title = words("terminal.podium.title", table=table_name(words, view.table))
    winners = [row.name for row in view.standings if row.place == 1]
    # Whoever goes early sees the podium too, while the others may play on.
    final = view.ended or all(person.mine for person in people.present(view))
    verdict = words(
        "terminal.podium.winner" if final else "terminal.podium.leader",
        count=len(winners),
        names=listed(winners),
    )
    return ["", paint(title, "bold", "magenta"), *_steps(terminal, view), paint(verdict, "bold"), ""]


def _table(terminal: Terminal, view: TableView) -> list[str]:
    """Nothing if columns would not fit, or would be read aloud."""
    rows = [["", *terminal.words("terminal.scores.columns").split(" | ")]]
    for row in view.standings:
        rows.append([f"{row.place:>2}. {printable(row.name)}", *map(str, _numbers(row).values())])
    widths = [max(map(columns, column)) for column in zip(*rows, strict=True)]
    if terminal.plain or sum(widths) + 2 * len(widths) > terminal.console.width:
        return []
    heading, *lines = (
        "  ".join([name + " " * (widths[0] - columns(name)), *map(str.rjust, cells, widths[1:])])
        for name, *cells in rows
    )
    own = [row.identity == view.person for row in view.standings]
    return [
        paint(heading, "dim"),
        *(paint(line, "bold") if mine else line for line, mine in zip(lines, own, strict=True)),
    ]


def _sentences(terminal: Terminal, view: TableView) -> list[str]:
    return [
        terminal.words("terminal.scores.row", place=row.place, name=row.name, **_numbers(row))
        for row in view.standings
    ]


def _numbers(row: Standing[str]) -> dict[str, int]:
    return {
        "games": row.games,
        "wins": row.wins,
        "caught": row.bluffs_caught,
        "doubts": row.good_doubts,
        "walked": row.walked_out,
    }


def _steps(terminal: Terminal, view: TableView) -> list[str]:
    """Second, first and third side by side, each on a step of its height. Those who tie share a step."""
    groups = {place: [row for row in view.standings if row.place == place] for place in (2, 1, 3)}
    width = max(_STEP_WIDTH, *(columns(printable(row.name)) + 2 for rows in groups.values() for row in rows))
    if terminal.plain or 3 * width + 6 > terminal.console.width:
        return []
    block = "█" if can_show("█", terminal.console.encoding) else "#"
    steps = []
    for place, rows in groups.items():
        if rows:
            wins = terminal.words("terminal.podium.wins", count=rows[0].wins)
            label = f" {place} ".center(width, block)
            step = [paint(line, _MEDALS[place]) for line in (label, *[block * width] * (3 - place))]
            above = [*(paint(printable(row.name), "bold") for row in rows), paint(wins, "dim")]
            steps.append([_centred(line, width) for line in reversed([*above, *step])])
    levels = ["  " + "  ".join(level) for level in zip_longest(*steps, fillvalue=" " * width)]
    return ["", *reversed(levels), ""]


def _centred(text: str, width: int) -> str:
    spare = width - columns(text)
    return " " * (spare // 2) + text + " " * (spare - spare // 2)
