"""Runs independent tasks with Dask: on local threads, or on the cluster at a given address."""

import pickle
import queue
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from importlib.util import find_spec
from typing import Any, TypeVar

from textattr.errors import InputError

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

CONNECT_SECONDS = 4.0
# How long a cluster may be without workers: at the start, and midway, while one restarts.
FIRST_WORKER_SECONDS = 3.0
LOST_WORKERS_SECONDS = 30.0
_POLL_SECONDS = 0.1


def run_tasks(
    function: Callable[[Shared, Item], Result],
    shared: Shared,
    items: Sequence[Item],
    scheduler: str | None = None,
    *,
    threads: int | None = None,
) -> Generator[tuple[Item, Result | Exception], None, None]:
    """Yield each item with `function(shared, item)`, or the exception it raised, as they finish.

    Without `scheduler` the tasks run on local threads, one a core and at most `threads`. With it
    they run on that cluster: `function` must be importable there, `shared` is sent once, and the
    tasks of a worker that dies run again on another. Closing the generator drops the tasks that
    have not started; use `contextlib.closing` where the loop can end early.
    """
    if scheduler is None:
        outcomes = _on_threads(function, shared, items, threads)
    else:
        outcomes = _on_cluster(function, shared, items, scheduler)
    with closing(outcomes):
        for index, outcome in outcomes:
            yield items[index], outcome


def check(scheduler: str | None) -> None:
    """Raise `InputError` now, before any slow preparation, if the cluster cannot take work."""
    if scheduler is not None:
        with _connect(scheduler):
            pass


def _attempt(function: Callable[[Any, Any], Any], item: Any, shared: Any) -> Any:
    try:
        return function(shared, item)
    except Exception as error:
        return error


def _on_threads(
    function: Callable[[Any, Any], Any], shared: Any, items: Sequence[Any], threads: int | None
) -> Generator[tuple[int, Any], None, None]:
    from dask.system import CPU_COUNT
    from dask.threaded import get

    count = min(threads or CPU_COUNT, CPU_COUNT)
    finished: queue.SimpleQueue[tuple[int, Any] | None] = queue.SimpleQueue()
    # Tasks wait for the consumer, so that unread results cannot fill the memory.
    room = threading.Semaphore(count + 1)
    stopped = threading.Event()
    turns = queue.SimpleQueue[int]()
    for index in range(len(items)):
        turns.put(index)

    def run_next() -> None:
        room.acquire()
        if not stopped.is_set():
            index = turns.get()
            finished.put((index, _attempt(function, items[index], shared)))

    graph = {f"task-{index}": (run_next,) for index in range(len(items))}
    # Dask's threaded scheduler blocks until the end, so it gets a thread of its own.
    with ThreadPoolExecutor(count) as pool, ThreadPoolExecutor(1) as driver:
        work = driver.submit(get, graph, list(graph), pool=pool)
        work.add_done_callback(lambda _: finished.put(None))
        try:
            for outcome in iter(finished.get, None):
                yield outcome
                room.release()
            work.result()
        finally:
            stopped.set()
            room.release(len(items) + 1)


def _on_cluster(
    function: Callable[[Any, Any], Any], shared: Any, items: Sequence[Any], address: str
) -> Generator[tuple[int, Any], None, None]:
    import dask
    from distributed import KilledWorker

    with _connect(address) as client:
        # A task rather than `scatter`: the scheduler can rebuild it when its worker dies.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            sent = client.submit(pickle.loads, pickle.dumps(shared), pure=False)
            pending = {
                client.submit(partial(_attempt, function, item), sent, pure=False): index
                for index, item in enumerate(items)
            }
        patience = 1.0
        while pending:
            done = [future for future in pending if future.done()]
            if not done:
                time.sleep(_POLL_SECONDS)
                _await_worker(client, address, LOST_WORKERS_SECONDS)
            for future in done:
                try:
                    outcome = future.result(timeout=patience)
                except TimeoutError:
                    # Its worker died holding the result, so it runs again, or the link is slow.
                    patience *= 2
                    continue
                except KilledWorker:
                    outcome = InputError(
                        "A task ended every worker that tried it. Give the workers more memory."
                    )
                yield pending.pop(future), outcome
                future.release()


@contextmanager
def _connect(address: str) -> Iterator[Any]:
    from distributed import Client

    remedy = "Check the address, such as tcp://HOST:8786, or leave it out to work on this machine."
    if not address.strip():  # Dask would take this as a request to start a cluster.
        raise InputError(f"The cluster's address is empty. {remedy}")
    try:
        client = Client(address.strip(), timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}. {remedy}") from error
    try:
        _await_worker(client, address, FIRST_WORKER_SECONDS)
        if None in client.run(partial(find_spec, "textattr"), on_error="ignore").values():
            raise InputError(f"A worker at {address} lacks textattr. Install it on every worker.")
        yield client
    except (CancelledError, OSError) as error:
        raise InputError(
            f"The cluster at {address} stopped answering. Restart it and try again."
        ) from error
    finally:
        client.close()


def _await_worker(client: Any, address: str, seconds: float) -> None:
    """Dask itself would wait for a worker for ever."""
    deadline = time.monotonic() + seconds
    while not client.nthreads():
        if time.monotonic() > deadline:
            raise InputError(
                f"The cluster at {address} has no workers. Start one with `dask worker {address}`."
            )
        time.sleep(_POLL_SECONDS)
