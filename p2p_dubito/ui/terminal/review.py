"""After the game: who bluffed, and every play face up."""

import trio

from p2p_dubito.app.view import TableView
from p2p_dubito.audit.check import audit_transcript
from p2p_dubito.audit.replay import Replay
from p2p_dubito.errors import DubitoError
from p2p_dubito.rules import events as ev
from p2p_dubito.ui.terminal.game_lines import event_lines
from p2p_dubito.ui.terminal.terminal import Terminal


class Review:
    """The last finished game, read back from its transcript."""

    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self._view: TableView | None = None
        self._replay: Replay | None = None

    async def sum_up(self, view: TableView) -> None:
        """Tell how each player played, once for each game."""
        if self._view and self._view.fingerprint == view.fingerprint:
            return
        terminal = self._terminal
        terminal.show_panel([])
        self._view, self._replay = view, await _read_replay(view)
        for player in self._replay.players if self._replay else ():
            told = terminal.words(
                "terminal.conduct.secret" if player.bluffs is None else "terminal.conduct",
                name=player.name,
                plays=player.plays,
                bluffs=player.bluffs,
                caught=player.caught,
                doubts=player.doubts,
                right=player.doubts_right,
            )
            terminal.say(f"  {told}")

    def replay(self, view: TableView) -> None:
        terminal, replay = self._terminal, self._replay
        if replay is None or self._view is None or view.stage in ("dealing", "playing"):
            raise terminal.error("terminal.replay.none")
        for frame in replay.frames:
            if isinstance(frame.event, ev.Dealt):
                for name, hand in zip(replay.names, frame.hands, strict=True):
                    if hand:
                        dealt_to = terminal.words("terminal.dealt-to", name=name)
                        terminal.say(f"{dealt_to} {terminal.cards(replay.rules, hand)}")
            else:
                terminal.say(
                    *(line for line in event_lines(terminal, frame.event, self._view) if line is not None)
                )


async def _read_replay(view: TableView) -> Replay | None:
    if view.transcript is None or view.ending is None or view.ending.kind == "left":
        return None
    try:
        report = await trio.to_thread.run_sync(audit_transcript, view.transcript, abandon_on_cancel=True)
    except DubitoError:
        return None  # the file has gone, or cannot be read back; the result has been told all the same
    return report.replay
