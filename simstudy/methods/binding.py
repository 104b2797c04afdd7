"""From a method's config to the adapter that runs it. This is the one place where a target's kind is decided."""

import inspect
from importlib import import_module
from typing import Any

from simstudy.errors import InputError
from simstudy.methods.method import Method
from simstudy.scenarios.scenario import Scenario
from simstudy.targets import check_arguments, import_target, named_parameters, typed_settings

_HYDRA_KEYS = ("_target_", "_partial_", "_args_", "_convert_", "_recursive_")
_SHARED_OPTIONS = ("description", "arms")
# An option of ours that some estimators have too, with the values that can only be ours.
_OWN_VALUES = {"scoring": ("fresh", "in_sample")}


def resolve(label: str, config: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The function, class or estimator that a config names, and its other keys.

    With `_args_`, the target is called at once, as `make_pipeline` is, and what it returns is the method.
    """
    if "_target_" not in config:
        raise InputError(f"Method '{label}' needs a `_target_`, such as my_file.my_function.")
    target = import_target(config["_target_"])
    settings = {key: value for key, value in config.items() if key not in _HYDRA_KEYS}
    if "_args_" in config:
        arguments = {key: settings.pop(key) for key in list(settings) if key in named_parameters(target)}
        call = {key: config[key] for key in _HYDRA_KEYS if key in config} | arguments
        target = _instantiated(call)
    return target, settings


def adapter_for(label: str, target: Any) -> type[Method]:
    """A class may declare its `ADAPTER`. Otherwise an estimator whose `fit` takes `treatment` is a rule."""
    if hasattr(target, "ADAPTER"):
        return target.ADAPTER
    if hasattr(target, "fit"):
        kind = "rule" if "treatment" in inspect.signature(target.fit).parameters else "model"
    elif isinstance(target, type) or not callable(target):
        raise InputError(f"Method '{label}' has no `fit`, and is no function. Name a function or an estimator.")
    else:
        kind = "function"
    return import_module(f"simstudy.methods.{kind}").ADAPTER


def takes_setting(target: Any, key: str) -> bool:
    """Whether the target has a setting of this name, which it then gets in place of our option."""
    return callable(target) and key in named_parameters(target)


def bind(label: str, config: dict[str, Any], scenario: Scenario, n: int) -> Method:
    """Check the config against its target and the scenario."""
    target, settings = resolve(label, config)
    adapter = adapter_for(label, target)
    ours = [*_SHARED_OPTIONS, *adapter.OPTIONS]
    options = {
        key: settings.pop(key)
        for key in ours
        if key in settings and (not takes_setting(target, key) or settings[key] in _OWN_VALUES.get(key, ()))
    }
    options.pop("description", None)
    is_function = not isinstance(target, type) and not hasattr(target, "fit")
    if callable(target):
        check_arguments(f"method '{label}'", target, settings, skip=int(is_function), extra=ours)
    try:
        if config.get("_recursive_", True):
            settings = {key: _instantiated(value) for key, value in settings.items()}
        if callable(target):
            settings = typed_settings(target, settings)
        if options.get("arms") is not None:
            scenario = scenario.comparing(options["arms"])
        options.pop("arms", None)
        return adapter(target, settings, scenario, n, **options)
    except (ValueError, TypeError) as error:
        raise InputError(f"Method '{label}': {error}") from None


def _instantiated(setting: Any) -> Any:
    """A setting with a `_target_` anywhere inside, such as a pipeline's steps, as Hydra builds it."""
    if not _has_target(setting):
        return setting
    from hydra.errors import InstantiationException
    from hydra.utils import instantiate

    try:
        return instantiate({"setting": setting}, _convert_="all")["setting"]
    except InstantiationException as error:
        cause = error.__cause__ or error
        raise InputError(f"{str(error).splitlines()[0].rstrip(':,')} ({' '.join(str(cause).split())[:200]})") from None


def _has_target(setting: Any) -> bool:
    if isinstance(setting, dict):
        return "_target_" in setting or any(map(_has_target, setting.values()))
    return isinstance(setting, list) and any(map(_has_target, setting))
