"""What a tab holds, without a browser."""

import errno
import os

import pandas as pd
import pytest

from tests.browser.files import made_up_ads
from textattr.corpus.labelling import Pairing
from textattr.errors import InputError
from textattr.reading import Roles, Table, prepare_ads
from textattr.runs import RunStore, Settings
from textattr.ui.dataset import Dataset
from textattr.ui.loading import Source, apply_roles, make_pairs
from textattr.ui.workspace import TRAINING, Workspace
from textattr.wording import headline

LIFT = Settings("lift")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("TEXTATTR_HOME", str(tmp_path))
    monkeypatch.setattr(Dataset, "warm_up", lambda *_: None)


def dataset(frame=None):
    table = Table.from_frame(made_up_ads() if frame is None else frame)
    return Dataset(prepare_ads(table), table)


def trained(space, settings=LIFT, **options):
    space.train(settings, space.data, **options)
    if job := space.jobs.get(TRAINING):
        assert job.wait(60)
        assert job.state == "done", job.error
    space.collect()
    return space.chosen


def test_the_worker_saves_the_run_though_nobody_collects_it():
    space = Workspace(dataset())
    space.train(LIFT, space.data)
    assert space.jobs[TRAINING].wait(60)
    assert [saved.method for saved in RunStore().list()] == ["lift"]


def test_training_twice_alike_gives_one_run_and_unalike_gives_two():
    space = Workspace(dataset())
    space.train(LIFT, space.data)
    first = trained(space)
    assert trained(space, Settings("r"), show=False) is first
    assert trained(space) is first
    assert [held.name for held in space.runs] == ["Lift", "R"]
    assert len(RunStore().list()) == 2


def test_a_full_disk_keeps_the_run_in_memory_until_it_can_be_saved(monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    space = Workspace(dataset())
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        held = trained(space)
    assert "No space left" in held.unsaved
    assert RunStore().list() == []
    space.load(dataset(made_up_ads(seed=1)))
    trained(space)
    space.load(dataset(made_up_ads(seed=2)))
    held.save()
    assert not held.unsaved
    assert RunStore().open(held.id).lexicon().table["phrase"][0] == held.run.ranked.table.phrase[0]


def test_opening_a_run_brings_its_ads_and_only_its_siblings():
    space = Workspace(dataset())
    first, second = trained(space), trained(space, Settings("r"))
    space.load(dataset(made_up_ads(seed=1)))
    trained(space)
    fresh = Workspace()
    fresh.open(first.id)
    assert [held.id for held in fresh.runs] == [first.id, second.id]
    assert (fresh.chosen.id, fresh.data.ads.fingerprint) == (first.id, first.fingerprint)


def test_a_fork_goes_its_own_way():
    space = Workspace(dataset())
    trained(space)
    other = space.fork()
    trained(other, Settings("r"))
    other.kept["draft"] = "text"
    assert (len(space.runs), len(other.runs), space.kept) == (1, 2, {})
    assert other.token != space.token


@pytest.mark.parametrize("confounder", [False, True])
def test_an_added_column_follows_merged_and_dropped_rows(confounder):
    frame = pd.DataFrame(
        {
            "Headline": ["a b", "", "c d", "a b", "e f"],
            "Brand": ["x", "x", "y", "x", "z"],
            "Region": ["n", "w", "s", "n", "e"],
            "Town": ["p", "q", "r", "s", "t"],
            "Impressions": [10, 25, 30, 47, 50],
            "Clicks": 1,
        }
    )
    data = dataset(frame)
    assert data.column("Region").tolist() == ["n", "s", "e"]
    with pytest.raises(InputError, match="different values"):
        data.column("Town")
    more = data.with_column("Vertical", data.column("Brand").map({"x": "A", "y": "B"}), confounder)
    assert more.column("Vertical").tolist() == ["A", "B", ""]
    assert more.table.frame["Vertical"].tolist() == ["A", "", "B", "A", ""]
    assert ("Vertical" in more.ads.confounders) == confounder
    assert ("Vertical" in prepare_ads(more.table, more.ads.roles).confounders) == confounder
    assert "Vertical" not in data.columns


def test_a_new_confounder_is_recognised_as_an_amount():
    frame = made_up_ads().assign(Bid=lambda ads: ads.index / 7)
    roles = Roles(confounders=("Brand", "Bid"), numeric=())
    assert apply_roles(Source(Table.from_frame(frame)), roles, ["Bid"]).ads.roles.numeric == (
        "Bid",
    )


def test_pairing_again_starts_from_all_the_ads():
    data = dataset()
    narrow = make_pairs(data, Pairing())
    wide = make_pairs(narrow, Pairing(75, 25))
    assert len(narrow.ads) < len(wide.ads) < len(data.ads)
    assert wide.unpaired is data


def test_the_headline_names_the_planted_phrases_or_admits_to_nothing():
    found = headline(trained(Workspace(dataset(made_up_ads(good="bonus", bad="fees")))).run)
    assert "“bonus” lifts CTR by 6" in found  # exp(0.5) is 1.65
    assert "“fees” lowers CTR by" in found
    nothing = headline(trained(Workspace(dataset(made_up_ads(effect=0)))).run)
    assert nothing.startswith("Your data cannot tell yet")
