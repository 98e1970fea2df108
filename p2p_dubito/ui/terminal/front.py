"""The front door: tables nearby, host, practice, resume, or join by address."""

import time
from collections.abc import Awaitable, Callable

import trio

from p2p_dubito.app.computer import PRACTICE, Computer
from p2p_dubito.app.join_line import read_join_line
from p2p_dubito.app.screen import Screen
from p2p_dubito.bots.levels import DEFAULT_LEVEL, LEVELS
from p2p_dubito.net.channel.listing import Nearby
from p2p_dubito.net.channel.transport import Address
from p2p_dubito.net.lobby.guest import CodeNeeded
from p2p_dubito.ui.terminal import typed_rules
from p2p_dubito.ui.terminal.commands import meaning_of, split_command
from p2p_dubito.ui.terminal.game_lines import preset_lines
from p2p_dubito.ui.terminal.layout import paint
from p2p_dubito.ui.terminal.nearby import TableList
from p2p_dubito.ui.terminal.terminal import Terminal
from p2p_dubito.ui.words.narration import table_name
from p2p_dubito.ui.words.past_games import past_game_lines

GATHERING_SECONDS = 0.7  # after the first table answers, how long others have to make it a choice
LOOK_SECONDS = 2
MAX_SAVED_SHOWN = 5
MAX_PAST_SHOWN = 10


class FrontDoor:
    """The menu that is shown until the player takes a seat."""

    def __init__(self, terminal: Terminal, computer: Computer) -> None:
        self._terminal = terminal
        self._computer = computer
        self._list = TableList(
            terminal, computer, lambda table: table.info.takes_players or table.info.spectators
        )
        self._saved = computer.resumable()[:MAX_SAVED_SHOWN]

    async def run(self) -> Screen | None:
        """The seat that the player takes, or None if they go away."""
        terminal, console = self._terminal, self._terminal.console
        terminal.say(
            paint("Dubito!", "bold", "magenta")
            + " "
            + terminal.words("terminal.door.hello", name=self._computer.name)
        )
        self._menu()
        await self._computer.browse()
        terminal.say("", terminal.words("terminal.door.looking"))
        while not console.exhausted:
            self._list.tell_news()
            terminal.show_panel(
                [
                    terminal.words(
                        "terminal.door.advice.tables" if self._list.tables() else "terminal.door.advice"
                    )
                ]
            )
            if not console.keyboard.lines:
                await console.wait(self._computer.tables_changed, seconds=LOOK_SECONDS)
            elif typed := await console.read():
                # The line from a lobby may be pasted whole, though its first word is also a command here.
                command, rest = split_command(typed.text.strip().removeprefix("dubito "))
                if command == "quit":
                    break
                with terminal.answering(typed.text):
                    if screen := await self._obey(command, rest):
                        return screen
        return None

    def _menu(self) -> None:
        self._terminal.menu(
            "practice", "host", "join", "watch", "games", "name", "how", "language", "plain", "exit"
        )
        self._terminal.say(self._terminal.words("terminal.door.presets"), *preset_lines(self._terminal))
        for number, saved in enumerate(self._saved, 1):
            when = time.strftime("%Y-%m-%d %H:%M", time.localtime(saved.when))
            players = ", ".join(saved.players)
            self._terminal.tell(
                "terminal.door.saved",
                "green",
                number=number,
                table=table_name(self._terminal.words, saved.table),
                names=players,
                when=when,
            )

    async def _obey(self, command: str | None, rest: str) -> Screen | None:
        terminal, computer = self._terminal, self._computer
        match command:
            case "practice":
                return await self._practice(rest)
            case "host":
                return await computer.host(table=rest or None)
            case "resume":
                return await self._resume(rest)
            case None | "table" if not rest:
                self._list.tell_news(everything=True)
                if not self._list.tables():
                    terminal.tell("terminal.door.none")
            case None if not (rest.isdigit() or ":" in rest or self._list.find(rest)):
                raise terminal.error("terminal.unknown", word=rest[:20])
            case None | "join" | "watch":
                address, code = (rest, None) if self._list.find(rest) else read_join_line(rest)
                target = self._target(address)
                running = command is None and isinstance(target, Nearby) and not target.info.takes_players
                return await self._enter(
                    computer.watch if running or command == "watch" else computer.join, target, code
                )
            case "games":
                terminal.say(*past_game_lines(terminal.words, computer.history(), MAX_PAST_SHOWN))
            case "name":
                if rest:
                    computer.rename(rest)
                terminal.tell("terminal.door.name", name=computer.name)
            case "rules":
                terminal.say(terminal.words("terminal.how-to-play"), terminal.words("terminal.door.presets"))
                terminal.say(*preset_lines(terminal))
            case "language":
                terminal.set_language(rest)
                self._menu()
            case "plain":
                terminal.toggle_plain()
            case "help":
                self._menu()
            case _:
                raise terminal.error("terminal.door.not-here")
        return None

    async def _practice(self, line: str) -> Screen:
        """A leading number is the seats; a level and house rules may follow."""
        words = line.lower().split()
        seats = int(words.pop(0)) if words and words[0].isdecimal() else 4
        levels = {word: meaning_of(word, "level.{}", LEVELS) for word in words}
        level = next(filter(None, levels.values()), DEFAULT_LEVEL)
        rules = " ".join(word for word in words if not levels[word])
        settings = typed_rules.changed_settings(PRACTICE, rules)
        return await self._computer.practice(seats=seats, settings=settings, bot_level=level)

    async def _resume(self, typed: str) -> Screen:
        for number, saved in enumerate(self._saved, 1):
            if typed in ("", str(number)):
                return await self._computer.resume(saved)
        raise self._terminal.error("terminal.door.saved.which" if self._saved else "terminal.door.saved.none")

    def _target(self, typed: str) -> Nearby | Address:
        tables = list(self._list.tables().values())
        if table := self._list.find(typed) or (tables[0] if len(tables) == 1 and not typed else None):
            return table
        if not typed or typed.isdigit():
            raise self._terminal.error("terminal.door.which")
        return Address.parse(typed)

    async def _enter(
        self,
        enter: Callable[[Nearby | Address, str | None], Awaitable[Screen]],
        target: Nearby | Address,
        code: str | None,
    ) -> Screen:
        name = target.info.table if isinstance(target, Nearby) else str(target)
        self._terminal.tell("terminal.door.knocking", "dim", table=name)
        try:
            return await enter(target, code)
        except CodeNeeded:
            return await enter(target, await read_code(self._terminal, name))


async def read_code(terminal: Terminal, table: str) -> str:
    terminal.show_panel([])
    terminal.tell("terminal.code.ask", "bold", table=table)
    typed = await terminal.console.read()
    if typed is None or not typed.text.strip():
        raise terminal.error("terminal.code.none")
    return typed.text.strip()


async def pick_table(terminal: Terminal, computer: Computer, *, running: bool) -> Nearby:
    """Wait for a table. If several answer, the player chooses."""
    listing = TableList(
        terminal, computer, lambda table: table.info.spectators if running else table.info.takes_players
    )
    await computer.browse()
    terminal.tell("terminal.door.looking")
    while len(tables := listing.tables()) < 2:
        if tables:
            await trio.sleep(GATHERING_SECONDS)
            if len(tables := listing.tables()) == 1:
                return next(iter(tables.values()))
        else:
            listing.tell_problem()
            with trio.move_on_after(LOOK_SECONDS):
                await computer.tables_changed()
    listing.tell_news()
    terminal.tell("terminal.door.choose", "bold")
    while not terminal.console.exhausted:
        if not terminal.console.keyboard.lines:
            await terminal.console.wait(computer.tables_changed, seconds=LOOK_SECONDS)
            listing.tell_news()
        elif typed := await terminal.console.read():
            if table := listing.find(typed.text.strip()):
                return table
            if split_command(typed.text)[0] == "quit":
                break
            terminal.tell("terminal.door.choose", "yellow")
    raise terminal.error("terminal.door.unchosen")
