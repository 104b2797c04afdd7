"""`rule` and `recommend`."""

import re
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from simstudy.cli.own_data import data_options, introduce, output_path, reading_options, show_notes
from simstudy.cli.terminal import say, show_rows
from simstudy.errors import InputError
from simstudy.files import to_json, write_csv
from simstudy.own_data.cross_fitting import Estimate
from simstudy.own_data.description import Description
from simstudy.own_data.recommender import is_rule_file, load_rule
from simstudy.own_data.rule import RuleEvaluation, evaluate_rule
from simstudy.own_data.verdict import decimals
from simstudy.report.formatting import interval

_RECOMMENDATIONS_HEADER = re.compile(rb"(line|row),recommendation,score,")


def rule_command(arguments: Namespace) -> None:
    output = output_path(arguments, arguments.output, "recommendations.csv", _is_recommendations)
    if arguments.save and output_path(arguments, arguments.save, "", is_rule_file).resolve() == output.resolve():
        raise InputError("--save and --output name the same file.")
    with suppress(ValueError, TypeError):  # otherwise it names a column
        arguments.propensity = float(arguments.propensity)
    options = {key: getattr(arguments, key) for key in ("treatment", "propensity", "method", "scale", "folds")}
    result = evaluate_rule(**data_options(arguments), **options)
    say(f"{result.verdict}\n", "bold", stderr=arguments.json)
    introduce(arguments, result.data)
    if arguments.json:
        print(to_json(_rule_json(arguments, result)), end="")
    else:
        _show_rule(arguments, result)
    show_notes(result.notes, arguments.json)
    _write_recommendations(output, result.recommendations.join(result.data.table, rsuffix=" (data)"), arguments.json)
    if arguments.save:
        result.rule.save(arguments.save)
        say(f"Saved rule: {arguments.save}", stderr=arguments.json)


def recommend_command(arguments: Namespace) -> None:
    output = output_path(arguments, arguments.output, "recommendations.csv", _is_recommendations)
    rule = load_rule(arguments.rule)
    table, notes = rule.recommend(arguments.file, **reading_options(arguments))
    say(rule.verdict, "bold")
    counts = [(arm, int((table["recommendation"] == arm).sum())) for arm in rule.arms]
    show_rows(f"Recommended {rule.treatment}", ["Arm", "Rows"], counts)
    show_notes(notes, False)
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


def _is_recommendations(start: bytes) -> bool:
    return bool(_RECOMMENDATIONS_HEADER.match(start))


def _write_recommendations(path: Path, table: pd.DataFrame, stderr: bool) -> None:
    write_csv(path, table.reset_index(allow_duplicates=True), digits=15)
    say(f"\nRecommendations: {path}", stderr=stderr)
