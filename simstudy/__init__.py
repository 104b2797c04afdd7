"""Simulation studies in survival analysis."""

from importlib import import_module
from typing import Any

# Each public name's module. They are imported on first use, so that the command line starts at once.
PUBLIC = {
    "run": "api",
    "reproduce": "reproduction",
    "build_report": "api",
    "load_results": "report.results",
    "sample_size": "planning.sample_size",
    "replay": "engine.replaying",
    "performance": "evaluation.table",
    "load_scenario": "config.scenario",
    "TimeLaw": "scenarios.laws",
    "Sample": "methods.sample",
    "compare_models": "own_data.accuracy",
    "evaluate_rule": "own_data.rule",
    "load_rule": "own_data.recommender",
    "survival_target": "survival.target",
    "CoxPH": "survival.cox",
    "ThresholdRegression": "survival.threshold",
    "ExponentialAFT": "survival.aft",
    "WeibullAFT": "survival.aft",
    "LogNormalAFT": "survival.aft",
    "logrank_test": "inference.one_trial",
    "maxcombo_test": "inference.one_trial",
    "rmst_difference": "inference.one_trial",
    "survival_difference": "inference.one_trial",
    "incidence_difference": "inference.one_trial",
    "prediction_accuracy": "measures.accuracy",
    "schemper_henderson": "measures.schemper",
    "stare_perme_henderson": "measures.stare",
    "cox_snell": "measures.residuals",
    "CoxRule": "rules.cox_rule",
    "QLearningRule": "rules.q_learning",
    "OutcomeWeightedRule": "rules.outcome_weighted",
    "AutoRule": "rules.auto",
    "PseudoOutcomes": "survival.pseudo_outcomes",
    "doubly_robust_outcome": "survival.pseudo_outcomes",
    "InputError": "errors",
}
__all__ = list(PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in PUBLIC:
        raise AttributeError(f"module 'simstudy' has no attribute '{name}'")
    return getattr(import_module(f"simstudy.{PUBLIC[name]}"), name)


def __dir__() -> list[str]:
    return __all__
