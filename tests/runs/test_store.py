import errno
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from textattr.errors import InputError
from textattr.runs import RunStore, draft_model, open_run, scoring

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and signals")


@pytest.fixture
def store(tmp_path):
    return RunStore(tmp_path / "home")


def in_a_process(store, run_id, code):
    """Runs `code` with `store`, `run_id` and `run` at hand."""
    start = (
        "import os, sys; from textattr.runs import *;"
        "store, run_id = RunStore(sys.argv[1]), sys.argv[2]; run = store.open(run_id)\n"
    )
    command = [sys.executable, "-c", start + code, store.folder.parent, run_id]
    return subprocess.run(command, capture_output=True, text=True)


def test_runs_are_listed_renamed_and_deleted(store, run):
    assert store.list() == []
    first, second = store.save(run), store.save(run, "  Second\ntry ")
    assert [(saved.id, saved.name) for saved in store.list()] == [
        (second, "Second try"),
        (first, "Lift"),
    ]
    before = store.describe(first)
    assert (before.method, before.seed, before.ads) == ("lift", 7, 400)
    assert before.fingerprint == run.ads.fingerprint
    store.rename(first, "../<b>$1 für Sie")
    assert replace(store.describe(first), size=before.size) == replace(
        before, name="../<b>$1 für Sie"
    )
    assert store.open(first).ranked.table.equals(run.ranked.table)
    with pytest.raises(InputError, match="empty name"):
        store.rename(first, " ")
    store.delete(second)
    store.delete(second)
    assert [saved.id for saved in store.list()] == [first]


def test_a_download_opens_elsewhere_and_is_kept_once(store, run, tmp_path):
    data, elsewhere = store.read_bytes(store.save(run, "Mine")), RunStore(tmp_path / "elsewhere")
    assert elsewhere.add(data) == elsewhere.add(data)
    with pytest.raises(InputError, match="damaged"):
        elsewhere.add(data[:-50])
    assert [saved.name for saved in elsewhere.list()] == ["Mine"]


def test_a_draft_model_can_be_added_later(store, run):
    run_id = store.save(replace(run), "Named")
    assert store.open(run_id) not in scoring.FITTED
    store.keep_draft_model(run_id, draft_model(run))
    assert scoring.FITTED[store.open(run_id)].accuracy == draft_model(run).accuracy
    assert store.describe(run_id).name == "Named"


def test_the_environment_names_the_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("TEXTATTR_HOME", str(tmp_path))
    assert RunStore().folder == tmp_path / "runs"
    monkeypatch.delenv("TEXTATTR_HOME")
    assert RunStore().folder.parent.name == "textattr"


@posix
def test_only_the_owner_can_read(store, run):
    store.folder.mkdir(0o755, parents=True)
    store.rename(store.save(run), "Renamed")
    modes = [path.stat().st_mode & 0o777 for path in (store.folder, *store.folder.iterdir())]
    assert modes == [0o700, 0o600]


@pytest.mark.parametrize("run_id", ["../outside", "", "a" * 16, "a" * 5_000, "\0"])
def test_an_id_from_an_address_reaches_no_other_file(store, run, run_id):
    outside = store.folder.parent / "outside.textattr"
    data = store.read_bytes(store.save(run))
    outside.write_bytes(data)
    for action in (store.open, store.read_bytes, lambda each: store.rename(each, "x")):
        with pytest.raises(InputError, match="not saved here"):
            action(run_id)
    store.delete(run_id)
    assert outside.read_bytes() == data


def test_a_damaged_file_is_listed_with_its_problem(store, run):
    good, bad = store.save(run), store.save(run)
    (store.folder / f"{bad}.textattr").write_bytes(b"PK")
    (store.folder / "notes.textattr").write_text("not ours")
    assert {saved.id: bool(saved.problem) for saved in store.list()} == {good: False, bad: True}


def test_saves_at_the_same_time_all_land(store, run):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: store.save(run, name), "abcd"))
    assert sorted(saved.name for saved in store.list()) == list("abcd")


@posix
@pytest.mark.parametrize("action", ["store.save(run)", "store.rename(run_id, 'New')"])
def test_a_kill_during_a_save_loses_nothing(store, run, action):
    run_id = store.save(run, "Earlier")
    killed = (
        "import zipfile; write = zipfile.ZipFile.writestr\n"
        "def dying(archive, name, data):\n"
        "    write(archive, name, data)\n"
        "    if name == 'ads.parquet': os.kill(os.getpid(), 9)\n"
        "zipfile.ZipFile.writestr = dying\n"
    )
    assert in_a_process(store, run_id, killed + action).returncode == -signal.SIGKILL
    assert [(saved.name, saved.problem) for saved in store.list()] == [("Earlier", "")]
    assert len(store.open(run_id).ads) == 400

    # What the killed process left is swept up once it cannot be a save in progress.
    (left,) = store.folder.glob(".*")
    store.save(run)
    assert left.exists()
    os.utime(left, (0, 0))
    store.save(run)
    assert not left.exists()


@posix
def test_a_disk_that_fills_during_a_save_costs_no_earlier_run(store, run):
    run_id = store.save(run)
    before = store.read_bytes(run_id)
    limited = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))\n"
    failed = in_a_process(store, run_id, limited + "store.rename(run_id, 'New')")
    assert "InputError: Could not write" in failed.stderr.splitlines()[-1]
    assert [path.read_bytes() for path in store.folder.iterdir()] == [before]


def test_a_full_disk_is_named_and_the_save_can_be_repeated(store, run, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(InputError, match="No space left"):
        patch.setattr(os, "fsync", full)
        store.save(run)
    assert list(store.folder.iterdir()) == []
    assert len(open_run(store.read_bytes(store.save(run))).ads) == 400


def test_a_folder_that_cannot_be_made_is_named(tmp_path, run):
    (tmp_path / "file").touch()
    store = RunStore(tmp_path / "file")
    assert store.list() == []
    with pytest.raises(InputError, match="TEXTATTR_HOME"):
        store.save(run)
