"""The shared simulator with ten single-word effects, and a column that groups the brands."""

import numpy as np

from tests import simulate as shared
from textattr.corpus import build_corpus
from textattr.reading import Roles, Table, prepare_ads

GOOD, BAD = ([f"{kind}{letter}" for letter in "abcde"] for kind in ("good", "bad"))


def simulate(ads=1_500, seed=0, effect=0.4, brands=20):
    effects = dict.fromkeys(GOOD, effect) | dict.fromkeys(BAD, -effect)
    frame = shared.simulate(ads, seed, effects, brands, spread=1.2).drop(columns=["ctr", "label"])
    return frame.assign(market=np.where(frame["brand"].str[1:].astype(int) % 2, "odd", "even"))


def ads_of(frame, confounders=("brand",), **outcome):
    roles = Roles(("headline",), confounders, **(outcome or shared.COUNTS))
    return prepare_ads(Table.from_frame(frame), roles)


def corpus_of(frame, sizes=(1, 1), confounders=("brand",), **outcome):
    return build_corpus(ads_of(frame, confounders, **outcome), sizes)


def places(corpus, *phrases):
    return np.array([shared.column(corpus, phrase) for phrase in phrases])


def columns(corpus, *phrases):
    return corpus.matrix[:, places(corpus, *phrases)].astype(float)
