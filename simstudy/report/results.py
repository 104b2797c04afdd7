"""A run's results as users get them: its tables, and plots of them."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simstudy.config.plots import FigureSpec, shared_options
from simstudy.config.presentation import presentation_in
from simstudy.config.study import Study
from simstudy.engine.results import StoredResults, study_folders
from simstudy.errors import InputError
from simstudy.report.commands import rerun_command
from simstudy.report.plots.choosing import completed

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Results(StoredResults):
    """The results of one run, read from its folder.

    Attributes
    ----------
    name : str
    folder : Path
    primary : str
        The measure for plots and paired differences.
    replicates : DataFrame
        One row for each replicate, method and measure.
    """

    def restyle(self, settings: dict[str, Any] | None = None) -> None:
        """Take the titles, labels and plots that are given or, by default, any that were edited in the study's file."""
        file = self.manifest["file"]
        if settings is None and file and (self.store.folder.parent / file["path"]).is_file():
            now = presentation_in((self.store.folder.parent / file["path"]).resolve())
            settings = {
                key: value
                for key, value in now.items()
                if value != file["presentation"][key] and "${" not in repr(value)
            }
        given = {key: value for key, value in (settings or {}).items() if value is not None}
        study = Study.checked({"name": self.name, "scenarios": {}, "methods": {}, **given})
        self.study.update({key: getattr(study, key) for key in settings or {}})

    def plot(self, measure: str | list[str] | None = None, kind: str | None = None, **options: Any) -> "Figure":
        """Draw one or more measures, without simulating.

        Parameters
        ----------
        measure : str or list of str, optional
            By default, the primary measure.
        kind : "boxes", "curves", "lollipop", "zip", "nested" or "overlay", optional
            By default, the one that suits the result: for a test, its power curve.
        **options
            Any key of a figure in a study's file, such as `statistic`, `x`, `panels`, `where`, `title`, `labels`,
            `order`, `colours` or `size`.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from simstudy.report.plots.layout import draw

        config = shared_options(self.study["plots"]) | {"measures": measure or [], "kind": kind} | options
        return draw(self, completed(self, FigureSpec.parse("plot", config)))


def load_results(folder: str | Path) -> Results:
    """Open stored results. Nothing is simulated, and none of the study's code is run.

    Parameters
    ----------
    folder : str or Path
        `OUT/results/STUDY`, or an `OUT` that holds one study.

    Returns
    -------
    Results
        With `.summary()`, `.replicates`, `.differences()`, `.problems()`, `.truth()` and `.plot()`.

    Examples
    --------
    >>> import simstudy
    >>> _ = simstudy.run("morris_tutorial", replicates=20, out="runs/example")
    >>> load_results("runs/example").summary()["replicates"].unique().tolist()
    [20]
    """
    folders = study_folders(folder)
    if len(folders) > 1:
        raise InputError(f"{folder} holds several studies. Give one of: {', '.join(map(str, folders))}.")
    results = Results(folders[0])
    if not results.complete:
        warnings.warn(f"This run is unfinished. To resume it, run it again. {rerun_command(results)}", stacklevel=2)
    return results
