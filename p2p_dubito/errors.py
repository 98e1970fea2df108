"""The one family of errors that a person is meant to read."""


class DubitoError(Exception):
    """Something a person can put right. The message names the cause and the next step."""


class TooMuchChat(DubitoError):
    def __init__(self) -> None:
        super().__init__("That is a lot of chat. Wait a moment, and say it again.")


def first_error(group: BaseExceptionGroup[BaseException]) -> BaseException:
    """Tasks wrap what they raise. A group of nothing but expected errors stands for its first."""
    _, unexpected = group.split((DubitoError, KeyboardInterrupt, BrokenPipeError))
    error: BaseException = group
    while unexpected is None and isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
