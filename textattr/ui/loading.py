"""From uploads and column roles to a `Dataset`. These run in jobs, and never call Streamlit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from textattr.corpus.labelling import Pairing, label_pairs
from textattr.errors import InputError
from textattr.progress import SILENT, Progress
from textattr.reading import Roles, Table, Upload, prepare_ads, read_table, suggest_roles
from textattr.reading.suggest import NO_ROLES
from textattr.samples import load_sample, sample_table
from textattr.ui.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Source:
    """A table that has been read. `workbook` is as in `Dataset`."""

    table: Table
    workbook: tuple[Upload, ...] = ()
    synthetic: bool = False


@dataclass(frozen=True, eq=False)
class Unusable:
    """A table that does not give ads with these roles. Other roles, or an answer, may cure that."""

    source: Source
    roles: Roles
    problem: InputError


def read_uploads(
    uploads: Sequence[Upload], sheet: str | None = None, progress: Progress = SILENT
) -> Dataset | Unusable:
    progress(0.1, "Reading the file")
    table = read_table(list(uploads), sheet)
    source = Source(table, tuple(uploads) if len(table.sheets) > 1 else ())
    return apply_roles(source, NO_ROLES, progress=progress.part(0.5, 1))


def apply_roles(
    source: Source, roles: Roles, undecided: Sequence[str] = (), progress: Progress = SILENT
) -> Dataset | Unusable:
    """`undecided` are confounders that were just added: their cells say if they are amounts."""
    progress(0.1, "Adding up each ad's rows")
    try:
        if undecided:
            asked = replace(roles, confounders=tuple(undecided), numeric=None)
            amounts = suggest_roles(source.table, asked).numeric or ()
            roles = replace(roles, numeric=(*(roles.numeric or ()), *amounts))
        ads = replace(prepare_ads(source.table, roles), synthetic=source.synthetic)
    except InputError as problem:
        return Unusable(source, suggest_roles(source.table, roles), problem.with_traceback(None))
    return _ready(Dataset(ads, source.table, source.workbook))


def read_sample(key: str) -> Dataset:
    return Dataset(load_sample(key), sample_table(key))


def make_pairs(data: Dataset, pairing: Pairing) -> Dataset:
    whole = data.unpaired or data
    return _ready(replace(whole, ads=label_pairs(whole.ads, pairing), unpaired=whole, added={}))


def add_column(data: Dataset, name: str, values: pd.Series, confounder: bool) -> Dataset:
    return _ready(data.with_column(name, values, confounder))


def _ready(data: Dataset) -> Dataset:
    """Work out now what every page asks for, so that no page waits for it."""
    _ = data.ads.fingerprint, data.problem
    return data
