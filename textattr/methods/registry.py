"""The methods by name. Each is imported on first use, so that listing them costs nothing."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from textattr.errors import InputError

if TYPE_CHECKING:
    from textattr.methods.base import Method


@dataclass(frozen=True)
class Entry:
    """`target` is `module:function` under `textattr.methods`; `ablates` names the full method."""

    label: str
    title: str
    summary: str
    target: str
    controls_confounders: bool
    ablates: str | None = None

    def load(self) -> "Method":
        module, function = self.target.split(":")
        return getattr(import_module(f"textattr.methods.{module}"), function)


DEFAULT_METHOD = "dr"
METHODS = {
    "dr": Entry(
        "DR",
        "Directed residualisation",
        "Predicts results from the confounders first, and credits words only with what is left.",
        "dr:fit",
        True,
    ),
    "dr-": Entry(
        "DR-",
        "DR without the confounder path",
        "DR that ignores the confounders, so that brand words can take the credit.",
        "dr:fit_without_confounders",
        False,
        "dr",
    ),
    "ca": Entry(
        "CA",
        "Convolutional adversarial selector",
        "Learns which phrases predict results, while an adversary stops it leaning on the brand.",
        "ca:fit",
        True,
    ),
    "ca-": Entry(
        "CA-",
        "CA without gradient reversal",
        "CA with the adversary ignored, so that brand words can take the credit.",
        "ca:fit_without_reversal",
        False,
        "ca",
    ),
    "lift": Entry(
        "Lift",
        "Lift among comparable ads",
        "Compares ads that share their confounders, and ranks phrases by the evidence.",
        "lift:fit",
        True,
    ),
    "as": Entry(
        "AS",
        "Adversarial selector",
        "Lists the phrases that a network attends to, while an adversary hides the brand from it.",
        "adversarial_selector:fit",
        True,
    ),
    "r": Entry(
        "R",
        "Regression",
        "Predicts results from the words alone, so that brand words can take the credit.",
        "regression:fit",
        False,
    ),
    "rc": Entry(
        "RC",
        "Regression with confounders",
        "Predicts results from the words and the confounders together.",
        "regression:fit_with_confounders",
        True,
    ),
    "rr": Entry(
        "RR",
        "Residualised regression",
        "Fits the confounders first and freezes them, then fits the words to what is left.",
        "regression:fit_residualised",
        True,
    ),
    "log-odds": Entry(
        "Log-odds",
        "Smoothed log-odds",
        "Compares the ads that have a phrase with all the others, whoever they are by.",
        "association:fit_log_odds",
        False,
    ),
    "mi": Entry(
        "MI",
        "Mutual information",
        "Lists the phrases that say most about an ad's result on their own, whoever it is by.",
        "association:fit_mutual_information",
        False,
    ),
}


def lookup(name: str) -> Entry:
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}. Pick one of: {', '.join(METHODS)}.")
    return METHODS[name]
