"""The page, as a reader meets it."""

import html
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from pypdf import PdfReader
from studies import write_study

import simstudy

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
needs_chromium = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")
MEASURES = [f"a_long_name_for_measure_{k}" for k in range(9)]
SOURCE = f"""
    def mean(sample):
        if sample.replicate % 3 == 1:
            raise ValueError(f'bad value {{sample.time.mean()}}')
        return {{name: 1000 * k + 1234 + sample.time.mean() for k, name in enumerate({MEASURES})}}
"""
PHONE = """<iframe src="page.html" width="320" height="600" style="border: 0"></iframe><script>
onload = () => {
  const page = frames[0].document, table = page.querySelector("table");
  const scrollers = [...page.querySelectorAll("*")].filter(each => each.scrollWidth > each.clientWidth);
  scrollers.forEach(each => each.scrollLeft = 9999);
  const label = table.querySelector("tbody tr > *").getBoundingClientRect();
  document.title = [page.documentElement.scrollWidth, table.scrollWidth, Math.round(label.left)].join(" ");
}</script>"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(place := tmp_path_factory.mktemp("page"))
        simstudy.run(write_study(SOURCE, n=[20, 40]), out="my runs")
    shutil.copy(place / "my runs/results/study/report.html", place / "page.html")
    return place


def browse(folder, *arguments):
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    options += ["--allow-file-access-from-files", f"--user-data-dir={folder / 'profile'}"]
    return subprocess.run([CHROMIUM, *options, *arguments], capture_output=True, text=True, timeout=90).stdout


def test_it_shows_every_measure_groups_failures_and_its_commands_work(folder, cli, monkeypatch):
    monkeypatch.chdir(folder)
    page = Path("page.html").read_text()
    assert all(name in page for name in MEASURES) and page.count("bad value") == 2
    assert 'download="' in page
    commands = [shlex.split(html.unescape(line))[1:] for line in re.findall(r">(simstudy (?:run|replay) [^<]*)<", page)]
    assert {words[0] for words in commands} == {"run", "replay"}
    for words in commands:
        result = cli(*words)
        assert ("Computed 0 new fits" if words[0] == "run" else "bad value") in result.out


@needs_chromium
def test_on_a_phone_only_tables_scroll_and_their_labels_stay(folder):
    (folder / "phone.html").write_text(PHONE)
    found = browse(folder, "--dump-dom", (folder / "phone.html").as_uri())
    page_width, table_width, label_left = map(int, re.search(r"<title>(.*?)</title>", found)[1].split())
    assert page_width <= 320 < table_width and 0 <= label_left < 40


@needs_chromium
def test_in_print_no_number_is_lost(folder):
    browse(folder, f"--print-to-pdf={folder / 'page.pdf'}", (folder / "page.html").as_uri())
    printed = re.sub(r"\s", "", "".join(page.extract_text() for page in PdfReader(folder / "page.pdf").pages))
    cells = re.findall(r"<td[^>]*>([-\d][^<]*)</td>", (folder / "page.html").read_text())
    assert len(cells) > 2 * len(MEASURES) and all(re.sub(r"\s", "", cell) in printed for cell in cells)
