"""House rules as a host types them: `fun`, or `jokers wild sets discard`, or `doubt-time 5`."""

from msgspec.structs import asdict

from p2p_dubito.core.settings import Settings
from p2p_dubito.rules.house import OPTIONS, PRESETS, Rules
from p2p_dubito.ui.terminal.screen import Screen

_TIMES = {"doubt-time": "doubt_ms", "turn-time": "turn_ms", "grace": "grace_ms"}
_SWITCHES = ("disclose", "spectators")
_ANSWERS = {"yes": True, "si": True, "sì": True, "no": False}


def changed_settings(screen: Screen, settings: Settings, line: str) -> Settings:
    words = iter(line.lower().replace("=", " ").split())
    table = asdict(settings)
    rules = asdict(table.pop("rules"))
    for word in words:
        name = word.removeprefix("--").replace("_", "-")
        if name in PRESETS:
            rules = asdict(PRESETS[name])
            continue
        value, option = next(words, ""), name.replace("-", "_")
        if option in OPTIONS:
            rules[option] = next((known for known in OPTIONS[option] if str(known) == value), value)
        elif name in _SWITCHES and value in _ANSWERS:
            table[name] = _ANSWERS[value]
        elif name in _TIMES and (milliseconds := _milliseconds(value)) is not None:
            table[_TIMES[name]] = milliseconds
        else:
            raise screen.error("rules.unknown", word=f"{word} {value}".strip()[:40])
    return Settings(rules=Rules(**rules), **table)


def choices() -> list[str]:
    """Everything that may follow the command."""
    return [
        " | ".join(PRESETS),
        *(f"{name.replace('_', '-')} {' | '.join(map(str, values))}" for name, values in OPTIONS.items()),
        *(f"{name} SECONDS" for name in _TIMES),
        *(f"{name} yes | no" for name in _SWITCHES),
    ]


def _milliseconds(seconds: str) -> int | None:
    try:
        return round(float(seconds.replace(",", ".")) * 1000)
    except (ValueError, OverflowError):
        return None
