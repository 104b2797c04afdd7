"""Write api.md from the docstrings of simstudy's public names: python docs/gather_api.py"""

import inspect
import re
from pathlib import Path
from textwrap import dedent

import simstudy

PAGE = Path(__file__).with_name("api.md")
INTRODUCTION = """# API reference

Every name here is imported from `simstudy`. The page is gathered from the docstrings, which `help(simstudy.run)`
also shows. A survival outcome `y` comes from [`survival_target`](#survival_target).
"""
SECTIONS = {
    "Studies": "run reproduce sample_size load_results build_report replay performance",
    "Scenarios and methods": "load_scenario TimeLaw Sample",
    "Your own data": "compare_models evaluate_rule load_rule",
    "Tests and differences": "logrank_test maxcombo_test rmst_difference survival_difference incidence_difference",
    "Survival models": "survival_target CoxPH ExponentialAFT WeibullAFT LogNormalAFT ThresholdRegression",
    "Accuracy": "prediction_accuracy schemper_henderson stare_perme_henderson cox_snell",
    "Treatment rules": "AutoRule CoxRule QLearningRule OutcomeWeightedRule PseudoOutcomes doubly_robust_outcome",
    "Errors": "InputError",
}
WITH_METHODS = ("CoxPH", "AutoRule", "Sample", "TimeLaw")  # the other models and rules have the same methods


def signature(name, thing):
    if thing is simstudy.InputError:
        return name
    parameters = [p.replace(annotation=p.empty) for p in inspect.signature(thing).parameters.values()]
    return f"{name}{inspect.Signature([p for p in parameters if p.name != 'self'])}"


def markdown(docstring):
    """Numpy's sections become labelled lists, and the examples a block of code."""
    summary, *sections = re.split(r"\n\n(\w+)\n-{3,}\n", docstring)
    parts = [re.sub(r"(?m)(^>>> .*(\n.+)*)", r"```pycon\n\1\n```", summary)]
    for title, body in zip(sections[::2], sections[1::2]):
        if title == "Examples":
            parts.append(f"```pycon\n{body}\n```")
        else:
            parts += [f"**{title}**", "\n".join(map(list_item, re.split(r"\n(?=\S)", body)))]
    return "\n\n".join(parts)


def list_item(entry):
    head, _, text = entry.partition("\n")
    name, _, kind = head.partition(" : ")
    return f"- `{name}`" + (f" ({kind})" if kind else "") + (f": {' '.join(dedent(text).split())}" if text else "")


def methods_of(kind):
    methods = inspect.getmembers(kind, inspect.isfunction)
    for name, method in methods:
        if not name.startswith("_") and method.__module__.startswith("simstudy.") and inspect.getdoc(method):
            yield f"#### `{signature(f'{kind.__name__}.{name}', method)}`\n\n{markdown(inspect.getdoc(method))}"


def page():
    parts = [INTRODUCTION.rstrip()]
    for title, names in SECTIONS.items():
        parts.append(f"## {title}")
        for name in names.split():
            thing = getattr(simstudy, name)
            parts += [f"### {name}", f"`{signature(name, thing)}`", markdown(inspect.getdoc(thing))]
            if name in WITH_METHODS:
                parts += methods_of(thing)
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
