"""The Python interface. The pages and the commands call the same functions as it does."""

from collections.abc import Generator, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias
from weakref import WeakValueDictionary

import pandas as pd

from textattr.corpus import Corpus, build_corpus
from textattr.errors import InputError
from textattr.highlight import Highlights
from textattr.methods.base import Preset
from textattr.methods.registry import DEFAULT_METHOD
from textattr.progress import SILENT, Progress
from textattr.reading import Ads, Roles, Source, Table, Upload, prepare_ads, read_table
from textattr.runs import Run, Settings, train_run
from textattr.runs.run import DEFAULT_DEPTH
from textattr.text.ngrams import Sizes, parse_sizes

if TYPE_CHECKING:
    from textattr.evaluation.study import Study

Data: TypeAlias = Ads | pd.DataFrame | Source | Sequence[Source]
_LISTS = ("text", "confounders", "numeric")

# While a run is alive, further runs on its ads share its tokens and its lift analysis.
_corpora: WeakValueDictionary[tuple[int, Sizes], Corpus] = WeakValueDictionary()


def load(data: Data, *, sheet: str | None = None, **roles: Any) -> Ads:
    """Ads from a DataFrame, a file or several files.

    `roles` are the fields of `textattr.reading.Roles`: `text`, `confounders` and `numeric` (a
    column or a list), and `clicks` with `impressions`, `ctr`, or `label` with `positive`. A role
    that is left out is recognised from the header; `confounders=[]` holds nothing fixed.
    """
    if isinstance(data, Ads):
        if roles or sheet:
            raise InputError("These ads have their roles already. Load the table again instead.")
        return data
    if unknown := roles.keys() - Roles.__dataclass_fields__.keys():
        known = ", ".join(Roles.__dataclass_fields__)
        raise InputError(f"There is no option or role {min(unknown)!r}. The roles are: {known}.")
    for name in _LISTS:
        if (columns := roles.get(name)) is not None:
            roles[name] = (columns,) if isinstance(columns, str) else tuple(columns)
    given = Roles(**roles)
    if isinstance(data, pd.DataFrame):
        return prepare_ads(Table.from_frame(data, "data"), given)
    # Path.glob gives a generator or a map.
    files: list[Any] = list(data) if isinstance(data, list | tuple | Generator | map) else [data]
    if not all(isinstance(file, str | PathLike | Upload) for file in files):
        raise InputError(
            f"Cannot read ads from this {type(data).__name__}. Give one DataFrame, a path, "
            "or a list of paths."
        )
    return prepare_ads(read_table(files, sheet, expect=given.columns), given)


def train(
    data: Data,
    method: str = DEFAULT_METHOD,
    *,
    ngrams: str | int | Sizes = "1-4",
    seed: int = 0,
    preset: Preset = "default",
    depth: int = DEFAULT_DEPTH,
    progress: Progress = SILENT,
    **roles: Any,
) -> Run:
    """Train one method. `data` and `roles` are as in `load`; `depth` caps `run.lexicon(top)`."""
    settings = Settings(method.lower(), parse_sizes(ngrams), seed, preset, depth)
    corpus = _corpus(load(data, **roles), settings.ngrams, progress.part(0, 0.1))
    return train_run(corpus, settings, progress.part(0.1, 1))


def explain(text: str | Sequence[str], run: Run, *others: Run) -> Highlights:
    """An ad's importance maps, a row for each run. It shows in a notebook; see also `.html()`."""
    runs = [run, *others]
    labels = [each.label for each in runs]
    if len(set(labels)) < len(labels):
        labels = [f"{label} ({number})" for number, label in enumerate(labels, start=1)]
    maps = {label: each.importance.map(text) for label, each in zip(labels, runs, strict=True)}
    return Highlights(maps, labels=run.ads.outcome.kind == "label")


def compare(
    data: Data, *, scheduler: str | None = None, progress: Progress = SILENT, **options: Any
) -> "Study":
    """The paper's study on held-out ads.

    `options` are roles as in `load`, and `methods`, `ngrams`, `seeds`, `seed`, `top` and `curve`.
    """
    from textattr.evaluation.grid import run_study
    from textattr.evaluation.plan import Plan

    plan = Plan(
        **{name: options.pop(name) for name in Plan.__dataclass_fields__ if name in options}
    )
    corpus = _corpus(load(data, **options), plan.ngrams, progress.part(0, 0.02))
    return run_study(corpus, plan, scheduler=scheduler, progress=progress.part(0.02, 1))


def _corpus(ads: Ads, sizes: Sizes, progress: Progress) -> Corpus:
    corpus = _corpora.get((id(ads), sizes)) or build_corpus(ads, sizes, progress)
    _corpora[id(ads), sizes] = corpus
    return corpus
