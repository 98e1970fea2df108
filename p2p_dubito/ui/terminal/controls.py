"""Carries out each line typed at a table."""

import trio

from p2p_dubito.app.sitting import Sitting
from p2p_dubito.text import MAX_CHAT
from p2p_dubito.ui.terminal import house, summary
from p2p_dubito.ui.terminal.commands import split_command
from p2p_dubito.ui.terminal.layout import REACTIONS
from p2p_dubito.ui.terminal.moves import Moves
from p2p_dubito.ui.terminal.review import Review
from p2p_dubito.ui.terminal.screen import Screen
from p2p_dubito.ui.terminal.story import join_lines, settings_lines
from p2p_dubito.ui.words.narration import tell_checks, tell_waiting

_TALK = ("say", "react", "mute")
_ALWAYS = ("language", "plain", "quit")


class Controls:
    def __init__(self, screen: Screen, sitting: Sitting, review: Review) -> None:
        self._review = review
        self._screen = screen
        self._sitting = sitting
        self._moves = Moves(screen, sitting)
        self._asked_to_confirm = False
        self.quitting = False

    def is_early(self, line: str, *, aimed: bool) -> bool:
        """Whether a script's line should wait for its moment, rather than be refused."""
        view = self._sitting.view
        command, rest = split_command(line)
        if view.stage == "over" or view.me is None or (view.stage == "lobby" and self.needed()):
            return False
        if command in ("doubt", "pass"):
            return not (aimed or view.can_doubt or view.can_play)
        if command in ("play", "discard") or (command is None and self._moves.names_cards(rest)):
            return not view.can_play
        if command == "start":
            return False
        return command in ("rematch", "replay") or view.stage == "dealing" or summary.is_starting(view)

    def needed(self) -> bool:
        """Whether nothing more will happen until this player types."""
        view = self._sitting.view
        if view.stage == "lobby":
            return view.hosting and view.seats is None
        return view.stage == "over" or (view.can_play and view.auto_move_at is None)

    def obey(self, line: str, target: int | None) -> None:
        """`target` is the play that the player was looking at. Raises DubitoError."""
        screen, sitting, view = self._screen, self._sitting, self._sitting.view
        command, rest = split_command(line)
        confirming, self._asked_to_confirm = self._asked_to_confirm, False
        match command:
            case "quit" | "yes" if confirming:
                self.quitting = True
            case "quit":
                self._quit()
            case None if confirming and rest.lower() in ("", "n", "no"):
                screen.tell("quit.stay")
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
                screen.say(summary.hand(screen, view))
            case "say":
                self._say(rest)
            case "mute" | "unmute":
                seat = self._other_seat(rest)
                sitting.mute(seat, command == "mute")
                screen.tell(f"{command}d", name=view.players[seat].name)
            case "rules":
                self._rules(rest)
            case "verified":
                screen.tell("fingerprint.game", fingerprint=view.fingerprint)
                screen.say(*(f"  {check}" for check in tell_checks(screen.words, view)))
            case "start":
                self._hosted().start()
            case "bot":
                self._hosted().add_bot(rest.lower() or "normal")
            case "remove":
                self._hosted().turn_away(self._other_seat(rest))
            case "rematch":
                sitting.rematch()
            case "replay":
                self._review.replay(view)
            case "language":
                screen.set_language(rest)
            case "plain":
                screen.toggle_plain()
            case "help":
                screen.menu(*self._topics())
            case _:
                raise screen.error("unknown", word=line.strip()[:20])

    def _quit(self) -> None:
        view = self._sitting.view
        in_game = view.stage in ("dealing", "playing") and view.me is not None and not view.ending
        if in_game and not self._screen.console.scripted:
            self._asked_to_confirm = True
            self._screen.tell("quit.sure", "bold")
        else:
            self.quitting = True

    def _say(self, text: str) -> None:
        if self._sitting.view.stage == "lobby" or self._sitting.view.me is None:
            raise self._screen.error("say.not-now")
        if not text:
            raise self._screen.error("say.what")
        if len(text) > MAX_CHAT:
            raise self._screen.error("say.long", most=MAX_CHAT)
        self._sitting.say(text)

    def _rules(self, change: str) -> None:
        screen, view = self._screen, self._sitting.view
        if change:
            self._hosted().change_settings(house.changed_settings(screen, view.settings, change))
            return
        screen.say(screen.words("how-to-play"), *settings_lines(screen, view))
        if view.stage == "lobby" and view.hosting:
            screen.say(screen.words("rules.change"), *(f"  {choice}" for choice in house.choices()))

    def _show_table(self) -> None:
        screen, view = self._screen, self._sitting.view
        if view.stage == "lobby":
            screen.say(
                summary.roster(screen, view), screen.words("fingerprint", fingerprint=view.fingerprint)
            )
            screen.say(*join_lines(screen, view), summary.lobby_advice(screen, view))
        elif view.stage == "over":
            screen.say(summary.closing_advice(screen, view))
        else:
            if view.stage == "playing" and not screen.has_panel:
                screen.say(summary.standings(screen, view))
                screen.say(*summary.doubt_advice(screen, view), *summary.turn_advice(screen, view))
            screen.say(*filter(None, [tell_waiting(screen.words, view, trio.current_time())]))

    def _hosted(self) -> Sitting:
        if self._sitting.view.stage != "lobby" or not self._sitting.view.hosting:
            raise self._screen.error("host-only")
        return self._sitting

    def _other_seat(self, typed: str) -> int:
        """The one other player whose name is `typed`, or else begins with it."""
        view, wanted = self._sitting.view, typed.casefold()
        names = {seat: player.name for seat, player in enumerate(view.players) if seat != view.me}
        seats = [seat for seat, name in names.items() if name.casefold() == wanted] or [
            seat for seat, name in names.items() if wanted and name.casefold().startswith(wanted)
        ]
        if len(seats) != 1:
            key = "player.which" if names else "player.none"
            raise self._screen.error(key, names=self._screen.words.listed(list(names.values()), "or"))
        return seats[0]

    def _topics(self) -> tuple[str, ...]:
        view = self._sitting.view
        if view.me is None:
            return ("table", "rules", "verified", "mute", *_ALWAYS)
        if view.stage == "lobby":
            hosting = ("start", "bot", "remove", "rules.change") if view.hosting else ()
            return (*hosting, "table", "rules", *_ALWAYS)
        if view.stage == "over":
            return ("rematch", "replay", "verified", *_TALK, *_ALWAYS)
        sets = ("discard",) if view.settings.rules.sets == "discard" else ()
        moves = (f"cards.{view.settings.rules.deck}", "claim", "doubt", "pass", *sets)
        return (*moves, "hand", "table", "rules", "verified", *_TALK, *_ALWAYS)
