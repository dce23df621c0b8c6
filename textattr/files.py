"""Writing a file whole or not at all."""

import os
import secrets
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from textattr.errors import InputError

PARTIAL_SUFFIX = ".partial"


def check_writable(path: str | Path, keep: Iterable[str | Path | None] = ()) -> None:
    """Refuse a path that cannot be written, or that is one of the files in `keep`."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is not a plain file. Give the name of a file to write.")
    if not target.parent.is_dir():
        raise InputError(f"There is no folder {Path(path).parent}. Create it, or pick another.")
    if not all(os.access(each, os.W_OK) for each in (target, target.parent) if each.exists()):
        raise InputError(f"You are not allowed to write {path}. Pick another name or folder.")
    if any(other is not None and Path(other).resolve() == target for other in keep):
        raise InputError(f"{path} is given twice, and would be overwritten. Pick another name.")


@contextmanager
def replacing(path: str | Path, private: bool = False) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete and on the disk.

    A `private` file is for its owner alone. Any other keeps the permissions of the one it replaces.
    """
    check_writable(path)
    target = Path(path).resolve()
    partial = target.with_name(f".{secrets.token_hex(8)}{PARTIAL_SUFFIX}")
    mode = 0o600 if private else stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o666
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if target.exists():
                partial.chmod(mode)  # The umask would take a team's write access away.
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise InputError(
            f"Could not write {path}: {error.strerror or error}. "
            "Check that the disk has room and that no other program has the file open."
        ) from error
    finally:
        partial.unlink(missing_ok=True)
