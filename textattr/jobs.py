"""Work that runs in a thread, while others watch its progress or cancel it."""

import logging
import math
from collections.abc import Callable
from threading import Event, Thread
from time import monotonic
from typing import Any, Generic, Literal, TypeVar

from textattr.errors import Cancelled, InputError
from textattr.progress import Progress, Update

T = TypeVar("T")
State = Literal["running", "done", "cancelled", "failed"]

_log = logging.getLogger(__name__)
_RUNNING: "set[Job[Any]]" = set()


class Job(Generic[T]):
    """Starts `work(job)` at once. The work reports to `job.progress`, and may `publish` parts.

    `result` is set when `state` is "done", and `error`, one line for the user, when it is "failed".
    `curve` holds the reports that came with losses, and `ended` is a `monotonic` time.
    """

    def __init__(self, work: "Callable[[Job[T]], T]", title: str = "") -> None:
        self.title = title
        self.state: State = "running"
        self.update = Update(0.0, "Starting")
        self.curve: list[Update] = []
        self.partial: list[Any] = []
        self.result: T | None = None
        self.error = ""
        self._cancel, self._ended = Event(), Event()
        self._started = monotonic()
        self.ended = math.inf
        _RUNNING.add(self)
        Thread(target=self._run, args=(work,), name="textattr job", daemon=True).start()

    @property
    def progress(self) -> Progress:
        return Progress(self._report)

    @property
    def running(self) -> bool:
        return self.state == "running"

    @property
    def cancelling(self) -> bool:
        return self.running and self._cancel.is_set()

    @property
    def seconds(self) -> float:
        return min(monotonic(), self.ended) - self._started

    def publish(self, part: Any) -> None:
        """Add to `partial`, which outlives a cancel or a failure."""
        self.partial.append(part)

    def cancel(self) -> None:
        """The work stops at its next report."""
        self._cancel.set()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the work has ended, after waiting for it that long at most."""
        return self._ended.wait(seconds)

    def _report(self, update: Update) -> None:
        if self._cancel.is_set():
            raise Cancelled
        self.update = update
        if update.losses:
            self.curve.append(update)

    def _run(self, work: "Callable[[Job[T]], T]") -> None:
        state: State = "failed"
        try:
            self.result, state = work(self), "done"
        except Cancelled:
            state = "cancelled"
        except InputError as error:
            self.error = str(error)
        except MemoryError:
            self.error = "This computer ran out of memory. Close other programs, or use less data."
        except Exception as error:
            _log.exception("A background job failed")
            self.error = (
                f"textattr met an error that it did not expect ({type(error).__name__}: {error}). "
                "The details are in the terminal that started it."
            )
        finally:
            # In this order, so that whoever saw it running did so before it `ended`.
            self.state = state
            self.ended = monotonic()
            _RUNNING.discard(self)
            self._ended.set()


def stop_jobs(seconds: float) -> None:
    """Cancel all work, and wait that long at most. An exit aborts on a thread that is in torch."""
    deadline, jobs = monotonic() + seconds, _RUNNING.copy()
    for job in jobs:
        job.cancel()
    for job in jobs:
        job.wait(max(deadline - monotonic(), 0))
