"""The `simstudy` command. Each subcommand imports its code only when it runs, so that `--help` is instant."""

import argparse
import io
import pkgutil
import signal
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from simstudy.errors import InputError, RunError, check_choice
from simstudy.startup import collect_garbage_seldom

_KEYS = """keys:
  n=100,200  censoring=0,0.25  replicates=1000  methods=Cox,DRO  scenarios=weibull  seed=0
  target_mcse=0.002  min_replicates=50  max_replicates=10000
  rho2=0.5  horizon=2  PARAMETER=1,2  scenario.survival.shape=1,2  method.DRO.floor=0.01,0.05
  alpha=0.025  timeout=60  +method=Auto  ~methods.Q
  out=runs/NAME  n_jobs=2  backend=dask address=tcp://HOST:8786
A list of values sweeps the key."""


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        collect_garbage_seldom()
    parser, commands = _parser()
    words = list(sys.argv[1:] if argv is None else argv)
    resumable = " What was stored is safe, and the same command resumes." * (words[:1] in (["run"], ["reproduce"]))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if not words or words[0].startswith("-"):
            parser.parse_args(words or ["--help"])
        check_choice("command", words[0], commands)
        arguments = commands[words[0]].parse_intermixed_args(words[1:])
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with _head_start(words[0], arguments):
            pkgutil.resolve_name(arguments.handler)(arguments)
    except InputError as error:
        return _fail(str(error), 2)
    except RunError as error:
        return _fail(str(error), 1)
    except BrokenPipeError:
        return 1
    except OSError as error:
        return _fail(f"{error}.{resumable}", 1)
    except KeyboardInterrupt:
        return _fail(f"Interrupted.{resumable}", 130)
    return 0


def _head_start(command: str, arguments: argparse.Namespace) -> AbstractContextManager[None]:
    """A study in a file of the user's often has code of its own, and that runs in a worker."""
    if command != "run" or not Path(arguments.study).is_file() or "n_jobs=1" in arguments.overrides:
        return nullcontext()
    from simstudy.engine.workers import spare_worker

    return spare_worker()


def _fail(message: str, status: int) -> int:
    print(f"simstudy: {message}", file=sys.stderr)
    return status


def _parser() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    parser = argparse.ArgumentParser(prog="simstudy", description="Simulation studies in survival analysis.")
    commands: Any = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def add(name: str, module: str, summary: str, epilog: str | None = None) -> argparse.ArgumentParser:
        layout = argparse.RawDescriptionHelpFormatter
        command = commands.add_parser(name, help=summary, description=summary, epilog=epilog, formatter_class=layout)
        command.set_defaults(handler=f"simstudy.cli.{module}:{name}_command")
        return command

    def add_study(name: str, module: str, summary: str) -> argparse.ArgumentParser:
        command = add(name, module, summary, _KEYS)
        command.add_argument("study", metavar="STUDY", help="a built-in name, or the path of a YAML file")
        command.add_argument("overrides", metavar="key=value", nargs="*", default=[])
        command.add_argument(
            "-m", "--multirun", action="store_true", help="as in Hydra; a list of values always sweeps"
        )
        if name in ("run", "show"):
            command.add_argument("-c", "--cfg", choices=["job"], help="print the composed config, and do nothing else")
            command.add_argument("--resolve", action="store_true", help="with --cfg, fill in the interpolations")
        return command

    reproduce = add("reproduce", "running", "draw papers' figures and judge their claims", _KEYS)
    reproduce.add_argument(
        "words", metavar="PAPER | FIGURE | key=value", nargs="*", default=[], help="as `simstudy list` names them"
    )
    reproduce.add_argument("--alternatives", action="store_true", help="also run the other readings of each assumption")
    reproduce.add_argument("-m", "--multirun", action="store_true", help=argparse.SUPPRESS)
    add_study("run", "running", "run a study, or what is new in it")
    add("list", "browsing", "list the built-in studies, scenarios, methods and figures")
    add_study("size", "planning", "find the sample size at which each method reaches power=0.9")
    show = add_study("show", "showing", "say what a run would do and draw the true curves, without simulating")
    show.add_argument("--plot", metavar="FILE", help="for the curves (default: OUT/STUDY-curves.png)")
    add("new", "browsing", "write a starter study into a new folder").add_argument("name", metavar="NAME")
    report = add("report", "running", "write the tables, plots and page again from stored results")
    report.add_argument("source", metavar="DIR | STUDY", help="a folder of results, or the study's YAML file")
    report.add_argument(
        "overrides", metavar="key=value", nargs="*", default=[], help="with a file: out, labels or plots"
    )
    replay = add_study("replay", "running", "rerun one replicate in this process")
    replay.add_argument("--replicate", type=int, default=0, help="its number, from 0 (or replicate=7)")
    replay.add_argument("--save", metavar="FILE", help="write its data as CSV")
    replay.add_argument("--debug", action="store_true", help="let a method's exception through, with its traceback")

    accuracy = add("accuracy", "accuracy", "compare survival models, or score predictions, on your own data")
    _add_data_options(accuracy)
    accuracy.add_argument("--models", default="", help="of cox, weibull, lognormal and threshold (default: all)")
    accuracy.add_argument("--predicted", metavar="COL", help="score this column of predicted times")
    accuracy.add_argument(
        "--folds",
        "--cv",
        type=int,
        default=10,
        metavar="K",
        help="for cross-validation (default: 10; 0 is in-sample)",
    )
    accuracy.add_argument("--bootstrap", type=int, default=200, metavar="B", help="resamples (default: 200)")
    accuracy.add_argument("--plot", metavar="FILE", help="the Cox-Snell plot (default: DATA-cox-snell.png)")
    rule = add("rule", "rules", "learn and evaluate a treatment rule on your own data")
    _add_data_options(rule)
    rule.add_argument("--treatment", metavar="COL", required=True, help="the arm, with two labels")
    rule.add_argument(
        "--propensity", metavar="P|COL", help="the chance of the arm that sorts second (default: estimated)"
    )
    rule.add_argument("--method", default="Auto", help="Auto (default), Cox, Q, L2Q, ICO or DRO")
    rule.add_argument("--scale", default="identity", help="maximise the mean time (identity, the default) or log")
    rule.add_argument("--folds", type=int, default=5, metavar="K", help="for cross-fitting (default: 5)")
    rule.add_argument("--output", metavar="FILE", help="each row's recommendation (default: DATA-recommendations.csv)")
    rule.add_argument("--save", metavar="FILE", help="write the rule as JSON, for `simstudy recommend`")
    rule.add_argument(
        "--exploratory", action="store_true", help="print the learnt rule even if it is not shown to help"
    )

    recommend = add("recommend", "rules", "apply a saved rule to new patients")
    recommend.add_argument("rule", metavar="RULE", help="the JSON file from `simstudy rule --save`")
    _add_file_options(recommend)
    recommend.add_argument("--output", metavar="FILE", help="default: DATA-recommendations.csv")

    mimic = add("mimic", "mimicking", "make a scenario and a study that resemble your own data")
    _add_data_options(mimic, has_horizon=False)
    mimic.add_argument("--treatment", metavar="COL", help="the arm, with two labels")
    mimic.add_argument("--output", metavar="DIR", required=True, help="a folder for the scenario, study and plot")
    return parser, commands.choices


def _add_file_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("file", metavar="FILE", help="CSV, TSV, Excel, SAS, Stata, SPSS or Parquet")
    reading = command.add_argument_group("if the file leaves it open")
    reading.add_argument("--decimal", choices=[".", ","], help="the decimal mark")
    reading.add_argument("--date-order", choices=["ymd", "dmy", "mdy"], help="of dates such as 01/02/2024")
    reading.add_argument("--missing", metavar="A,B", help="the cells that mean missing (default: NA, . and the like)")
    reading.add_argument("--sheet", help="of a workbook")
    reading.add_argument("--encoding", default="utf-8-sig", help="of a text file (default: UTF-8)")


def _add_data_options(command: argparse.ArgumentParser, has_horizon: bool = True) -> None:
    _add_file_options(command)
    command.add_argument("--time", metavar="COL", help="the follow-up time")
    command.add_argument("--start", metavar="COL", help="in place of --time: the date when follow-up began")
    command.add_argument("--end", metavar="COL", help="and the date when it ended")
    command.add_argument("--event", metavar="COL", required=True, help="whether it ended in the event")
    command.add_argument("--event-value", metavar="VALUE", help="the status, or statuses, that mean the event")
    command.add_argument("--covariates", metavar="A,B", default="", help="columns; text ones are categories")
    command.add_argument("--categorical", metavar="A,B", default="", help="covariates to treat as categories")
    command.add_argument("--seed", type=int, default=0, help="for folds, resamples and simulated curves")
    if has_horizon:
        command.add_argument(
            "--horizon", metavar="T", type=float, help="default: the last time that follow-up supports"
        )
        command.add_argument("--json", action="store_true", help="print JSON instead of tables")
