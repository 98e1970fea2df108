"""Carries out each line typed at a table."""

import trio

from p2p_dubito.app.screen import Screen
from p2p_dubito.bots.levels import LEVELS
from p2p_dubito.text import MAX_CHAT
from p2p_dubito.ui.terminal import summary, typed_rules
from p2p_dubito.ui.terminal.commands import meaning_of, spellings, split_command
from p2p_dubito.ui.terminal.layout import REACTIONS
from p2p_dubito.ui.terminal.moves import Moves
from p2p_dubito.ui.terminal.narrator import join_lines, preset_lines, settings_lines
from p2p_dubito.ui.terminal.review import Review
from p2p_dubito.ui.terminal.terminal import Terminal
from p2p_dubito.ui.words.narration import tell_checks, tell_waiting

_TALK = ("say", "react", "mute")
_ALWAYS = ("language", "plain", "quit")


class Controls:
    """The commands that can be typed at a table. `quitting` is set once the player has asked to go."""

    def __init__(self, terminal: Terminal, screen: Screen, review: Review) -> None:
        self._review = review
        self._terminal = terminal
        self._screen = screen
        self._moves = Moves(terminal, screen)
        self._asked_to_confirm = False
        self.quitting = False

    def obey(self, line: str, target: int | None) -> None:
        """`target` is the play that the player was looking at. Raises DubitoError."""
        terminal, screen, view = self._terminal, self._screen, self._screen.view
        command, rest = split_command(line)
        confirming, self._asked_to_confirm = self._asked_to_confirm, False
        match command:
            case "quit" | "yes" if confirming:
                self.quitting = True
            case "quit":
                self._quit()
            case None if confirming and rest.lower() in ("", *spellings("typed.no")):
                terminal.tell("terminal.quit.stay")
            case None if rest.lower() in REACTIONS:
                self._say(REACTIONS[rest.lower()])
            case None | "table" if not rest:
                self._show_table()
            case None | "play" if view.stage == "playing" or self._moves.names_cards(rest):
                self._moves.play(rest)
            case "doubt":
                self._moves.doubt(target, rest)
            case "pass":
                self._moves.let_pass(target)
            case "discard":
                self._moves.discard(rest)
            case "hand" if view.me is not None:
                terminal.say(summary.hand(terminal, view))
            case "say":
                self._say(rest)
            case "mute" | "unmute":
                seat = self._other_seat(rest)
                screen.mute(view.players[seat].id, command == "mute")
                terminal.tell(
                    "terminal.muted" if command == "mute" else "terminal.unmuted",
                    name=view.players[seat].name,
                )
            case "rules":
                self._rules(rest)
            case "verified":
                terminal.tell("terminal.fingerprint.game", fingerprint=view.fingerprint)
                terminal.say(*(f"  {check}" for check in tell_checks(terminal.words, view)))
            case "start":
                self._hosted().start()
            case "bot":
                self._hosted().add_bot(meaning_of(rest, "level.{}", LEVELS) or rest or "normal")
            case "remove":
                self._hosted().turn_away(view.players[self._other_seat(rest)].id)
            case "continue":
                screen.go_on_alone()
            case "rematch":
                screen.ready()
            case "replay":
                self._review.replay(view)
            case "language":
                terminal.set_language(rest)
            case "plain":
                terminal.toggle_plain()
            case "help":
                terminal.menu(*self._topics())
            case _:
                raise terminal.error("terminal.unknown", word=line.strip()[:20])

    def _quit(self) -> None:
        view = self._screen.view
        in_game = view.stage in ("dealing", "playing") and view.me is not None and not view.ending
        if in_game and not self._terminal.console.scripted:
            self._asked_to_confirm = True
            self._terminal.tell("terminal.quit.sure", "bold")
        else:
            self.quitting = True

    def _say(self, text: str) -> None:
        if self._screen.view.stage == "lobby" or self._screen.view.me is None:
            raise self._terminal.error("terminal.say.not-now")
        if not text:
            raise self._terminal.error("terminal.say.what")
        if len(text) > MAX_CHAT:
            raise self._terminal.error("terminal.say.long", most=MAX_CHAT)
        self._screen.say(text)

    def _rules(self, change: str) -> None:
        terminal, view = self._terminal, self._screen.view
        if change:
            self._hosted().change_settings(typed_rules.changed_settings(view.settings, change))
            return
        terminal.say(terminal.words("terminal.how-to-play"), *settings_lines(terminal, view))
        if view.stage == "lobby" and view.hosting:
            terminal.tell("terminal.rules.change")
            terminal.say(
                *preset_lines(terminal), *(f"  {choice}" for choice in typed_rules.choices(terminal.words))
            )

    def _show_table(self) -> None:
        terminal, view = self._terminal, self._screen.view
        if view.stage == "lobby":
            terminal.say(
                summary.roster(terminal, view),
                terminal.words("terminal.fingerprint", fingerprint=view.fingerprint),
            )
            terminal.say(*join_lines(terminal, view), summary.lobby_advice(terminal, view))
        elif view.stage == "over":
            terminal.say(summary.closing_advice(terminal, view))
        else:
            if view.stage == "playing" and not terminal.has_panel:
                terminal.say(summary.standings(terminal, view))
                terminal.say(*summary.doubt_advice(terminal, view), *summary.turn_advice(terminal, view))
            terminal.say(*filter(None, [tell_waiting(terminal.words, view, trio.current_time())]))

    def _hosted(self) -> Screen:
        if self._screen.view.stage != "lobby" or not self._screen.view.hosting:
            raise self._terminal.error("terminal.host-only")
        return self._screen

    def _other_seat(self, typed: str) -> int:
        """The one other player whose name is `typed`, or else begins with it."""
        view, wanted = self._screen.view, typed.casefold()
        names = {seat: player.name for seat, player in enumerate(view.players) if seat != view.me}
        seats = [seat for seat, name in names.items() if name.casefold() == wanted] or [
            seat for seat, name in names.items() if wanted and name.casefold().startswith(wanted)
        ]
        if len(seats) != 1:
            key = "terminal.player.which" if names else "terminal.player.none"
            raise self._terminal.error(key, names=self._terminal.words.listed(list(names.values()), "or"))
        return seats[0]

    def _topics(self) -> tuple[str, ...]:
        view = self._screen.view
        if view.me is None:
            return ("table", "rules", "verified", "mute", *_ALWAYS)
        if view.stage == "lobby":
            hosting = ("start", "bot", "remove", "change-rules") if view.hosting else ()
            return (*hosting, "table", "rules", *_ALWAYS)
        if view.stage == "over":
            return ("rematch", "replay", "verified", *_TALK, *_ALWAYS)
        sets = ("discard",) if view.settings.rules.sets == "discard" else ()
        moves = (f"cards.{view.settings.rules.deck}", "claim", "doubt", "pass", *sets)
        return (*moves, "hand", "table", "rules", "verified", *_TALK, *_ALWAYS)
