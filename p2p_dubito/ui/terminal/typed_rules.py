"""House rules as a host types them: `fun`, or `jokers wild sets discard`, or `doubt-time 5`."""

from p2p_dubito.app.editing import edit_settings
from p2p_dubito.core.settings import Settings
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Language, Phrase
from p2p_dubito.rules.house import OPTIONS, PRESETS
from p2p_dubito.ui.terminal.commands import meaning_of

_TIMES = {"doubt-time": "doubt_ms", "turn-time": "turn_ms", "grace": "grace_ms"}
_SWITCHES = ("disclose", "spectators")


def changed_settings(settings: Settings, line: str) -> Settings:
    words = iter(line.lower().replace("=", " ").split())
    changes: dict[str, object] = {}
    for word in words:
        name = word.removeprefix("--").replace("_", "-")
        if preset := meaning_of(name, "preset.{}", PRESETS):
            changes = {key: value for key, value in changes.items() if key not in OPTIONS}
            changes["preset"] = preset
            continue
        value, option = next(words, ""), name.replace("-", "_")
        if option in OPTIONS:
            changes[option] = next((known for known in OPTIONS[option] if str(known) == value), value)
        elif name in _SWITCHES and (answer := meaning_of(value, "typed.{}", ("yes", "no"))):
            changes[name] = answer == "yes"
        elif name in _TIMES and (milliseconds := _milliseconds(value)) is not None:
            changes[_TIMES[name]] = milliseconds
        else:
            raise DubitoError(Phrase("terminal.rules.unknown", word=f"{word} {value}".strip()[:40]))
    return edit_settings(settings, changes)


def choices(words: Language) -> list[str]:
    """The single settings that may follow the command."""
    return [
        *(f"{name.replace('_', '-')} {' | '.join(map(str, values))}" for name, values in OPTIONS.items()),
        *(f"{name} {words('cli.value.seconds')}" for name in _TIMES),
        *(f"{name} {words('terminal.rules.yes-or-no')}" for name in _SWITCHES),
    ]


def _milliseconds(seconds: str) -> int | None:
    try:
        return round(float(seconds.replace(",", ".")) * 1000)
    except (ValueError, OverflowError):
        return None
