"""Evidence in plain words."""

import numpy as np

# A phrase is a finding at this false-discovery rate or less.
FINDING_Q = 0.1
_STRONG_Q = 0.01

STRONG = "Strong"
LIKELY = "Likely"
UNCLEAR = "Cannot tell yet"
OPPOSITE = "Points the other way"
TIED_TO_PHRASE = "Tied to another phrase"
TIED_TO_CONFOUNDER = "Tied to a confounder"
UNSEEN = "Not in your ads"

MEANINGS = {
    STRONG: "Very unlikely to be luck: about 1 in 100 such findings at most is false.",
    LIKELY: "Probably real: about 1 in 10 such findings at most is false.",
    UNCLEAR: "Luck could explain it. More ads would be needed to tell.",
    OPPOSITE: "The method lists it here, but among comparable ads it clearly does the opposite.",
    TIED_TO_PHRASE: "It nearly always comes with another phrase. The lift belongs to the two "
    "together, and the data cannot say which one earns it.",
    TIED_TO_CONFOUNDER: "Comparable ads never differ in it, so it cannot be told apart from the "
    "brand or another confounder.",
    UNSEEN: "No ad has it.",
}

CAVEAT = (
    "Only the confounders that you chose are controlled for. Anything else that goes with a "
    "wording can still pass for its effect, so an A/B test is the proof."
)


def grade(lift: np.ndarray, q_value: np.ndarray, tied: np.ndarray, sign: np.ndarray) -> np.ndarray:
    """`sign` is the direction that the phrase is listed for, or 0 for none."""
    found = q_value <= FINDING_Q
    return np.select(
        [np.isnan(lift), tied, found & (lift * sign < 0), q_value <= _STRONG_Q, found],
        [TIED_TO_CONFOUNDER, TIED_TO_PHRASE, OPPOSITE, STRONG, LIKELY],
        UNCLEAR,
    )
