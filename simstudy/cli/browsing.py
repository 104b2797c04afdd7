"""`list` and `new`."""

import shlex
from argparse import Namespace
from pathlib import Path

from simstudy.cli.terminal import say, show_rows
from simstudy.config.catalogue import BUILT_IN, built_in, read
from simstudy.errors import InputError


def list_command(arguments: Namespace) -> None:
    groups = {"study": "Studies", "scenario": "Scenarios", "method": "Methods", "paper": "Papers", "figure": "Figures"}
    for group, title in groups.items():
        configs = {name: read(path) for name, path in built_in(group).items()}
        rows = [
            (
                name,
                (config.get("title") or config.get("citation") or config["description"])
                + " (assumed)" * (config.get("origin") == "assumed"),
            )
            for name, config in configs.items()
        ]
        show_rows(title, [], rows)
    say("\nNext: `simstudy show STUDY` says what a run would do, and `simstudy new NAME` starts your own.")


def new_command(arguments: Namespace) -> None:
    folder = Path(arguments.name)
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists. Choose another name.")
    folder.mkdir(parents=True, exist_ok=True)
    for path in sorted((BUILT_IN / "starter").glob("*.*")):
        text = path.read_text(encoding="utf-8")
        if path.name == "study.yaml":
            quoted = folder.resolve().name.replace("'", "''")
            text = text.replace("aims:", f"name: '{quoted}'\naims:", 1)
        (folder / path.name).write_text(text, encoding="utf-8")
        say(f"Wrote {folder / path.name}")
    say(f"Run it: simstudy run {shlex.quote(str(folder / 'study.yaml'))}")
