"""A time law whose parameters are expressions in the covariates."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from simstudy.config.targets import check_arguments, import_target
from simstudy.errors import InputError, check_choice
from simstudy.scenarios.expressions import Expression, Values
from simstudy.scenarios.laws import LAWS, TimeLaw


class LawConfig:
    """Names a built-in `law`, or a `_target_`: a `TimeLaw`, or a function H(t, **parameters)."""

    def __init__(self, role: str, config: Any, names: Sequence[str], levels: Mapping[str, list]) -> None:
        if not isinstance(config, dict) or not {"law", "_target_"} & set(config):
            raise InputError(f"`{role}` needs a `law`, one of {', '.join(LAWS)}, or a `_target_`.")
        self.role, settings = role, dict(config)
        law, target = settings.pop("law", None), settings.pop("_target_", None)
        if target is None:
            check_choice(f"{role} law", law, LAWS)
        self.law: Any = LAWS[law] if target is None else import_target(target)
        self.is_class = isinstance(self.law, type)
        check_arguments(f"the {role} law", self.law, settings, skip=0 if self.is_class else 1)
        self.parameters = _each(lambda source: check_expression(Expression(source), names, levels), settings)

    def __call__(self, values: Values) -> TimeLaw:
        """The law of the rows that have these values."""
        parameters = _each(lambda expression: self._finite(expression, values), self.parameters)
        law = self.law(**parameters) if self.is_class else _HazardFunction(self.law, parameters)
        for name in law.positive:
            if (least := np.min(getattr(law, name))) <= 0:
                raise InputError(f"The {self.role} law's {name} must be positive, but reaches {least:g}.")
        return law

    def _finite(self, expression: Expression, values: Values) -> Any:
        value = np.asarray(expression(values))
        if value.dtype.kind not in "fi" or not np.isfinite(value).all():
            raise InputError(
                f"In the {self.role} law, '{expression.text}' is not a finite number for every row."
            )
        return value


class _HazardFunction(TimeLaw):
    def __init__(self, function: Callable[..., np.ndarray], parameters: dict[str, Any]) -> None:
        self.function, self.parameters = function, parameters

    def cumulative_hazard(self, t: np.ndarray) -> np.ndarray:
        return self.function(t, **self.parameters)


def check_expression(expression: Expression, names: Sequence[str], levels: Mapping[str, list]) -> Expression:
    expression.check_names(names)
    for name, level in expression.levels:
        check_choice(f"level of {name} (in '{expression.text}')", level, levels.get(name, []))
    return expression


def _each(function: Callable[[Any], Any], settings: dict[str, Any]) -> dict[str, Any]:
    return {k: [*map(function, v)] if isinstance(v, list) else function(v) for k, v in settings.items()}
