"""The peer, causal-attribution 1.1, from a CSV file to a lexicon, on the vocabulary that suits it.

    python -m benchmarks.peer ADS.csv OUT.csv [--adversary]

It needs tokenised text, so Moses tokenising is part of its job. The seconds that tokenising and
training took are printed as JSON.
"""

import argparse
import json
import time
from collections import Counter

import pandas as pd


def peer_lexicon(
    ads: pd.DataFrame, confounder: str, adversary: bool = False, min_ads: int = 50
) -> tuple[pd.DataFrame, dict[str, float]]:
    """`ads` has the columns headline, label and the confounder."""
    import causal_attribution
    from sacremoses import MosesTokenizer

    ads = ads.dropna(subset="label")
    start, moses = time.perf_counter(), MosesTokenizer(lang="en")
    tokens = [[w.lower() for w in moses.tokenize(text, escape=False)] for text in ads["headline"]]
    counts = Counter(word for ad in tokens for word in set(ad))
    frame = ads[["label", confounder]].assign(text=[" ".join(ad) for ad in tokens]).astype(object)
    tokenised = time.perf_counter()
    scores = causal_attribution.score_vocab(
        vocab=sorted(word for word, count in counts.items() if count >= min_ads),
        df=frame,
        name_to_type={"text": "input", "label": "predict", confounder: "control"},
        scoring_model="adversarial" if adversary else "residualization",
    )["label"]
    seconds = {"tokenising": tokenised - start, "training": time.perf_counter() - tokenised}
    high, low = (pd.Series(dict(scores[name])) for name in ("high", "low"))
    towards_high = (high - low).drop(["UNK", "PAD"], errors="ignore")
    rows = [
        (name, rank, phrase)
        for name, sign in (("high", 1), ("low", -1))
        for rank, phrase in enumerate((sign * towards_high).nlargest(50).index, start=1)
    ]
    return pd.DataFrame(rows, columns=["class", "rank", "phrase"]), seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ads")
    parser.add_argument("out")
    parser.add_argument("--adversary", action="store_true")
    args = parser.parse_args()
    lexicon, seconds = peer_lexicon(pd.read_csv(args.ads), "brand", args.adversary)
    lexicon.to_csv(args.out, index=False)
    print(json.dumps(seconds))
