"""The Parquet members of a saved run, to and from the objects that the product works with."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa

from textattr.drafts.model import phrase_key, split_key
from textattr.importance import Importance
from textattr.lexicon import Lexicon
from textattr.reading import Accounting, Ads, Outcome, Roles
from textattr.reading.cells import TEXT, as_text
from textattr.runs.archive import Archive, Damaged, parquet
from textattr.runs.manifest import Confounder, Data, Result, Rows

ADS, IMPORTANCE, LEXICON = "ads.parquet", "importance.parquet", "lexicon.parquet"

_LEXICON_COLUMNS = {
    **dict.fromkeys(["class", "phrase", "evidence", "tied_with"], TEXT),
    **dict.fromkeys(["rank", "ads"], pa.int64()),
    **dict.fromkeys(["score", "raw_rate", "raw_lift", "q_value"], pa.float64()),
    **dict.fromkeys(["lift", "lift_low", "lift_high"], pa.float64()),
}


def pack_frame(frame: pd.DataFrame, types: Mapping[str, pa.DataType] | None = None) -> bytes:
    columns = {str(name): pa.array(cells, (types or {}).get(name)) for name, cells in frame.items()}
    return parquet(pa.table(columns))


def describe_ads(ads: Ads) -> Data:
    counted, outcome = ads.accounting, ads.outcome
    sources = {role: getattr(ads.roles, role) for role in ("label", "ctr", "clicks", "impressions")}
    return Data(
        name=ads.name,
        synthetic=ads.synthetic,
        fingerprint=ads.fingerprint,
        ads=len(ads),
        text=tuple(ads.text),
        confounders=tuple(
            Confounder(name=name, kind="category" if column.dtype == "category" else "amount")
            for name, column in ads.confounders.items()
        ),
        outcome=Result.model_validate(
            {
                "kind": outcome.kind,
                "classes": outcome.classes,
                "columns": {role: name for role, name in sources.items() if name is not None},
                "good_known": ads.roles.positive is not None if ads.roles.label else None,
            }
        ),
        rows=Rows(
            read=int(counted.rows_read),
            merged=int(counted.merged),
            dropped={reason: int(count) for reason, count in counted.dropped.items()},
            capped=int(counted.capped),
            clicks=counted.clicks,
            impressions=counted.impressions,
        ),
        notes=ads.notes,
    )


def pack_ads(ads: Ads) -> bytes:
    """Columns are numbered, since one name can be both a text column and a confounder."""
    confounders = (
        as_text(column) if column.dtype == "category" else column.to_numpy(dtype=float)
        for _, column in ads.confounders.items()
    )
    columns = {
        **_numbered("text", (as_text(column) for _, column in ads.text.items())),
        **_numbered("confounder", confounders),
        **_numbered("outcome", ads.outcome.values.T.astype(float)),
    }
    return parquet(pa.table(columns))


def read_ads(archive: Archive) -> Ads:
    data = archive.manifest.data
    kinds = [TEXT if each.kind == "category" else pa.float64() for each in data.confounders]
    text = _numbered("text", [TEXT] * len(data.text))
    confounders = _numbered("confounder", kinds)
    results = _numbered("outcome", [pa.float64()] * len(data.outcome.classes))
    frame = archive.table(ADS, {**text, **confounders, **results}).to_pandas(use_threads=False)
    if len(frame) != data.ads:
        raise Damaged(f"it has {len(frame):,} ads where its manifest says {data.ads:,}")
    values = np.ascontiguousarray(frame[list(results)].to_numpy())
    if not (np.isfinite(values).all() and values.min() >= 0 and values.sum(axis=1).min() > 0):
        raise Damaged("an ad has no valid result")

    names = tuple(each.name for each in data.confounders)
    amounts = tuple(each.name for each in data.confounders if each.kind == "amount")
    fixed = frame[list(confounders)].set_axis(names, axis=1)
    columns, rows = data.outcome.columns, data.rows
    ads = Ads(
        roles=Roles(
            text=data.text,
            confounders=names,
            numeric=amounts,
            label=columns.get("label"),
            positive=_good_label(data),
            ctr=columns.get("ctr"),
            clicks=columns.get("clicks"),
            impressions=columns.get("impressions"),
        ),
        text=frame[list(text)].set_axis(data.text, axis=1),
        confounders=fixed.astype({name: "category" for name in names if name not in amounts}),
        outcome=Outcome(data.outcome.kind, data.outcome.classes, values),
        name=data.name,
        synthetic=data.synthetic,
        notes=data.notes,
        accounting=Accounting(
            rows_read=rows.read,
            used=data.ads,
            merged=rows.merged,
            dropped=rows.dropped,
            clicks=rows.clicks,
            impressions=rows.impressions,
            capped=rows.capped,
        ),
    )
    # The fingerprint is the one that the run was listed under, and costs nothing to open.
    vars(ads)["fingerprint"] = data.fingerprint
    return ads


def _good_label(data: Data) -> str | None:
    known = data.outcome.good_known
    if known is None and "label" in data.outcome.columns:  # Earlier files say it only in a note.
        known = not any(note.endswith("is known to be the good one.") for note in data.notes)
    return data.outcome.classes[0] if known else None


def pack_importance(importance: Importance) -> bytes:
    tokens = pa.array([phrase_key(phrase) for phrase in importance.tokens], TEXT)
    values = _numbered("class", importance.values.T.astype(np.float32))
    return parquet(pa.table({"tokens": tokens, **values}))


def read_importance(archive: Archive) -> Importance:
    classes = archive.manifest.data.outcome.classes
    columns = _numbered("class", [pa.float32()] * len(classes))
    table = archive.table(IMPORTANCE, {"tokens": TEXT, **columns})
    values = np.column_stack([table[name].to_numpy() for name in columns])
    if not np.isfinite(values).all():
        raise Damaged("a phrase has no valid importance")
    tokens = [split_key(phrase) for phrase in table["tokens"].to_pylist()]
    return Importance(tokens, values, classes, archive.manifest.units.importance)


def pack_lexicon(lexicon: Lexicon) -> bytes:
    return pack_frame(lexicon.table, _LEXICON_COLUMNS)


def read_lexicon(archive: Archive) -> Lexicon:
    outcome = archive.manifest.data.outcome
    counts = {"impressions": pa.int64()} if outcome.kind == "counts" else {}
    table = archive.table(LEXICON, {**_LEXICON_COLUMNS, **counts}).to_pandas(use_threads=False)
    if not table["class"].isin(outcome.classes).all():
        raise Damaged("its lexicon lists a class that its ads do not have")
    if table[["rank", "ads", *counts]].isna().any(axis=None):
        raise Damaged("its lexicon has a phrase without a rank or a count")
    return Lexicon(table, outcome.classes, archive.manifest.units.lift)


def _numbered(prefix: str, items: Iterable[object]) -> dict[str, object]:
    return {f"{prefix}_{place}": item for place, item in enumerate(items)}
