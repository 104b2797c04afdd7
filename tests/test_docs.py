"""Runs each page's `sh` and `python` blocks in order. A block whose first line names a file is written to it."""

import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from samples import trial

import simstudy

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"```(sh|python|yaml)\n(.*?)```", re.DOTALL)
QUICKER = {"run": ["replicates=10"], "reproduce": ["replicates=2"], "size": ["replicates=100"]}


def run_line(line, cli):
    program, *words = shlex.split(line, comments=True)
    if program == "python":
        subprocess.run([sys.executable, *words], check=True)
        return
    if words[0] in QUICKER:
        words = [word for word in words if not word.startswith("replicates=")] + QUICKER[words[0]] + ["n_jobs=1"]
    result = cli(*words)
    assert program == "simstudy" and result.status == 0, (line, result.err)


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_a_pages_examples_run(page, cli):
    X, y, arm = trial(0)
    names = {"simstudy": simstudy, "X": X, "y": y, "arm": arm, "time": y["time"], "event": y["event"]}
    names["times"] = np.array([0.5, 1])
    for language, text in BLOCK.findall(page.read_text()):
        if file := re.match(r"# (\w+\.(?:yaml|py))\n", text):
            Path(file[1]).write_text(text)
        elif language == "python":
            exec(text, names)
        else:
            assert language == "sh", "a YAML example needs a file name, so that a command can use it"
            for line in text.replace("\\\n", "").splitlines():
                run_line(line, cli)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


def test_the_api_reference_is_current_and_has_an_example_of_every_name():
    gathered = runpy.run_path(str(ROOT / "docs/gather_api.py"))
    assert (ROOT / "docs/api.md").read_text() == gathered["page"](), "run python docs/gather_api.py"
    assert sorted(" ".join(gathered["SECTIONS"].values()).split()) == sorted(simstudy.__all__)
    assert all(">>>" in getattr(simstudy, name).__doc__ for name in simstudy.__all__)
