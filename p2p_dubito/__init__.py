"""Dubito, the Italian bluffing card game, with no server and a provably fair deal."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "AuditReport",
    "DiscardSet",
    "DubitoError",
    "GameResult",
    "Play",
    "Rules",
    "SeatView",
    "Strategy",
    "audit_transcript",
    "describe_rules",
    "events",
    "make_bot",
    "play_at_table",
    "play_local",
]

if TYPE_CHECKING:
    from p2p_dubito.app.library import play_at_table
    from p2p_dubito.audit.check import audit_transcript
    from p2p_dubito.audit.report import AuditReport
    from p2p_dubito.bots.levels import make_bot
    from p2p_dubito.bots.local import GameResult, play_local
    from p2p_dubito.bots.strategy import Strategy
    from p2p_dubito.errors import DubitoError
    from p2p_dubito.rules import events
    from p2p_dubito.rules.describe import describe_rules
    from p2p_dubito.rules.house import Rules
    from p2p_dubito.rules.moves import DiscardSet, Play
    from p2p_dubito.rules.view import SeatView
else:
    # Each name loads on first use, so that a bot or `dubito --help` never waits for the network stack.
    _HOMES = {
        "AuditReport": "audit.report",
        "DiscardSet": "rules.moves",
        "DubitoError": "errors",
        "GameResult": "bots.local",
        "Play": "rules.moves",
        "Rules": "rules.house",
        "SeatView": "rules.view",
        "Strategy": "bots.strategy",
        "audit_transcript": "audit.check",
        "describe_rules": "rules.describe",
        "events": "rules.events",
        "make_bot": "bots.levels",
        "play_at_table": "app.library",
        "play_local": "bots.local",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = import_module(f"{__name__}.{_HOMES[name]}")
        return module if name == "events" else getattr(module, name)

    def __dir__() -> list[str]:
        return __all__
