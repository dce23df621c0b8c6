"""The seeds that every library in use accepts."""

from textattr.errors import InputError

_LARGEST = 2**32 - 1


def checked_seed(seed: int) -> int:
    """As a plain int, which JSON can hold."""
    if not hasattr(seed, "__index__") or not 0 <= seed <= _LARGEST:
        raise InputError(f"{seed} cannot be a seed. Give a whole number from 0 to {_LARGEST:,}.")
    return int(seed)
