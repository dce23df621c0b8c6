"""Which column plays which part."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Roles:
    """The part that each column plays. The outcome is `label`, `ctr`, or both counts.

    `confounders` is None until it has been chosen or recognised; () means that there are none.
    `numeric` names the confounders that are amounts; the others are categories.
    With `ctr`, `impressions` weighs each row, and the outcome becomes counts.
    The last three fields settle what a file leaves open; see `Ambiguous`.
    """

    text: tuple[str, ...] = ()
    confounders: tuple[str, ...] | None = None
    numeric: tuple[str, ...] | None = None
    label: str | None = None
    positive: str | None = None
    ctr: str | None = None
    clicks: str | None = None
    impressions: str | None = None
    decimal: str | None = None  # "point" or "comma"
    ctr_unit: str | None = None  # "fraction" or "percent"
    date_order: str | None = None  # "day-first" or "month-first"

    @property
    def outcome_columns(self) -> tuple[str, ...]:
        names = (self.label, self.ctr, self.clicks, self.impressions)
        return tuple(name for name in names if name is not None)

    @property
    def columns(self) -> tuple[str, ...]:
        """Those of the text, the outcome and the confounders. One with two roles comes twice."""
        return (*self.text, *self.outcome_columns, *(self.confounders or ()))
