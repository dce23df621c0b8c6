"""The draft model's part of a saved run."""

from dataclasses import asdict

import numpy as np
import pyarrow as pa

from textattr.drafts import Accuracy, DraftModel
from textattr.drafts.model import KINDS, RECIPE
from textattr.errors import InputError
from textattr.reading.cells import TEXT
from textattr.runs.archive import Archive, Damaged
from textattr.runs.manifest import Drafts, HeldOut
from textattr.runs.tables import pack_frame

_TERMS, _FINDINGS = "draft_terms.parquet", "draft_findings.parquet"
_TERM_COLUMNS = {
    **dict.fromkeys(["kind", "key"], TEXT),
    **dict.fromkeys(["weight", "variance", "mean"], pa.float64()),
    "seen": pa.bool_(),
}
_FINDING_COLUMNS = {
    "key": TEXT,
    "ads": pa.int64(),
    **dict.fromkeys(["lift", "lift_low", "lift_high", "q_value"], pa.float64()),
    "owned": pa.bool_(),
}


def describe_model(model: DraftModel) -> Drafts:
    if model.language_model is not None:
        raise InputError("A draft model with embeddings cannot be saved. Save one without them.")
    return Drafts(
        recipe=RECIPE,
        rate=model.rate,
        new_word_weight=model.new_word_weight,
        new_word_variance=model.new_word_variance,
        ad_variance=model.ad_variance,
        accuracy=HeldOut(**asdict(model.accuracy)) if model.accuracy else None,
    )


def pack_model(model: DraftModel) -> dict[str, bytes]:
    return {
        _TERMS: pack_frame(model.terms, _TERM_COLUMNS),
        _FINDINGS: pack_frame(model.findings, _FINDING_COLUMNS),
    }


def read_model(archive: Archive) -> DraftModel | None:
    """None where there is none or it has another recipe. It can then be fitted from the ads."""
    about = archive.manifest.drafts
    if about is None or about.recipe != RECIPE:
        return None
    terms = archive.table(_TERMS, _TERM_COLUMNS).to_pandas(use_threads=False)
    findings = archive.table(_FINDINGS, _FINDING_COLUMNS).to_pandas(use_threads=False)
    order = terms["kind"].map({kind: KINDS.index(kind) for kind in KINDS if kind != "meaning"})
    knots = terms["key"][terms["kind"] == "length"].astype(float)
    if not (
        all(table.notna().all(axis=None) for table in (terms, findings, order))
        and np.isfinite(terms[["weight", "variance", "mean"]].to_numpy()).all()
        and (terms["variance"] >= 0).all()
        and order.is_monotonic_increasing
        and len(knots)
        and knots.is_monotonic_increasing
        and not terms.duplicated(["kind", "key"]).any()
        and findings["key"].is_unique
    ):
        raise Damaged("its draft model does not hold together")
    held_out = about.accuracy and about.accuracy.model_dump(include=set(HeldOut.model_fields))
    return DraftModel(
        terms=terms,
        findings=findings,
        new_word_weight=about.new_word_weight,
        new_word_variance=about.new_word_variance,
        ad_variance=about.ad_variance,
        rate=about.rate,
        accuracy=Accuracy(**held_out) if held_out else None,
    )
