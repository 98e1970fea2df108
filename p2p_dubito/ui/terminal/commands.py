"""The words that a player can type. Every language's words work, whichever is being spoken."""

from collections.abc import Iterable

from p2p_dubito.i18n import Language, language_codes
from p2p_dubito.text import tidy
from p2p_dubito.ui.terminal.keyboard import MAX_LINE

COMMANDS = (
    *("doubt", "pass", "play", "discard", "hand", "table", "rules", "verified", "say", "mute", "unmute"),
    *("pause", "wait", "away", "back", "continue", "fold", "ready", "skip", "replay", "scores", "speed"),
    *("start", "bot", "remove", "allow", "refuse", "end", "invite", "phones"),
    *("host", "practice", "join", "watch", "resume", "games"),
    *("name", "language", "plain", "help", "quit", "yes"),
)


def spellings(key: str) -> list[str]:
    """The words of one entry, in all languages."""
    return [word for code in language_codes() for word in Language(code)(key).casefold().split()]


def meaning_of(word: str, keys: str, names: Iterable[str]) -> str | None:
    """The one of `names` whose entry holds `word` in some language. `keys` is such as "level.{}"."""
    return next((name for name in names if word.casefold() in spellings(keys.format(name))), None)


def split_command(line: str) -> tuple[str | None, str]:
    """The command that a line begins with and the rest of it, or None and the whole line."""
    line = tidy(line, MAX_LINE)
    if line.startswith(('"', "'")):
        return "say", line[1:].removesuffix(line[0]).strip()
    word, _, rest = line.removeprefix("/").partition(" ")
    command = meaning_of(word, "typed.{}", COMMANDS)
    return (command, rest) if command else (None, line)
