import operator
import socket
from contextlib import closing

import pytest

from tests.cluster_fixture import SlowToSend, cluster, running_cluster  # noqa: F401
from textattr import cluster as tasks
from textattr.cluster import check, run_tasks
from textattr.errors import InputError


@pytest.mark.parametrize("remote", [False, True])
def test_results_and_exceptions_come_back_with_their_items(request, remote):
    address = request.getfixturevalue("cluster").address if remote else None
    outcomes = dict(run_tasks(operator.truediv, 12, [4, 0, 3], address))
    assert isinstance(outcomes.pop(0), ZeroDivisionError)
    assert outcomes == {4: 3, 3: 4}
    assert list(run_tasks(operator.truediv, 12, [], address)) == []


def test_a_result_that_is_slow_to_arrive_is_waited_for(cluster):  # noqa: F811
    assert list(run_tasks(SlowToSend, 1.1, [7], cluster.address)) == [(7, 7)]


def test_local_tasks_start_in_order_and_stop_with_the_consumer():
    started = []
    with closing(run_tasks(list.append, started, range(100), threads=1)) as outcomes:
        assert next(outcomes) == (0, None)
    assert started in ([0], [0, 1])


def test_a_scheduler_that_does_not_answer(monkeypatch):
    monkeypatch.setattr(tasks, "CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            check(f"tcp://127.0.0.1:{silent.getsockname()[1]}")


def test_an_empty_address_starts_nothing():
    with pytest.raises(InputError, match="empty"):
        check(" ")


def test_a_cluster_without_workers_and_one_that_dies_midway(tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "FIRST_WORKER_SECONDS", 0.1)
    monkeypatch.setattr(tasks, "CONNECT_SECONDS", 2)
    with running_cluster(tmp_path, workers=0) as own:
        with pytest.raises(InputError, match="no workers"):
            check(own.address)
        own.ensure_workers(1)
        outcomes = run_tasks(operator.add, 1, range(5), own.address)
        next(outcomes)
        own.scheduler.kill()
        own.scheduler.wait()
        with pytest.raises(InputError, match="stopped answering"):
            list(outcomes)
