"""Writing tables, figures and pages. An output whose inputs have not changed is left as it is."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from simstudy.config.catalogue import BUILT_IN
from simstudy.config.papers import papers
from simstudy.config.plots import FigureSpec, paper_figure
from simstudy.digests import digest, digest_bytes
from simstudy.engine.results import StoredResults
from simstudy.files import read_json, write_bytes, write_csv, write_json, write_text
from simstudy.plugins.own_code import installation_digest
from simstudy.report.claims import alternatives, wording
from simstudy.report.claims.verdicts import Judgement, judge
from simstudy.report.formatting import Table, to_latex, to_markdown
from simstudy.report.ownership import check_own
from simstudy.report.page import Section, render_page
from simstudy.report.plots.choosing import completed, entries_of, study_figures
from simstudy.report.tables import Tables

Files = dict[str, str | bytes | pd.DataFrame]

PAGE_FILES = ("report.html", "claims.csv", "claims.md", "claims.tex")
TABLE_FILES = ("summary.csv", "differences.csv", "problems.csv", "truth.csv", "summary.md", "summary.tex")


def check_destination(folder: Path, names: Sequence[str]) -> None:
    """Called before a run, so that it is not refused only at its end."""
    for name in names:
        check_own(folder / name)


def write_tables(results: StoredResults) -> None:
    def make() -> Files:
        tables = Tables(results)
        numbers = {"summary.csv": results.summary(), "differences.csv": results.differences()}
        numbers |= {"problems.csv": results.problems(), "truth.csv": results.truth()}
        return {**numbers, **_exports("summary", [*tables.means(), *tables.performance()])}

    _refresh(results.folder, "tables", [results], make)


def write_figure(results: StoredResults, spec: FigureSpec, folder: Path) -> Path:
    """Write the figure in its formats, and always as PNG, whose path is returned."""
    _refresh(
        folder, spec.name, [results], lambda: _drawn(results, spec, dict.fromkeys(["png", *spec.formats])), asdict(spec)
    )
    return folder / f"{spec.name}.png"


def paper_figures(results: StoredResults) -> list[FigureSpec]:
    """The figures of its paper that this run has results for."""
    paper = papers().get(results.manifest["paper"] or "")
    specs = [
        spec for spec in map(paper_figure, paper.figures if paper else ()) if spec.study == results.manifest["source"]
    ]
    return [spec for spec in specs if entries_of(results, spec)]


def write_study_report(results: StoredResults) -> list[Judgement]:
    """Write a study's tables, plots and page into its own folder, and return the verdicts on its claims."""
    write_tables(results)
    specs = study_figures(results)
    if results.manifest["paper"] and not results.study["plots"] and not results.manifest["overridden"]:
        specs = paper_figures(results) or specs
    plots = results.folder / "plots"
    _remove_others(plots, {spec.name for spec in specs})
    drawn = {spec.name: write_figure(results, spec, plots) for spec in specs}
    return _write_page(
        results.folder, results.study["title"] or results.name, [(results, specs)], drawn, results.folder.parent
    )


def write_joint_report(folder: Path, studies: Sequence[StoredResults], drawn: dict[str, Path]) -> list[Judgement]:
    """One page for several studies, with the papers' figures where they apply. `drawn` holds any already on disk."""
    order = [study for paper in papers().values() for study in paper.studies]
    studies = sorted(studies, key=lambda results: order.index(results.name) if results.name in order else len(order))
    sections = [(results, paper_figures(results) or study_figures(results)) for results in studies]
    names = list(dict.fromkeys(results.manifest["paper"] for results in studies))
    title = "Simulation studies"
    if all(names):
        title = "Reproducing " + "; ".join(papers()[name].authors for name in names)
    return _write_page(folder, title, sections, drawn, folder)


def _write_page(
    folder: Path,
    title: str,
    studies: Sequence[tuple[StoredResults, list[FigureSpec]]],
    drawn: dict[str, Path],
    alternatives_folder: Path,
) -> list[Judgement]:
    judged = [alternatives.with_alternatives(judge(results), alternatives_folder) for results, _ in studies]
    judgements = [judgement for own in judged for judgement in own]
    claims = wording.frame(judgements)

    def png(results: StoredResults, spec: FigureSpec) -> Any:
        return drawn[spec.name].read_bytes() if spec.name in drawn else _drawn(results, spec, ["png"]).popitem()[1]

    def make() -> Files:
        sections = [
            Section(results, [(spec, png(results, spec)) for spec in specs], own)
            for (results, specs), own in zip(studies, judged)
        ]
        tables = [*wording.verdict_tables(judgements), *wording.published_tables(judgements)]
        return {"report.html": render_page(title, sections), "claims.csv": claims, **_exports("claims", tables)}

    inputs = [asdict(spec) for _, specs in studies for spec in specs], claims["detail"].tolist()
    _refresh(folder, "report", [results for results, _ in studies], make, inputs)
    return judgements


def load_plotting() -> None:
    """It takes a while, and is otherwise done only when a figure must be drawn."""
    import_module("simstudy.report.plots.layout")


def _drawn(results: StoredResults, spec: FigureSpec, suffixes: Any) -> Files:
    from simstudy.report.plots.layout import draw
    from simstudy.report.plots.style import render

    figure = draw(results, spec if spec.study else completed(results, spec))
    return {f"{spec.name}.{suffix}": render(figure, suffix, spec.dpi) for suffix in suffixes}


def _exports(name: str, tables: list[Table]) -> Files:
    tables = [table for table in tables if table.rows]
    return {f"{name}.md": to_markdown(tables), f"{name}.tex": to_latex(tables)}


def _remove_others(plots: Path, current: set[str]) -> None:
    """Plots that an earlier run drew, and that no longer apply."""
    for stamp in plots.glob(".*.json"):
        if stamp.name[1:-5] not in current:
            _remove_unchanged(plots, read_json(stamp), keep=())
            stamp.unlink()


def _remove_unchanged(folder: Path, stamp: dict[str, Any], keep: Any) -> None:
    for name, modified in (stamp.get("written") or stamp.get("files") or {}).items():
        path = folder / Path(name).name
        if name not in keep and _modified(path) == modified:
            path.unlink(missing_ok=True)


def _modified(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


@cache
def _look() -> str:
    """Names all that decides how results are shown."""
    sources = [
        Path(__file__).with_name("page.html.jinja"),
        BUILT_IN / "vocabulary.yaml",
        *sorted(BUILT_IN.glob("paper/*.yaml")),
    ]
    return digest(installation_digest(), [digest_bytes(path.read_bytes()) for path in sources])


def _refresh(folder: Path, name: str, studies: Sequence[StoredResults], make: Callable[[], Files], *more: Any) -> None:
    """Write what `make` returns, unless a stamp shows that these files came from the same inputs, untouched."""
    inputs = digest([results.identity for results in studies], more, _look())
    stamp = folder / f".{name}.json"
    earlier = read_json(stamp) if stamp.exists() else {}
    if earlier.get("inputs") == inputs and all(
        _modified(folder / file) == time for file, time in earlier["written"].items()
    ):
        return
    files = make()
    check_destination(folder, list(files))
    _remove_unchanged(folder, earlier, keep=files)
    for file, content in files.items():
        if isinstance(content, pd.DataFrame):
            write_csv(folder / file, content)
        elif isinstance(content, str):
            write_text(folder / file, content)
        else:
            write_bytes(folder / file, content)
    write_json(stamp, {"inputs": inputs, "written": {file: _modified(folder / file) for file in files}})
