"""Carries out each line typed at a table."""

import trio

from p2p_dubito.app.controllers import SPEEDS
from p2p_dubito.app.screen import Screen
from p2p_dubito.bots.levels import DEFAULT_LEVEL, LEVELS
from p2p_dubito.text import MAX_CHAT
from p2p_dubito.ui.terminal import people, scores, summary, typed_rules
from p2p_dubito.ui.terminal.commands import meaning_of, split_command
from p2p_dubito.ui.terminal.game_lines import preset_lines, settings_line
from p2p_dubito.ui.terminal.help_topics import help_topics
from p2p_dubito.ui.terminal.invitation import join_lines
from p2p_dubito.ui.terminal.layout import REACTIONS
from p2p_dubito.ui.terminal.leaving import Leaving
from p2p_dubito.ui.terminal.moves import Moves
from p2p_dubito.ui.terminal.phones import PhoneControls
from p2p_dubito.ui.terminal.review import Review
from p2p_dubito.ui.terminal.terminal import Terminal
from p2p_dubito.ui.words.narration import tell_checks, tell_waiting


class Controls:
    """The commands that can be typed at a table."""

    def __init__(
        self, terminal: Terminal, screen: Screen, review: Review, phones: PhoneControls | None
    ) -> None:
        self._terminal = terminal
        self._screen = screen
        self._review = review
        self._phones = phones
        self._moves = Moves(terminal, screen)
        self._leaving = Leaving(terminal, screen)

    async def obey(self, line: str, target: int | None) -> None:
        """`target` is the play that the player was looking at. Raises DubitoError."""
        terminal, screen, view = self._terminal, self._screen, self._screen.view
        command, rest = split_command(line)
        if await self._leaving.take_answer(command, rest):
            return
        match command:
            case None if rest.lower() in REACTIONS:
                self._say(REACTIONS[rest.lower()])
            case None | "table" if not rest:
                self._show_table(everybody=command is not None)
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
            case "pause" | "resume" | "wait" | "away" | "back" | "continue":
                self._take_break(command, rest)
            case "fold":
                await self._leaving.fold()
            case "quit":
                await self._leaving.quit()
            case "ready":
                screen.ready()
            case "skip":
                screen.sit_out()
                terminal.tell("terminal.skip.done")
            case "watch":
                screen.only_watch()
                terminal.tell("terminal.only-watch.done")
            case "phones" if self._phones:
                await self._phones.lend(view)
            case "allow" | "refuse" if self._phones and (command == "refuse" or rest.isdecimal()):
                self._phones.answer(rest, granted=command == "allow")
            case "start" | "bot" | "remove" | "allow" | "end":
                self._manage(command, rest)
            case "speed":
                self._set_speed(rest)
            case "say":
                self._say(rest)
            case "mute" | "unmute":
                person = people.find_person(rest, (each for each in view.people if each.id != view.person))
                screen.mute(person.id, command == "mute")
                terminal.tell("terminal.muted" if command == "mute" else "terminal.unmuted", name=person.name)
            case "rules":
                self._rules(rest)
            case "scores":
                terminal.say(*scores.standings_lines(terminal, view))
            case "invite":
                terminal.say(*join_lines(terminal, view) or [terminal.words("terminal.invite.none")])
            case "verified":
                terminal.tell("terminal.fingerprint.game", fingerprint=view.fingerprint)
                terminal.say(*(f"  {check}" for check in tell_checks(terminal.words, view)))
                terminal.say(*people.shared_computers(terminal.words, view))
            case "replay":
                self._review.replay(view)
            case "language":
                terminal.set_language(rest)
            case "plain":
                terminal.toggle_plain()
            case "help":
                terminal.menu(*help_topics(view))
            case _:
                raise terminal.error("terminal.unknown", word=line.strip()[:20])

    def _take_break(self, command: str, name: str) -> None:
        terminal, screen, view = self._terminal, self._screen, self._screen.view
        if view.stage not in ("dealing", "playing"):
            raise terminal.error("terminal.no-game")
        if view.me is None:
            raise terminal.error("terminal.break.watching")
        match command:
            case "pause" if view.pause:
                terminal.say(summary.pause_line(terminal, view))
            case "pause":
                screen.pause()
            case "resume" if view.pause:
                screen.unpause()
            case "resume" | "back" if not view.away:
                raise terminal.error("terminal.break.none")
            case "away" | "resume" | "back":
                screen.set_away(command == "away")
            case "continue" if view.waiting and view.waiting.asks:
                screen.go_on_alone()
            case "continue":
                raise terminal.error("terminal.alone.not-now")
            case _:
                self._give_time(name)

    def _give_time(self, name: str) -> None:
        """To the player named, or else to all whom the table waits for."""
        view = self._screen.view
        seats = view.can_give_time
        if name:
            person = people.find_person(name, people.present(view))
            seats = tuple(seat for seat, player in enumerate(view.players) if player.id == person.id)
        if not seats:
            raise self._terminal.error("error.pause.old" if view.old_peers else "error.more-time")
        for seat in seats:
            self._screen.give_time(seat)
            self._terminal.tell("terminal.wait.done", name=view.players[seat].name)

    def _manage(self, command: str, rest: str) -> None:
        screen, view = self._screen, self._screen.view
        others = [each for each in people.present(view) if each.id != view.person]
        if not view.hosting and not (command == "remove" and any(each.mine for each in others)):
            raise self._terminal.error("terminal.host-only")
        match command:
            case "start":
                screen.start()
            case "bot":
                screen.add_bot(meaning_of(rest, "level.{}", LEVELS) or rest or DEFAULT_LEVEL)
            case "remove":
                screen.turn_away(people.find_person(rest, others).id)
            case "allow":
                person = people.find_person(
                    rest, (each for each in view.people if each.state == "turned-away")
                )
                screen.let_back(person.id)
                self._terminal.tell("terminal.allow.done", name=person.name)
            case _ if not view.standings:
                raise self._terminal.error("terminal.scores.none")
            case _:
                screen.end_evening()

    def _set_speed(self, word: str) -> None:
        if (speed := meaning_of(word, "typed.speed.{}", SPEEDS)) is None:
            raise self._terminal.error("terminal.speed.which")
        self._screen.set_speed(speed)
        self._terminal.tell("terminal.speed.done")

    def _say(self, text: str) -> None:
        if not text:
            raise self._terminal.error("terminal.say.what")
        if len(text) > MAX_CHAT:
            raise self._terminal.error("terminal.say.long", most=MAX_CHAT)
        self._screen.say(text)

    def _rules(self, change: str) -> None:
        terminal, view = self._terminal, self._screen.view
        between = view.stage in ("lobby", "over")
        settings = view.next_settings if between and view.next_settings else view.settings
        if change and not (view.hosting and between):
            raise terminal.error("terminal.host-only")
        if change:
            self._screen.change_settings(typed_rules.changed_settings(settings, change))
            return
        terminal.say(terminal.words("terminal.how-to-play"), settings_line(terminal, settings))
        if view.hosting and between:
            terminal.tell("terminal.rules.change")
            terminal.say(
                *preset_lines(terminal), *(f"  {each}" for each in typed_rules.choices(terminal.words))
            )

    def _show_table(self, *, everybody: bool) -> None:
        """A bare Enter in a game shows only what matters to the next move."""
        terminal, words, view = self._terminal, self._terminal.words, self._screen.view
        between = view.stage in ("lobby", "over")
        if everybody or between:
            terminal.say(*people.roster(words, view), *people.shared_computers(words, view))
            terminal.say(*people.old_peer_lines(words, view))
        if view.stage == "lobby":
            terminal.tell("terminal.fingerprint", fingerprint=view.fingerprint)
            terminal.say(*join_lines(terminal, view) if view.hosting else ())
        if between:
            terminal.say(summary.next_step(terminal, view))
        elif view.pause:
            terminal.say(summary.pause_line(terminal, view))
        else:
            if view.stage == "playing" and not terminal.has_panel:
                terminal.say(summary.card_counts(terminal, view))
                terminal.say(*summary.doubt_advice(terminal, view), *summary.turn_advice(terminal, view))
            terminal.say(*filter(None, [tell_waiting(words, view, trio.current_time())]))
