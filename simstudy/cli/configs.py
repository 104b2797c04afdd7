"""`--cfg job`: a study's config as it is composed, without running it."""

from dataclasses import asdict
from typing import Any

import yaml

from simstudy.config import sweeping
from simstudy.config.request import load_study


def show_config(source: str, overrides: dict[str, Any], resolve: bool) -> None:
    """A key with one value is shown in its place. With `resolve`, so is each interpolation, as in the first cell."""
    request = load_study(source, overrides)
    config = asdict(request.study)
    for variant in request.variants[:1]:
        sweeping.check_sweep(variant)
        config |= sweeping.first_members(variant) if resolve else sweeping.with_single_values(variant)
    print(yaml.safe_dump(config, sort_keys=False, allow_unicode=True), end="")
