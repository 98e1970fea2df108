"""The program's version, and that of the protocol it speaks."""

__version__ = "1.0.0"

PROTOCOL_VERSION = 1
