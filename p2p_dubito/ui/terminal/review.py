"""After the game: who bluffed, and every play face up."""

import trio

from p2p_dubito.app.view import TableView
from p2p_dubito.audit.check import audit_transcript
from p2p_dubito.audit.replay import Replay
from p2p_dubito.errors import DubitoError
from p2p_dubito.rules import events as ev
from p2p_dubito.ui.terminal.screen import Screen
from p2p_dubito.ui.terminal.story import event_lines
from p2p_dubito.ui.terminal.summary import closing_advice


class Review:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._game: str | None = None
        self._replay: Replay | None = None

    async def sum_up(self, view: TableView) -> None:
        """Tell how each player played, once for each game."""
        if self._game == view.fingerprint:
            return
        screen = self._screen
        screen.show_panel([])
        self._game, self._replay = view.fingerprint, await _read_replay(view)
        for player in self._replay.players if self._replay else ():
            told = screen.words(
                "conduct.secret" if player.bluffs is None else "conduct",
                name=player.name,
                plays=player.plays,
                bluffs=player.bluffs,
                caught=player.caught,
                doubts=player.doubts,
                right=player.doubts_right,
            )
            screen.say(f"  {told}")
        if view.can_rematch and not screen.has_panel:
            screen.say(closing_advice(screen, view))

    def replay(self, view: TableView) -> None:
        screen, replay = self._screen, self._replay
        if replay is None or self._game != view.fingerprint:
            raise screen.error("replay.none")
        for frame in replay.frames:
            if isinstance(frame.event, ev.Dealt):
                for name, hand in zip(replay.names, frame.hands, strict=True):
                    if hand:
                        screen.say(
                            f"{screen.words('dealt-to', name=name)} {screen.cards(replay.rules, hand)}"
                        )
            else:
                screen.say(*(line for line in event_lines(screen, frame.event, view) if line is not None))


async def _read_replay(view: TableView) -> Replay | None:
    if view.transcript is None or view.ending is None or view.ending.kind == "left":
        return None
    try:
        report = await trio.to_thread.run_sync(audit_transcript, view.transcript, abandon_on_cancel=True)
    except DubitoError:
        return None  # the file has gone, or cannot be read back; the result has been told all the same
    return report.replay
