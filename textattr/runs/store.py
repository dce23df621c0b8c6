"""The user's saved runs: one file each, in a folder that nobody else can read."""

import os
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock
from typing import BinaryIO

import platformdirs

from textattr.drafts import DraftModel
from textattr.errors import InputError
from textattr.files import PARTIAL_SUFFIX, replacing
from textattr.methods.registry import lookup
from textattr.runs.archive import open_archive, write_archive
from textattr.runs.draft_tables import describe_model, pack_model
from textattr.runs.format import SUFFIX, open_run, read_settings, tidy_name, write_run
from textattr.runs.run import Run

_ID = re.compile("[0-9a-f]{16}")
# No save takes this long, so an unfinished file of this age was left by a killed process.
_ABANDONED_SECONDS = 3600
# A change rewrites the file, and must not bring back a run that was deleted meanwhile.
_CHANGING = Lock()


@dataclass(frozen=True)
class Saved:
    """One line of the list. Where `problem` is set, the run can only be downloaded or deleted."""

    id: str
    name: str
    created: datetime
    size: int
    method: str = ""
    label: str = ""
    ngrams: tuple[int, int] = (1, 1)
    seed: int = 0
    preset: str = ""
    data_name: str = ""
    synthetic: bool = False
    fingerprint: str = ""
    ads: int = 0
    problem: str = ""


class RunStore:
    """`home` is TEXTATTR_HOME or else the user's data folder. An id may come from a URL."""

    def __init__(self, home: str | Path | None = None) -> None:
        home = (
            home or os.environ.get("TEXTATTR_HOME") or platformdirs.user_data_dir("textattr", False)
        )
        self.folder = Path(home).expanduser() / "runs"

    def save(self, run: Run, name: str = "") -> str:
        """Keep a run, and return its id."""
        with self._new() as (run_id, file):
            write_run(run, file, name)
        return run_id

    def add(self, data: bytes) -> str:
        """Keep a run that was saved elsewhere, if all of it can be read. Once is enough."""
        open_run(data)
        for saved in self.list():
            if saved.size == len(data) and self.read_bytes(saved.id) == data:
                return saved.id
        with self._new() as (run_id, file):
            file.write(data)
        return run_id

    def open(self, run_id: str) -> Run:
        return open_run(self._path(run_id))

    def read_bytes(self, run_id: str) -> bytes:
        """The run as one file, which `add`, `open_run` and `textattr score` take."""
        return self._path(run_id).read_bytes()

    def describe(self, run_id: str) -> Saved:
        """From the manifest alone."""
        path = self._path(run_id)
        status = path.stat()
        try:
            with open_archive(path) as archive:
                manifest, settings = archive.manifest, read_settings(archive)
        except InputError as error:
            changed = datetime.fromtimestamp(status.st_mtime, UTC)
            return Saved(run_id, "Unreadable run", changed, status.st_size, problem=str(error))
        return Saved(
            id=run_id,
            name=manifest.name,
            created=manifest.created,
            size=status.st_size,
            method=settings.method,
            label=lookup(settings.method).label,
            ngrams=settings.ngrams,
            seed=settings.seed,
            preset=settings.preset,
            data_name=manifest.data.name,
            synthetic=manifest.data.synthetic,
            fingerprint=manifest.data.fingerprint,
            ads=manifest.data.ads,
        )

    def rename(self, run_id: str, name: str) -> None:
        if not (name := tidy_name(name)):
            raise InputError("A run cannot have an empty name. Type one.")
        self._change(run_id, {"name": name}, {})

    def keep_draft_model(self, run_id: str, model: DraftModel) -> None:
        """Add a draft model that was fitted after the run was saved."""
        self._change(run_id, {"drafts": describe_model(model)}, pack_model(model))

    def delete(self, run_id: str) -> None:
        """Deleting a run that is already gone does nothing."""
        with _CHANGING, suppress(InputError):
            self._path(run_id).unlink(missing_ok=True)

    def list(self) -> list[Saved]:
        """Newest first."""
        found = []
        for path in self.folder.glob(f"*{SUFFIX}"):
            with suppress(InputError, FileNotFoundError):  # not ours, or deleted this instant
                found.append(self.describe(path.stem))
        return sorted(found, key=lambda saved: saved.created, reverse=True)

    def _change(self, run_id: str, fields: dict[str, object], members: dict[str, bytes]) -> None:
        with _CHANGING:
            with open_archive(path := self._path(run_id)) as archive:
                manifest, earlier = archive.manifest, archive.members()
            with replacing(path, private=True) as file:
                write_archive(file, manifest.model_copy(update=fields), earlier | members)

    def _path(self, run_id: str) -> Path:
        path = self.folder / f"{run_id}{SUFFIX}"
        if not _ID.fullmatch(run_id) or not path.is_file():
            raise InputError("That run is not saved here, and may have been deleted. Pick another.")
        return path

    @contextmanager
    def _new(self) -> Iterator[tuple[str, BinaryIO]]:
        try:
            self.folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            self.folder.mkdir(0o700, exist_ok=True)
            self.folder.chmod(0o700)
        except OSError as error:
            raise InputError(
                f"Runs cannot be kept in {self.folder}: {error.strerror}. "
                "Free some space, or set TEXTATTR_HOME to a folder that you can write to."
            ) from error
        for partial in self.folder.glob(f".*{PARTIAL_SUFFIX}"):
            with suppress(OSError):
                if time.time() - partial.stat().st_mtime > _ABANDONED_SECONDS:
                    partial.unlink()
        run_id = secrets.token_hex(8)
        with replacing(self.folder / f"{run_id}{SUFFIX}", private=True) as file:
            yield run_id, file
