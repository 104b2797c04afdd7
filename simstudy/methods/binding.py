"""From a method's config to a function of one sample."""

import inspect
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from simstudy.config.targets import check_arguments, import_target
from simstudy.errors import InputError
from simstudy.methods.model_method import ModelMethod
from simstudy.methods.rule_method import RuleMethod
from simstudy.methods.sample import Sample
from simstudy.scenarios.scenario import Scenario

Method = Callable[[Sample], Any]
_NOT_SETTINGS = ("_target_", "_partial_", "description")


def bind(label: str, config: dict[str, Any], scenario: Scenario, n: int) -> Method:
    """Check the config against its `_target_`: a function, a treatment rule or a survival model."""
    if "_target_" not in config:
        raise InputError(f"Method '{label}' needs a `_target_`, such as my_file.my_function.")
    target = import_target(config["_target_"])
    settings = {key: _instantiated(value) for key, value in config.items() if key not in _NOT_SETTINGS}
    if not isinstance(target, type):
        check_arguments(f"method '{label}'", target, settings, skip=1)
        return lambda sample: target(sample, **deepcopy(settings))
    if not hasattr(target, "fit"):
        raise InputError(f"Method '{label}' names a class with no `fit`. Name a function or an estimator.")
    kind = RuleMethod if "treatment" in inspect.signature(target.fit).parameters else ModelMethod
    check_arguments(f"method '{label}'", target, settings, extra=kind.OPTIONS)
    options = {key: settings.pop(key) for key in kind.OPTIONS if key in settings}
    try:
        return kind(target, settings, scenario, n, **options)
    except (ValueError, TypeError) as error:
        raise InputError(f"Method '{label}': {error}") from None


def _instantiated(setting: Any) -> Any:
    """A setting that has a `_target_` of its own, such as an inner estimator, is built as Hydra would."""
    if not isinstance(setting, dict) or "_target_" not in setting:
        return setting
    target = import_target(setting["_target_"])
    arguments = {key: _instantiated(value) for key, value in setting.items() if key != "_target_"}
    check_arguments(setting["_target_"], target, arguments)
    return target(**arguments)
