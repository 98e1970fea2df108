"""The lines that tell one event of a game, and a table's rules."""

from collections.abc import Iterator

from p2p_dubito.app.view import TableView
from p2p_dubito.core.settings import Settings
from p2p_dubito.rules import events as ev
from p2p_dubito.rules.house import PRESETS
from p2p_dubito.ui.terminal.layout import paint
from p2p_dubito.ui.terminal.terminal import Terminal
from p2p_dubito.ui.words.narration import narrate, tell_settings, tell_verdict

SUSPENSE = None  # in place of a line: a moment's pause


def settings_line(terminal: Terminal, settings: Settings) -> str:
    return " ".join(f"{detail}." for detail in tell_settings(terminal.words, settings))


def preset_lines(terminal: Terminal) -> list[str]:
    """What each preset means, for somebody who is about to choose."""
    words = terminal.words
    return [
        f"  {paint(words(f'preset.{name}'), 'bold')}: {words(f'preset.{name}.about')}" for name in PRESETS
    ]


def event_lines(terminal: Terminal, event: ev.Event, view: TableView) -> Iterator[str | None]:
    words, rules = terminal.words, view.settings.rules
    told = narrate(words, event, view)
    match event:
        case ev.Dealt():
            yield from (
                told,
                paint(("" if terminal.plain else "✓ ") + words("terminal.deal.verified"), "dim"),
            )
            if event.hand and not terminal.has_panel:
                yield f"{words('terminal.hand')} {terminal.cards(rules, rules.sorted(event.hand))}"
            yield ""
        case ev.Played():
            yield play_line(terminal, event, view)
        case ev.Doubted():
            yield from ("  " + paint(told, "bold", "magenta"), SUSPENSE)
        case ev.Opened():
            yield from (
                f"  {words('terminal.turned')} {terminal.cards(rules, rules.sorted(event.cards))}",
                SUSPENSE,
            )
            yield "  " + paint(tell_verdict(words, event, view), "bold", "green" if event.truthful else "red")
        case ev.Took():
            yield f"  {told}"
            if event.cards and event.seat == view.me:
                yield f"  {words('terminal.picked-up')} {terminal.cards(rules, rules.sorted(event.cards))}"
            yield ""
        case ev.Ended():
            pass  # the view's ending says more
        case ev.Removed() if event.seat == view.me:
            pass  # and so it does of this
        case _:
            yield paint(told, "bold")


def play_line(terminal: Terminal, play: ev.Played, view: TableView) -> str:
    told, rules = narrate(terminal.words, play, view), view.settings.rules
    if not play.cards:
        return told
    kind = "terminal.face-up.true" if rules.is_true(play.rank, play.cards) else "terminal.face-up.bluff"
    return f"{told} {paint(terminal.words(kind), 'dim')} {terminal.cards(rules, play.cards)}"
