"""A run to one file and back. docs/run-format.md describes the file."""

import math
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO, cast

import numpy as np
import safetensors.numpy

from textattr.errors import InputError
from textattr.files import check_writable, replacing
from textattr.methods.base import Preset
from textattr.progress import SILENT, Progress
from textattr.runs import draft_tables, scoring, tables
from textattr.runs.archive import Archive, open_archive, write_archive
from textattr.runs.manifest import FORMAT, LONGEST_NAME, VERSION, Manifest, Training, Units
from textattr.runs.run import Run, Settings

SUFFIX = ".textattr"
_LOSSES, _WEIGHTS = "losses.parquet", "weights.safetensors"


def save_run(run: Run, path: str | Path, name: str = "", progress: Progress = SILENT) -> None:
    """Write a run, its ads included, for its owner alone. A failure leaves `path` as it was.

    The draft model is fitted first, so that scoring from the file starts at once.
    """
    check_writable(path)
    scoring.draft_model(run, progress)
    with replacing(path, private=True) as file:
        write_run(run, file, name)


def open_run(source: str | Path | bytes) -> Run:
    """A saved run, from its path or its bytes."""
    with open_archive(source) as archive:
        run = Run(
            settings=read_settings(archive),
            ads=tables.read_ads(archive),
            importance=tables.read_importance(archive),
            ranked=tables.read_lexicon(archive),
            losses=archive.table(_LOSSES, {}).to_pandas(use_threads=False),
            details=dict(archive.manifest.details),
            weights=safetensors.numpy.load(archive.read(_WEIGHTS)),
        )
        if model := draft_tables.read_model(archive):
            scoring.FITTED[run] = model
    return run


def write_run(run: Run, file: BinaryIO, name: str = "") -> None:
    settings, model = run.settings, scoring.FITTED.get(run)
    manifest = Manifest(
        format=FORMAT,
        version=VERSION,
        name=tidy_name(name) or run.label,
        created=datetime.now(UTC),
        settings=Training(
            method=settings.method,
            ngrams=settings.ngrams,
            seed=int(settings.seed),
            preset=settings.preset,
            depth=int(settings.depth),
        ),
        data=tables.describe_ads(run.ads),
        units=Units(importance=run.importance.unit, lift=run.ranked.unit),
        details={key: _json_value(value) for key, value in run.details.items()},
        drafts=draft_tables.describe_model(model) if model else None,
    )
    # safetensors copies an array's memory as it lies, so a transposed one must be put in order.
    weights = {key: np.asarray(array, order="C") for key, array in run.weights.items()}
    members = {
        tables.ADS: tables.pack_ads(run.ads),
        tables.IMPORTANCE: tables.pack_importance(run.importance),
        tables.LEXICON: tables.pack_lexicon(run.ranked),
        _LOSSES: tables.pack_frame(run.losses),
        _WEIGHTS: safetensors.numpy.save(weights),
        **(draft_tables.pack_model(model) if model else {}),
    }
    write_archive(file, manifest, members)


def read_settings(archive: Archive) -> Settings:
    saved = archive.manifest.settings
    try:
        return Settings(
            saved.method, saved.ngrams, saved.seed, cast(Preset, saved.preset), saved.depth
        )
    except InputError as error:
        cause = str(error).split(". ")[0]
        raise InputError(
            f"This run has a setting that this textattr does not know ({cause}). "
            "Upgrade textattr, or train the run anew."
        ) from error


def tidy_name(name: str) -> str:
    return " ".join(name.split())[:LONGEST_NAME]


def _json_value(value: float | str) -> float | str:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, bool) or (isinstance(value, float) and not math.isfinite(value)):
        return str(value)
    return value
