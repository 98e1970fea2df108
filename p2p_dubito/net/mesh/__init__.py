"""Carrying one game's messages between its seats (SPEC 13.2).

A seat sends its own messages to all. Neighbours also compare what they hold and send what the other lacks
(`sync`), so a lost frame or link costs only time. `Peer` does this with no I/O, which lets the simulator run
it as it is. The `worker` runs it in a thread, and the `Mesh` gives it links.
"""
