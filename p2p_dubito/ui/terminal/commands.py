"""The words that a player can type. Both languages' words always work."""

from p2p_dubito.text import tidy
from p2p_dubito.ui.terminal.keyboard import MAX_LINE

_WORDS = {
    "doubt": "d ! dubito dubito! doubt!",
    "pass": "p ok passo",
    "play": "cala gioca",
    "discard": "scarta",
    "hand": "mano",
    "table": "tavolo who chi",
    "rules": "regole",
    "verified": "verifiche",
    "say": "chat di dì di' scrivi",
    "mute": "silenzia",
    "unmute": "ascolta",
    "start": "via inizia",
    "bot": "",
    "remove": "kick togli",
    "rematch": "rivincita",
    "replay": "rivedi",
    "host": "apri",
    "practice": "allenamento",
    "join": "entra",
    "watch": "guarda",
    "resume": "riprendi",
    "name": "nome",
    "language": "lingua",
    "plain": "semplice",
    "help": "h ? aiuto",
    "quit": "exit leave esci",
    "yes": "y si sì",
}
_COMMANDS = {word: command for command, words in _WORDS.items() for word in (command, *words.split())}


def split_command(line: str) -> tuple[str | None, str]:
    """The command that a line begins with and the rest of it, or None and the whole line."""
    line = tidy(line, MAX_LINE)
    if line.startswith(('"', "'")):
        return "say", line[1:].removesuffix(line[0]).strip()
    word, _, rest = line.removeprefix("/").partition(" ")
    command = _COMMANDS.get(word.casefold())
    return (command, rest) if command else (None, line)
