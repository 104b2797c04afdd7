"""`reproduce`, `run`, `report` and `replay`."""

from argparse import Namespace
from pathlib import Path

from simstudy import api
from simstudy.cli.terminal import say, show_rows, show_table
from simstudy.config.overrides import parse_overrides
from simstudy.engine.replaying import replay
from simstudy.engine.results import Results
from simstudy.errors import InputError
from simstudy.files import write_csv
from simstudy.report import tables
from simstudy.report.claims import tally


def reproduce_command(arguments: Namespace) -> None:
    names = [word for word in arguments.words if "=" not in word]
    report = api.reproduce(*names, **parse_overrides(word for word in arguments.words if "=" in word))
    for results in report.studies:
        failures = tables.problems(results).query("Status == 'failed'")
        show_table(f"Failed fits in {results.name}", failures, most=10)
    _close(report)
    if report.figures:
        say(f"Figures: {', '.join(path.stem for path in report.figures)} in {report.figures[0].parent}")
    report.check()


def run_command(arguments: Namespace) -> None:
    report = api.run_study(arguments.study, parse_overrides(arguments.overrides))
    (results,) = report.studies
    show_table(f"{results.name}: means, with Monte Carlo standard errors", tables.overview(results))
    show_table("Against the truth", tables.estimates(results), most=40)
    show_table("Paired differences", tables.differences(results), most=40)
    show_table("Failed and flagged fits", tables.problems(results), most=10)
    if results.study["primary"] not in (None, results.primary):
        say(
            f"\nNo method returns '{results.study['primary']}', so the primary measure is {results.primary}.",
            "yellow",
        )
    _note_imprecise_cells(results)
    _close(report)
    say(f"Computed {report.computed:,} new fits. Tables and plots: {results.folder}")
    report.check()


def report_command(arguments: Namespace) -> None:
    _close(api.build_report(arguments.folder))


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


def _note_imprecise_cells(results: Results) -> None:
    if target := results.study["target_mcse"]:
        summary = results.summary()
        if short := int((summary.loc[summary["measure"] == results.primary, "mcse"] > target).sum()):
            say(f"\n{short} means reached max_replicates before target_mcse={target:g}.", "yellow")


def _close(report: api.Report) -> None:
    if len(report.claims):
        show_table(f"Claims: {tally(report.claims)}", tables.verdicts(report.claims))
        if report.claims["assumed"].any():
            say("  * rests on an assumption about the scenario", "dim")
    say(f"\nReport: {report.page}")
