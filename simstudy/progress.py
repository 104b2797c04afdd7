"""The progress bar of a run."""

from typing import Self

from rich import progress
from rich.console import Console
from rich.markup import escape


class ProgressBar:
    """One bar for each study, on standard error."""

    def __init__(self) -> None:
        self._console = Console(stderr=True)
        self._bars = progress.Progress(
            progress.TextColumn("{task.description}"),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TextColumn("fits"),
            progress.TimeRemainingColumn(elapsed_when_finished=True),
            console=self._console,
            refresh_per_second=2,
            redirect_stdout=False,
        )
        self._studies: dict[str, tuple[progress.TaskID, int]] = {}
        self._current = progress.TaskID(0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._studies:
            self._bars.stop()

    def expect(self, study: str, fits: int) -> None:
        self._bars.start()
        self._current, total = self._studies.get(study) or (self._bars.add_task(escape(study)), 0)
        self._studies[study] = (self._current, total + fits)
        self._bars.update(self._current, total=total + fits)

    def advance(self, fits: int) -> None:
        self._bars.advance(self._current, fits)

    def say(self, message: str) -> None:
        self._console.print(message, markup=False, highlight=False, soft_wrap=True)
