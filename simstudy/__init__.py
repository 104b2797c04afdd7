"""Simulation studies in survival analysis."""

from importlib import import_module
from typing import Any

# Imported on first use, so that the command line starts without numba or scikit-learn.
_PUBLIC = {
    "InputError": "errors",
    "survival_target": "survival.target",
    "CoxPH": "survival.cox",
    "ThresholdRegression": "survival.threshold",
    "WeibullAFT": "survival.aft",
    "LogNormalAFT": "survival.aft",
    "PseudoOutcomes": "survival.pseudo_outcomes",
    "doubly_robust_outcome": "survival.pseudo_outcomes",
    "prediction_accuracy": "measures.accuracy",
    "schemper_henderson": "measures.schemper",
    "stare_perme_henderson": "measures.stare",
    "cox_snell": "measures.residuals",
    "CoxRule": "rules.cox_rule",
    "QLearningRule": "rules.q_learning",
    "OutcomeWeightedRule": "rules.outcome_weighted",
    "AutoRule": "rules.auto",
    "TimeLaw": "scenarios.laws",
    "Sample": "methods.sample",
    "load_scenario": "scenarios.loading",
    "run": "api",
    "reproduce": "api",
    "build_report": "api",
    "replay": "engine.replaying",
    "load_results": "engine.results",
    "compare_models": "own_data.accuracy",
    "evaluate_rule": "own_data.rule",
    "load_rule": "own_data.recommender",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'simstudy' has no attribute '{name}'")
    return getattr(import_module(f"simstudy.{_PUBLIC[name]}"), name)


def __dir__() -> list[str]:
    return __all__
