"""A progress bar on standard error."""

from rich import progress
from rich.console import Console


class Bar:
    """Counts bytes towards `total`, which is None where it is unknown."""

    def __init__(self, total: int | None) -> None:
        self._display = progress.Progress(
            progress.BarColumn(),
            progress.DownloadColumn() if total else progress.FileSizeColumn(),
            progress.TransferSpeedColumn(),
            progress.TimeRemainingColumn() if total else progress.TimeElapsedColumn(),
            console=Console(stderr=True),
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._task = self._display.add_task("", total=total)
        self._display.start()

    def advance(self, size: int) -> None:
        self._display.advance(self._task, size)

    def stop(self, *, erase: bool = False) -> None:
        self._display.live.transient = erase
        self._display.stop()
