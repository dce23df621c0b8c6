"""What the draft model's results mean, in plain words."""

from textattr.drafts.accuracy import Accuracy
from textattr.reading import Outcome


def accuracy_sentence(accuracy: Accuracy | None) -> str:
    if accuracy is None:
        return (
            "The ranking could not be tested: too few of your ads can be compared with each other. "
            "Treat it as a guess."
        )
    result = (
        f"{accuracy.share:.0%} of {accuracy.pairs:,} pairs of your ads that were hidden from it "
        f"(95% range: {accuracy.low:.0%} to {accuracy.high:.0%}; a coin gets 50%)"
    )
    if not accuracy.beats_chance:
        return f"The ranking is no better than a guess so far: it picked the better ad in {result}."
    sentence = f"The ranking picked the better ad in {result}"
    if accuracy.clear_share is None:
        return f"{sentence}."
    return f"{sentence}, and in {accuracy.clear_share:.0%} of those with a clear winner."


def subject(outcome: Outcome) -> str:
    """What a draft's lift is a lift in."""
    return f"the chance of “{outcome.classes[0]}”" if outcome.kind == "label" else "CTR"
