"""The two ways in which bytes can fail to be a value."""


class EncodingError(ValueError):
    """Not the one encoding of an acceptable point, scalar or key."""


class LengthError(EncodingError):
    """Too few or too many bytes, or lists that do not match in length."""
