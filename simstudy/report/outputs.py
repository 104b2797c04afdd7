"""Writing tables, figures and pages. An output whose inputs have not changed is left as it is."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from simstudy.engine.fingerprint import digest, source_digest
from simstudy.engine.results import Results
from simstudy.files import read_json, write_bytes, write_csv, write_json, write_text
from simstudy.report import tables
from simstudy.report.claims import judge
from simstudy.report.figure_spec import FigureSpec, automatic_figures, paper_figures

Files = dict[str, str | bytes | pd.DataFrame]


def write_tables(results: Results) -> None:
    def make() -> Files:
        numbers = {"summary.csv": results.summary(), "differences.csv": results.differences()}
        numbers |= {"problems.csv": results.problems(), "truth.csv": results.truth()}
        return {**numbers, **_exports("summary", tables.overview(results))}

    _refresh(results.folder, "tables", [results], make)


def write_figure(results: Results, spec: FigureSpec, folder: Path) -> Path:
    """Write the figure as PNG and PDF, and return the PNG's path."""
    _refresh(folder, spec.name, [results], lambda: _drawn(results, spec, ("png", "pdf")), vars(spec))
    return folder / f"{spec.name}.png"


def write_study_report(results: Results) -> pd.DataFrame:
    """Write a study's tables, plots and page into its own folder, and return the verdicts on its claims."""
    write_tables(results)
    specs, plots = automatic_figures(results), results.folder / "plots"
    current = {spec.name for spec in specs}
    for stamp in plots.glob(".*.json"):  # plots that an earlier run drew, and that no longer apply
        if (name := stamp.name[1:-5]) not in current:
            for path in (plots / f"{name}.png", plots / f"{name}.pdf", stamp):
                path.unlink(missing_ok=True)
    drawn = {spec.name: write_figure(results, spec, plots) for spec in specs}
    return _write_page(results.folder, results.study["title"] or results.name, [(results, specs)], drawn)


def write_joint_report(folder: Path, studies: Sequence[Results], drawn: dict[str, Path]) -> pd.DataFrame:
    """One page for several studies, with the papers' figures where they apply. `drawn` holds any already on disk."""
    figures = paper_figures().values()
    order = list(dict.fromkeys(spec.study for spec in figures))
    sections = []
    for results in sorted(studies, key=lambda r: order.index(r.name) if r.name in order else len(order)):
        specs = [spec for spec in figures if spec.study == results.name and spec.entries(results)]
        sections.append((results, specs or automatic_figures(results)))
    papers = all(results.name in order for results in studies)
    title = "Reproducing Zhao et al. (2015) and Li and Wang (2019)" if papers else "Simulation studies"
    return _write_page(folder, title, sections, drawn)


def _write_page(
    folder: Path, title: str, sections: Sequence[tuple[Results, list[FigureSpec]]], drawn: dict[str, Path]
) -> pd.DataFrame:
    judged = [judge(results) for results, _ in sections]
    claims = pd.concat([table for table in judged if len(table)] or judged[:1], ignore_index=True)

    def png(results: Results, spec: FigureSpec) -> Any:
        return (
            drawn[spec.name].read_bytes()
            if spec.name in drawn
            else _drawn(results, spec, ("png",)).popitem()[1]
        )

    def make() -> Files:
        from simstudy.report.page import render_page

        pictures = [
            (r, [(f"{spec.name}: {spec.title}", png(r, spec)) for spec in specs]) for r, specs in sections
        ]
        page = render_page(title, pictures, claims)
        return {"report.html": page, "claims.csv": claims, **_exports("claims", tables.verdicts(claims))}

    _refresh(
        folder, "report", [r for r, _ in sections], make, [vars(s) for _, specs in sections for s in specs]
    )
    return claims


def _drawn(results: Results, spec: FigureSpec, suffixes: tuple[str, ...]) -> Files:
    from simstudy.report.figures import draw
    from simstudy.report.style import render

    figure = draw(results, spec)
    return {f"{spec.name}.{suffix}": render(figure, suffix) for suffix in suffixes}


def _exports(name: str, table: pd.DataFrame) -> Files:
    return {f"{name}.md": tables.to_markdown(table), f"{name}.tex": tables.to_latex(table)}


def _refresh(
    folder: Path, name: str, studies: Sequence[Results], make: Callable[[], Files], *more: Any
) -> None:
    """Write what `make` returns, unless a stamp shows that these files came from the same inputs, untouched."""

    def state(names: Sequence[str]) -> dict[str, Any]:
        inputs = [(results.manifest, results.store.last_change()) for results in studies]
        files = {file: (folder / file).exists() and (folder / file).stat().st_mtime_ns for file in names}
        return {"inputs": digest(inputs, more, source_digest("report", "engine")), "files": files}

    stamp = folder / f".{name}.json"
    if stamp.exists() and (earlier := read_json(stamp)) == state(earlier["files"]):
        return
    files = make()
    for file, content in files.items():
        if isinstance(content, pd.DataFrame):
            write_csv(folder / file, content)
        elif isinstance(content, str):
            write_text(folder / file, content)
        else:
            write_bytes(folder / file, content)
    write_json(stamp, state(list(files)))
