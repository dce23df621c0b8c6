"""`manifest.json` of a saved run, version 1, as documented in docs/run-format.md.

These classes are the format. They change only by gaining optional fields, and a reader ignores
(and keeps) fields that it does not know.
"""

from typing import Annotated, Final, Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, model_validator

FORMAT: Final = "textattr-run"
VERSION = 1
LONGEST_NAME = 200

Count = Annotated[int, Field(ge=0, lt=2**63)]
Share = Annotated[float, Field(ge=0, le=1)]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False, extra="allow")


class Header(_Section):
    """The two fields that every version has."""

    format: Literal["textattr-run"]
    version: int = Field(ge=1)


class Training(_Section):
    method: str
    ngrams: tuple[int, int]
    seed: int
    preset: str
    depth: int


class Confounder(_Section):
    name: str
    kind: Literal["category", "amount"]


class Result(_Section):
    """`columns` has the source's column for each of label, ctr, clicks and impressions.

    `good_known` says whether the first of a label column's classes is known to be the good one.
    """

    kind: Literal["counts", "ctr", "label"]
    classes: tuple[str, ...] = Field(min_length=2)
    columns: dict[Literal["label", "ctr", "clicks", "impressions"], str]
    good_known: bool | None = None


class Rows(_Section):
    read: Count
    merged: Count
    dropped: dict[str, Count]
    capped: Count
    clicks: Count | None
    impressions: Count | None


class Data(_Section):
    name: str
    synthetic: bool
    fingerprint: str
    ads: int = Field(ge=1)
    text: tuple[str, ...] = Field(min_length=1)
    confounders: tuple[Confounder, ...]
    outcome: Result
    rows: Rows
    notes: tuple[str, ...]

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        for names in (self.text, [each.name for each in self.confounders], self.outcome.classes):
            if len(set(names)) < len(names):
                raise ValueError("a column or class is named twice")
        return self


class Units(_Section):
    importance: str
    lift: str


class HeldOut(_Section):
    share: Share
    low: Share
    high: Share
    pairs: Count
    clear_share: Share | None
    trained_on: Count


class Drafts(_Section):
    """`recipe` numbers the way in which a text becomes the model's terms."""

    recipe: int
    rate: Share
    new_word_weight: float
    new_word_variance: float = Field(ge=0)
    ad_variance: float | None = Field(ge=0)
    accuracy: HeldOut | None


class Manifest(Header):
    name: str = Field(max_length=LONGEST_NAME)
    created: AwareDatetime
    settings: Training
    data: Data
    units: Units
    details: dict[str, int | float | str]
    drafts: Drafts | None = None
