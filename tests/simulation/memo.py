"""All peers judge the same messages, so each real verdict is worked out once a game."""

from contextlib import ExitStack, contextmanager
from functools import cache
from unittest.mock import patch

from p2p_dubito.core import faces, messages, referee
from p2p_dubito.net import asides


@contextmanager
def shared_verdicts():
    check, effects = referee.check, {}

    def check_once(state, message):
        key = state.hash, message.id
        if key not in effects:
            effects[key] = check(state, message)
        return effects[key]

    verify = cache(messages.verify_signature)
    with ExitStack() as stack:
        for module, name, function in (
            (referee, "check", check_once),
            (messages, "verify_signature", verify),
            (asides, "verify_signature", verify),
            (faces, "unseal", cache(faces.unseal)),
        ):
            stack.enter_context(patch.object(module, name, function))
        yield
