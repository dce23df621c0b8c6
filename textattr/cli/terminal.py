"""A progress bar for commands, shown on a terminal only."""

from collections.abc import Iterator
from contextlib import contextmanager

from textattr.progress import Progress, Update


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    from tqdm import tqdm

    layout = "{percentage:3.0f}% {bar:20} {elapsed} {desc}"
    with tqdm(total=1.0, bar_format=layout, disable=None, leave=False) as bar:

        def show(update: Update) -> None:
            bar.set_description_str(update.message, refresh=False)
            bar.update(update.fraction - bar.n)

        yield Progress(show)
