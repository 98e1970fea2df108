"""The versions of the program, the game and the wire (SPEC 14)."""

__version__ = "1.0.0"

GAME_VERSION = 1
"""In every hash and commitment, so stored games depend on it."""

OLDEST_WIRE_VERSION, WIRE_VERSION = 1, 2
"""How peers talk around a game. Nothing that is stored depends on it."""
