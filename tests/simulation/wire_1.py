"""The frames of a running game in wire version 1, written apart from the code that it checks."""

import json

_FRAMES = {
    "posts": {"messages", "more"},
    "status": {"head", "locator", "loose", "links", "ended"},
    "aside": {"seat", "number", "body", "sig"},
}
_BODIES = {
    "call": {"head", "survivors", "leavers", "urgent"},
    "chat": {"text"},
    "rematch": {"key", "ticket", "addresses"},
}


def is_of_wire_1(data):
    frame = json.loads(data)
    return _fits(frame, _FRAMES) and (frame["type"] != "aside" or _fits(frame["body"], _BODIES))


def _fits(value, shapes):
    return value.keys() - {"type"} == shapes.get(value["type"])
