"""A real Dask scheduler and two workers, as separate processes on loopback.

Use it with `from tests.cluster_fixture import cluster  # noqa: F401`. It lasts for one test module.
"""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
# Without a dashboard Dask still serves health checks over HTTP, by default on every interface.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
START_SECONDS = 90


class SlowToSend:
    """A result that arrives as `item`, after `seconds`, as a large one does over a slow link."""

    def __init__(self, seconds, item):
        self.seconds, self.item = seconds, item

    def __reduce__(self):
        time.sleep(self.seconds)
        return int, (self.item,)


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.processes = []
        self.workers = []

    def start_scheduler(self):
        contact = self.folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", contact)
        deadline = time.monotonic() + START_SECONDS
        while not (contact.exists() and contact.read_text().rstrip().endswith("}")):
            assert self.scheduler.poll() is None and time.monotonic() < deadline, self.folder
            time.sleep(0.05)
        self.address = json.loads(contact.read_text())["address"]

    def ensure_workers(self, count=2):
        """Start workers until `count` are alive. Call it before a test that kills one."""
        from distributed import Client

        while len(self.workers) < count:
            options = ["--nthreads", "1", "--no-nanny", "--local-directory", self.folder]
            self.workers.append(self._start("worker", self.address, *options))
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=START_SECONDS)

    def kill_worker(self):
        """End one worker with no chance to hand over its results."""
        worker = self.workers.pop(0)
        worker.kill()
        worker.wait()

    def _start(self, *arguments):
        command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
        with (self.folder / f"process-{len(self.processes)}.log").open("w") as log:
            env = {**os.environ, "PYTHONPATH": str(ROOT)}
            process = subprocess.Popen(command, env=env, stdout=log, stderr=log)
        self.processes.append(process)
        return process


@contextmanager
def running_cluster(folder, workers=2):
    cluster = Cluster(folder)
    try:
        cluster.start_scheduler()
        if workers:
            cluster.ensure_workers(workers)
        yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running
