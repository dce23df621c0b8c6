"""The ways in which work ends early on purpose."""


class InputError(ValueError):
    """The user's data or options cannot be used. The message is one line: cause, then remedy."""


class NoSuchFile(InputError):
    """A path names no file."""


class NoRows(InputError):
    """A file has a header, and nothing below it."""


class Cancelled(Exception):
    """Raised by a progress listener to stop the work that reports to it."""
