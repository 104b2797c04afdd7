"""Making a new, unfitted estimator for each sample."""

from copy import deepcopy
from typing import Any


def unfitted(target: Any, settings: dict[str, Any]) -> Any:
    """From a class and its settings, or as a copy of an estimator that was built beforehand."""
    if isinstance(target, type):
        return target(**{key: deepcopy(value) for key, value in settings.items()})
    estimator = deepcopy(target)
    return estimator.set_params(**deepcopy(settings)) if settings else estimator
