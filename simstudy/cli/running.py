"""`reproduce`, `run`, `report` and `replay`."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from simstudy import api
from simstudy.cli.configs import show_config
from simstudy.cli.terminal import say, show_rows, show_table
from simstudy.config.overrides import parse_overrides
from simstudy.engine.replaying import replay
from simstudy.errors import InputError
from simstudy.files import write_csv
from simstudy.report.claims import wording
from simstudy.report.results import Results
from simstudy.report.tables import Tables
from simstudy.report.words import departure_note
from simstudy.reproduction import reproduce

_MOST_PROBLEMS = 10
_MOST_FURTHER_ROWS = 40


def reproduce_command(arguments: Namespace) -> None:
    names = [word for word in arguments.words if "=" not in word and not word.startswith("~")]
    overrides = parse_overrides(word for word in arguments.words if word not in names)
    report = reproduce(*names, **{"alternatives": arguments.alternatives} | overrides)
    for results in report.studies:
        problems = Tables(results).problems()
        failures = [row for row in problems.rows if row[1] == "failed"]
        show_table(replace(problems, title=f"Failed fits in {results.name}", rows=failures), _MOST_PROBLEMS)
    _close(report)
    if report.figures:
        say(f"Figures: {', '.join(path.stem for path in report.figures)} in {report.figures[0].parent}")
    report.check()


def run_command(arguments: Namespace) -> None:
    overrides = parse_overrides(arguments.overrides)
    if arguments.cfg:
        return show_config(arguments.study, overrides, arguments.resolve)
    report = api.run_study(arguments.study, overrides)
    (results,) = report.studies
    tables = Tables(results)
    first, *further = tables.means()
    show_table(replace(first, title=f"{results.name}: means, with Monte Carlo standard errors"))
    for table in (*further, *tables.performance(), tables.differences()):
        show_table(table, _MOST_FURTHER_ROWS)
    show_table(tables.problems(), _MOST_PROBLEMS)
    _show_cautions(results, has_claims=bool(report.judgements))
    _close(report)
    retried = f" Tried {report.retried:,} failed fits again." * bool(report.retried)
    say(f"Computed {report.computed:,} new fits.{retried} Tables and plots: {results.folder}")
    report.check()


def report_command(arguments: Namespace) -> None:
    _close(api.build_report(arguments.source, **parse_overrides(arguments.overrides)))


def replay_command(arguments: Namespace) -> None:
    overrides = {"replicate": arguments.replicate, **parse_overrides(arguments.overrides)}
    if arguments.save and Path(arguments.save).exists():
        raise InputError(f"{arguments.save} already exists. Choose another name for --save.")
    data, results = replay(arguments.study, debug=arguments.debug, **overrides)
    rows = [
        [f"{cell:.10g}".replace("nan", "–") if isinstance(cell, float) else cell for cell in row]
        for row in results.values
    ]
    show_rows(f"Replicate {overrides['replicate']}", list(results), rows, most=1000)
    if arguments.save:
        write_csv(Path(arguments.save), data.astype({"event": int}), digits=17)
        say(f"\nData: {arguments.save}")


def _show_cautions(results: Results, has_claims: bool) -> None:
    study = results.study
    if study["primary"] not in (None, results.primary):
        say(f"\nNo method returns '{study['primary']}', so the primary measure is {results.primary}.", "yellow")
    capped = sum(cell["replicates"] >= study["max_replicates"] for cell in results.manifest["cells"])
    if study["target_mcse"] and capped:
        say(f"\n{capped} cells reached max_replicates, and may be less precise than target_mcse asks.", "yellow")
    if departure_note(results) and not has_claims:
        say(f"\n{departure_note(results)}", "yellow")


def _close(report: api.Report) -> None:
    for table in (*wording.published_tables(report.judgements), *wording.verdict_tables(report.judgements)):
        show_table(table)
    say(f"\nReport: {report.page}")
