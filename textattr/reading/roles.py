"""Which column plays which part."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Roles:
    """The part that each column plays. The outcome is `label`, `ctr`, or both counts.

    `confounders` is None until it has been chosen or recognised; () means that there are none.
    `numeric` names the confounders that are amounts; the others are categories.
    """

    text: tuple[str, ...] = ()
    confounders: tuple[str, ...] | None = None
    numeric: tuple[str, ...] | None = None
    label: str | None = None
    positive: str | None = None
    ctr: str | None = None
    clicks: str | None = None
    impressions: str | None = None
