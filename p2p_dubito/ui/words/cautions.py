"""A table's cautions in sentences, for both screens."""

from p2p_dubito.app.view import TableView
from p2p_dubito.core.settings import Settings
from p2p_dubito.i18n import Language
from p2p_dubito.net.lobby.cautions import Caution, ChangedRules, HardTime, MisleadingNames, OneComputer
from p2p_dubito.ui.words.narration import tell_duration, tell_settings


def tell_caution(language: Language, caution: Caution, view: TableView) -> str:
    match caution:
        case HardTime(trouble, milliseconds):
            return language(f"caution.{trouble}", time=tell_duration(language, milliseconds / 1000))
        case MisleadingNames(seats):
            names = [language("caution.names.seat", name=view.players[s].name, seat=s + 1) for s in seats]
            return language("caution.names", names=language.listed(names))
        case OneComputer():
            return _tell_computer(language, caution, view)
        case ChangedRules():
            return _tell_change(language, caution, view.settings)


def _tell_computer(language: Language, computer: OneComputer, view: TableView) -> str:
    holds = language(
        "caution.computer.guessed" if computer.guessed else "caution.computer",
        held=len(computer.seats),
        total=computer.total,
        names=language.listed([view.players[seat].name for seat in computer.seats]),
    )
    means = language("caution.computer.all-but-one" if computer.all_but_one else "caution.computer.majority")
    return f"{holds} {means}"


def changed_lines(language: Language, before: Settings, after: Settings) -> tuple[list[str], list[str]]:
    """The lines of a table's rules that are new, and those that no longer hold."""
    (_, *then), (_, *now) = tell_settings(language, before), tell_settings(language, after)
    return [line for line in now if line not in then], [line for line in then if line not in now]


def _tell_change(language: Language, change: ChangedRules, settings: Settings) -> str:
    new, old = changed_lines(language, change.before, settings)
    sentences = [
        language("caution.changed"),
        language("caution.changed.now", rules="; ".join(new)) if new else "",
        language("caution.changed.before", rules="; ".join(old)) if old else "",
        language("caution.changed.starting") if change.starting else "",
    ]
    return " ".join(filter(None, sentences))
