"""A time law whose parameters are expressions in the covariates."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from simstudy.errors import InputError, check_choice
from simstudy.scenarios.expressions import Expression, Values
from simstudy.scenarios.laws import LAWS, TimeLaw
from simstudy.scenarios.modified_laws import Cured, Proportional, TimeVarying
from simstudy.targets import check_arguments, import_target, named_parameters

TIME = "t"
_RATIO = "log_hazard_ratio"
_CURED = "cured"
_LOG_TIME_RANGE = 64.0
_BISECTIONS = 60
_TRIAL_TIMES = np.exp(np.linspace(-12, 12, 193))[:, None]


class LawConfig:
    """Names a built-in `law`, or a `_target_`: a `TimeLaw`, or a function H(t, **parameters).

    Any law also takes a `log_hazard_ratio`, which may change with the time `t`, and a `cured` fraction.
    """

    def __init__(self, role: str, config: Any, names: Sequence[str], levels: Mapping[str, list]) -> None:
        if not isinstance(config, dict) or not {"law", "_target_"} & set(config):
            raise InputError(f"`{role}` needs a `law`, one of {', '.join(LAWS)}, or a `_target_`.")
        self.role = role
        settings = {key: value for key, value in config.items() if key not in ("law", "_target_")}
        if "_target_" not in config:
            check_choice(f"{role} law", config["law"], LAWS)
        self.law: Any = import_target(config["_target_"]) if "_target_" in config else LAWS[config["law"]]
        self.is_class = isinstance(self.law, type)
        skip = 0 if self.is_class else 1
        own = named_parameters(self.law, skip)
        check_arguments(f"the {role} law", self.law, settings, skip, extra=(_RATIO, _CURED))

        self.names: set[str] = set()
        ratio = Expression(settings.get(_RATIO, 0))
        self.varies = TIME in ratio.names and TIME not in names
        self._ratio = None
        if self.varies or (_RATIO in settings and _RATIO not in own):
            self._ratio = self._expression(settings.pop(_RATIO), [*names, TIME], levels)
            settings |= {_RATIO: 0} if _RATIO in own else {}
        self._cured = None
        if _CURED in settings and _CURED not in own:
            self._cured = self._expression(settings.pop(_CURED), names, levels)
        self._parameters = _each(lambda source: self._expression(source, names, levels), settings)
        switches = map(Expression, dict.fromkeys(ratio.switches)) if self.varies else ()
        self._switches = [switch for switch in switches if TIME in switch.names]
        self._fixed_cuts: dict[tuple[Any, ...], Any] = {}

    def _expression(self, source: Any, names: Sequence[str], levels: Mapping[str, list]) -> Expression:
        expression = Expression(source)
        if TIME in expression.names and TIME not in names:
            raise InputError(f"In the {self.role} law, only log_hazard_ratio can depend on the time t.")
        self.names |= expression.checked(names, levels).names
        return expression

    @property
    def draws_its_own_way(self) -> bool:
        modified = self._ratio is not None or self._cured is not None
        return self.is_class and not modified and self.law.draw is not TimeLaw.draw

    def __call__(self, values: Values) -> TimeLaw:
        """The law of the rows that have these values."""
        parameters = _each(lambda expression: self._finite(expression, values), self._parameters)
        law = self.law(**parameters) if self.is_class else _HazardFunction(self.law, parameters)
        for name in law.positive:
            least = np.min(getattr(law, name))
            if least <= 0:
                raise InputError(f"The {self.role} law's {name} must be positive, but reaches {least:g}.")
        if self._ratio is not None and self.varies:
            law = self._time_varying(law, self._ratio, values)
        elif self._ratio is not None:
            law = Proportional(law, self._finite(self._ratio, values))
        if self._cured is not None:
            cured = self._finite(self._cured, values)
            if cured.min() < 0 or cured.max() >= 1:
                raise InputError(f"The {self.role} law's cured fraction must be at least 0 and below 1.")
            law = Cured(law, cured)
        return law

    def _time_varying(self, baseline: TimeLaw, ratio: Expression, values: Values) -> TimeLaw:
        def log_ratio(t: np.ndarray) -> np.ndarray:
            result = ratio({**values, TIME: t})
            if np.isnan(result).any():
                raise InputError(f"In the {self.role} law, '{ratio.text}' is not a number at every time.")
            return result

        cuts = [self._cut(switch, values) for switch in self._switches]
        return TimeVarying(baseline, log_ratio, cuts, TIME in ratio.smooth_names)

    def _cut(self, switch: Expression, values: Values) -> Any:
        """The time at which the switch changes sign. It is remembered if it is the same for every row."""
        inputs = [values[name] for name in sorted(switch.names - {TIME})]
        if any(np.ndim(value) for value in inputs):
            return _sign_change(switch, values)
        key = (switch.text, *inputs)
        if key not in self._fixed_cuts:
            self._fixed_cuts[key] = _sign_change(switch, values)
        return self._fixed_cuts[key]

    def check(self, values: Values, rows: int) -> None:
        """Try the law on many rows, so that a fault is found now and not an hour into a run."""
        for switch in self._switches:
            above = switch({**values, TIME: _TRIAL_TIMES}) > 0
            if ((above[1:] != above[:-1]).sum(axis=0) > 1).any():
                raise InputError(
                    f"In the {self.role} law, each comparison with t may switch only once. "
                    "For a window, write (t > 3) * (t < 7)."
                )
        with np.errstate(all="ignore"):
            law = self(values)
            latest = np.minimum(law.invert(np.full(rows, 5.0)), _TRIAL_TIMES[-1])
            hazard = law.cumulative_hazard(latest * np.geomspace(1e-6, 1, 64)[:, None])
            falls = np.diff(hazard, axis=0, prepend=0) < -1e-9
        if np.isnan(hazard).any() or falls.any():
            raise InputError(
                f"The {self.role} law has a negative hazard, or none: its cumulative hazard must rise from 0."
            )

    def _finite(self, expression: Expression, values: Values) -> Any:
        value = np.asarray(expression(values))
        if value.dtype.kind not in "fi" or not np.isfinite(value).all():
            raise InputError(f"In the {self.role} law, '{expression.text}' is not a finite number for every row.")
        return value


def _sign_change(switch: Expression, values: Values) -> np.ndarray:
    """Found by bisection of ln t. It is at one end of the range if the sign never changes."""

    def above(log_time: Any) -> Any:
        return switch({**values, TIME: np.exp(log_time)}) > 0

    finally_above = above(_LOG_TIME_RANGE)
    low = np.full(np.shape(finally_above), -_LOG_TIME_RANGE)
    for halving in range(_BISECTIONS):
        width = _LOG_TIME_RANGE / 2**halving
        low = low + width * (above(low + width) != finally_above)
    return np.exp(low)


class _HazardFunction(TimeLaw):
    def __init__(self, function: Callable[..., np.ndarray], parameters: dict[str, Any]) -> None:
        self.function = function
        self.parameters = parameters

    def cumulative_hazard(self, t: np.ndarray) -> np.ndarray:
        return self.function(t, **self.parameters)


def _each(function: Callable[[Any], Any], settings: dict[str, Any]) -> dict[str, Any]:
    return {k: [*map(function, v)] if isinstance(v, list) else function(v) for k, v in settings.items()}
