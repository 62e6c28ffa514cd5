"""How long work reports its progress, and the bar that commands show for it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pickwell.base.terminal import harmless

Progress = Callable[[float], None]
"""Called with the share of the work that is done."""


def silent(_share: float) -> None:
    """For callers that show no progress."""


@contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    """Yields `report(share_done)`; the bar pulses until the first report. Shown on a terminal only."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress as Bar

    console = Console(stderr=True)
    with Bar(console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal) as bar:
        task = bar.add_task(escape(harmless(description)), total=None)
        yield lambda share: bar.update(task, total=1, completed=share)


@contextmanager
def progress(description: str, total: int) -> Iterator[Callable[[int], None]]:
    """The same bar for work in steps: yields `advance(steps)`."""
    done = 0

    def advance(steps: int) -> None:
        nonlocal done
        done += steps
        report(done / max(total, 1))

    with progress_bar(description) as report:
        yield advance
