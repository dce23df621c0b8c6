"""How long work reports on itself, and how it is cancelled."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Update:
    """One report: the share done (0 to 1), what is going on, and any training losses by name."""

    fraction: float
    message: str
    losses: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Progress:
    """Passes reports to a listener, which may raise `Cancelled` to stop the work."""

    listener: Callable[[Update], None] | None = None
    start: float = 0.0
    end: float = 1.0

    def __call__(
        self, fraction: float, message: str, losses: Mapping[str, float] | None = None
    ) -> None:
        if self.listener is not None:
            self.listener(Update(self._overall(fraction), message, losses or {}))

    def part(self, start: float, end: float) -> "Progress":
        """The progress of a step that takes from `start` to `end` of this work."""
        return Progress(self.listener, self._overall(start), self._overall(end))

    def _overall(self, fraction: float) -> float:
        return self.start + min(max(fraction, 0.0), 1.0) * (self.end - self.start)


SILENT = Progress()
