"""Hydra's config groups: `defaults: [{survival: heavy}]` takes survival/heavy.yaml, and `survival=light` another."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from simstudy.config.catalogue import Config, built_in, read
from simstudy.errors import InputError

_PRIMARY = "simstudy_primary"


def compose(
    config: Config, folders: Sequence[Path], choices: Mapping[str, str], extra: Mapping[tuple[str, str], Config]
) -> tuple[Config, dict[str, Any]]:
    """The config as Hydra composes it, and the option that each group took.

    Groups are looked for in the folders, and then among the built-ins and the `extra` options. Of the `choices`,
    those count that name a group in use.
    """
    from hydra import compose as hydra_compose
    from hydra.errors import HydraException

    searchpath = [f"file://{folder}" for folder in folders]
    with _private_hydra({**config, "hydra": {"searchpath": searchpath}}, extra):
        applied: dict[str, str] = {}
        while True:
            try:
                words = [f"{group}={option}" for group, option in applied.items()]
                composed = hydra_compose(_PRIMARY, words, return_hydra_config=True)
            except (HydraException, OmegaConfBaseException, ValueError) as error:
                raise InputError(" ".join(str(error).split("Config search path")[0].split())) from None
            taken = {
                group: option
                for group, option in composed.hydra.runtime.choices.items()
                if not group.startswith("hydra/")
            }
            # A choice can bring in further groups, which may have choices too.
            wanted = {group: option for group, option in choices.items() if group in taken}
            if wanted.keys() <= applied.keys():
                break
            applied |= wanted
    plain: Any = OmegaConf.to_container(composed)
    del plain["hydra"]
    return plain, taken


@contextmanager
def _private_hydra(primary: Config, extra: Mapping[tuple[str, str], Config]) -> Iterator[None]:
    """Hydra keeps its state in singletons, which the user's own Hydra application may be using."""
    from hydra import initialize
    from hydra.core.config_store import ConfigStore
    from hydra.core.global_hydra import GlobalHydra
    from hydra.core.singleton import Singleton
    from hydra.version import VersionBase

    store = ConfigStore.instance()
    outer_repo = store.repo
    outer = {kind: Singleton._instances.pop(kind, None) for kind in (GlobalHydra, VersionBase)}
    try:
        store.repo = {name: entry for name, entry in outer_repo.items() if name.startswith(("hydra", "_dummy"))}
        options = {
            (group, name): read(path) for group in ("scenario", "method") for name, path in built_in(group).items()
        }
        for (group, name), node in (options | dict(extra)).items():
            store.store(name, node, group)
        store.store(_PRIMARY, primary)
        with initialize(config_path=None, version_base="1.3", job_name="simstudy"):
            yield
    finally:
        store.repo = outer_repo
        for kind, instance in outer.items():
            Singleton._instances.pop(kind, None)
            Singleton._instances.update({kind: instance} if instance else {})
