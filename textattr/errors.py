"""The two ways in which work ends early on purpose."""


class InputError(ValueError):
    """The user's data or options cannot be used. The message is one line: cause, then remedy."""


class Cancelled(Exception):
    """Raised by a progress listener to stop the work that reports to it."""
