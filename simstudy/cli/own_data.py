"""`accuracy`, `rule` and `recommend`."""

import re
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from simstudy.cli.terminal import say, show_rows
from simstudy.config.vocabulary import word
from simstudy.errors import InputError, check_choice
from simstudy.files import check_replaceable, to_json, write_bytes, write_csv
from simstudy.own_data.accuracy import compare_models
from simstudy.own_data.cross_fitting import Estimate
from simstudy.own_data.dataset import Dataset
from simstudy.own_data.description import Description
from simstudy.own_data.recommender import is_rule_file, load_rule
from simstudy.own_data.rule import RuleEvaluation, evaluate_rule
from simstudy.own_data.scoring import MEASURES
from simstudy.own_data.verdict import decimals
from simstudy.report.formatting import interval
from simstudy.report.ownership import is_own

_RECOMMENDATIONS_HEADER = re.compile(rb"(line|row),recommendation,score,")


def accuracy_command(arguments: Namespace) -> None:
    from simstudy.report.plots.residuals import draw_residuals
    from simstudy.report.plots.style import render

    plot = _output(arguments, arguments.plot, "cox-snell.png", is_own)
    check_choice("plot format", plot.suffix.lower(), (".png", ".pdf"))
    options = {key: getattr(arguments, key) for key in ("predicted", "folds", "bootstrap")}
    comparison = compare_models(**data_options(arguments), models=_names(arguments.models.lower()), **options)
    _introduce(arguments, comparison.data)
    if arguments.json:
        facts = comparison.data.describe()
        print(to_json({name: result | facts for name, result in comparison.models.items()}), end="")
    else:
        _show_accuracy(arguments, comparison.models)
    model_notes = [f"{name}: {note}" for name, result in comparison.models.items() for note in result["notes"]]
    _show_notes(comparison.notes + model_notes, arguments.json)
    if comparison.residuals:
        write_bytes(plot, render(draw_residuals(comparison.residuals), plot.suffix[1:].lower()))
        say(f"\nCox-Snell plot: {plot}", stderr=arguments.json)


def _show_accuracy(arguments: Namespace, models: dict[str, dict[str, Any]]) -> None:
    rows = [
        [name, *(interval(result[measure], *result[f"{measure}_interval"], digits=3) for measure in MEASURES)]
        for name, result in models.items()
    ]
    title = "Accuracy"
    if arguments.covariates:
        title = f"{arguments.folds}-fold cross-validated accuracy" if arguments.folds else "In-sample accuracy"
    if arguments.bootstrap:
        title += ", with 95% intervals"
    show_rows(title, ["Model", *(word(measure).title for measure in MEASURES)], rows)


def rule_command(arguments: Namespace) -> None:
    output = _output(arguments, arguments.output, "recommendations.csv", _is_recommendations)
    if arguments.save and _output(arguments, arguments.save, "", is_rule_file).resolve() == output.resolve():
        raise InputError("--save and --output name the same file.")
    with suppress(ValueError, TypeError):  # otherwise it names a column
        arguments.propensity = float(arguments.propensity)
    options = {key: getattr(arguments, key) for key in ("treatment", "propensity", "method", "scale", "folds")}
    result = evaluate_rule(**data_options(arguments), **options)
    say(f"{result.verdict}\n", "bold", stderr=arguments.json)
    _introduce(arguments, result.data)
    if arguments.json:
        print(to_json(_rule_json(arguments, result)), end="")
    else:
        _show_rule(arguments, result)
    _show_notes(result.notes, arguments.json)
    _write_recommendations(output, result.recommendations.join(result.data.table, rsuffix=" (data)"), arguments.json)
    if arguments.save:
        result.rule.save(arguments.save)
        say(f"Saved rule: {arguments.save}", stderr=arguments.json)


def recommend_command(arguments: Namespace) -> None:
    output = _output(arguments, arguments.output, "recommendations.csv", _is_recommendations)
    rule = load_rule(arguments.rule)
    table, notes = rule.recommend(arguments.file, **_reading_options(arguments))
    say(rule.verdict, "bold")
    counts = [(arm, int((table["recommendation"] == arm).sum())) for arm in rule.arms]
    show_rows(f"Recommended {rule.treatment}", ["Arm", "Rows"], counts)
    _show_notes(notes, False)
    _write_recommendations(output, table, False)


def _show_rule(arguments: Namespace, result: RuleEvaluation) -> None:
    source = "estimated" if arguments.propensity is None else "given"
    say(f"Chance of {result.rule.treatment} = {result.arms[1]}: {result.mean_propensity:.2f} on average ({source}).")
    if result.tailoring_helps:
        _show_description(f"The rule for {result.rule.treatment}", result.description)

    digits = decimals(result.value)
    policy = "Follow the rule" if result.tailoring_helps else "Follow the exploratory rule"
    rows = [[policy, interval(*result.value, digits=digits), ""]]
    for arm in result.arms:
        value = interval(*result.everyone[arm], digits=digits)
        rows.append([f"Everyone gets {arm}", value, interval(*result.gain[arm], digits=digits)])
    outcome = "time" if arguments.scale == "identity" else "log time"
    title = f"Mean event-free {outcome} up to the horizon, cross-fitted, with 95% intervals"
    show_rows(title, ["Policy", "Value", "The rule's gain"], rows)

    if not result.tailoring_helps and arguments.exploratory:
        _show_description("Exploratory, and not for treating patients: the learnt rule", result.learnt_description)
    elif not result.tailoring_helps:
        say("\nThe learnt rule is exploratory, and may be only noise. --exploratory prints it.")


def _show_description(title: str, description: Description) -> None:
    title += f", in a summary that matches it on {description.agreement:.0%} of rows"
    show_rows(title, [], [[line] for line in description.lines])


def _rule_json(arguments: Namespace, result: RuleEvaluation) -> dict[str, Any]:
    def by_arm(estimates: dict[str, Estimate]) -> dict[str, Any]:
        return {arm: estimate._asdict() for arm, estimate in estimates.items()}

    chosen = result.recommendations["recommendation"]
    return {
        "tailoring_helps": result.tailoring_helps,
        "verdict": str(result.verdict),
        "best_arm": result.verdict.best_arm,
        "arm_difference": result.verdict.arm_difference._asdict(),
        **result.data.describe(),
        "method": arguments.method,
        "scale": arguments.scale,
        "rule": result.description.lines,
        "rule_agreement": result.description.agreement,
        "exploratory_rule": None if result.tailoring_helps else result.learnt_description.lines,
        "recommended": {arm: int((chosen == arm).sum()) for arm in result.arms},
        "value": result.value._asdict(),
        "everyone": by_arm(result.everyone),
        "gain": by_arm(result.gain),
        "weights": result.weights,
        "notes": result.notes,
    }


def data_options(arguments: Namespace) -> dict[str, Any]:
    """The arguments of `load_dataset` that every command on a user's data has."""
    dates = (arguments.start, arguments.end)
    if (any(dates) and arguments.time) or not (all(dates) or arguments.time):
        raise InputError("Give the follow-up either as --time COL, or as --start COL and --end COL.")
    return {
        "data": arguments.file,
        "time": arguments.time or dates,
        "covariates": _names(arguments.covariates),
        "categorical": _names(arguments.categorical),
        **{key: getattr(arguments, key) for key in ("event", "horizon", "event_value", "seed") if key in arguments},
        **_reading_options(arguments),
    }


def _reading_options(arguments: Namespace) -> dict[str, Any]:
    options = {key: getattr(arguments, key) for key in ("decimal", "encoding", "sheet", "date_order")}
    return options | {"missing": None if arguments.missing is None else _names(arguments.missing)}


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _output(arguments: Namespace, given: str | None, ending: str, is_ours: Callable[[bytes], bool]) -> Path:
    path = Path(given or f"{Path(arguments.file).stem}-{ending}")
    if path.exists() and Path(arguments.file).exists() and path.samefile(arguments.file):
        raise InputError(f"Cannot write to {path}: it is the data file itself.")
    check_replaceable(path, is_ours)
    return path


def _is_recommendations(start: bytes) -> bool:
    return bool(_RECOMMENDATIONS_HEADER.match(start))


def _write_recommendations(path: Path, table: pd.DataFrame, stderr: bool) -> None:
    write_csv(path, table.reset_index(allow_duplicates=True), digits=15)
    say(f"\nRecommendations: {path}", stderr=stderr)


def _introduce(arguments: Namespace, data: Dataset) -> None:
    unit = " days" if arguments.start and data.table.dtypes.iloc[0] != "float64" else ""
    why = "" if arguments.horizon else ", the last time that follow-up supports"
    events = f"{data.y['event'].sum()} events ({data.event_coding})"
    say(f"{len(data.y)} rows, {events}. Horizon: {data.horizon:g}{unit}{why}.", stderr=arguments.json)


def _show_notes(notes: list[str], stderr: bool) -> None:
    for note in notes:
        say(f"\n{note}", "yellow", stderr=stderr)
