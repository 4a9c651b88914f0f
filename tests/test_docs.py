"""Runs each page's Python examples, in order. A text block right after one is its output."""

import io
import re
import shlex
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from subopt_integrations.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"(<!-- not run -->\n)?```python\n(.*?)```\n(?:\n?```text\n(.*?)```)?", re.S)


def read(page):
    return page.read_text(encoding="utf-8")


def examples(page):
    return [(code, output) for skipped, code, output in EXAMPLE.findall(read(page)) if not skipped]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_print_what_the_page_says(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {"__name__": "__main__"}
    for code, output in examples(page):
        with redirect_stdout(io.StringIO()) as printed:
            exec(code, names)
        assert not output or printed.getvalue() == output, code


def set_up_commands():
    return re.search(r"```sh\n(.*?)```", read(PAGES[0]), re.S)[1].splitlines()


def test_the_first_command_runs_the_main_job(monkeypatch, capfd):
    monkeypatch.chdir(ROOT)
    main(shlex.split(set_up_commands()[0].partition("bin/subopt ")[2]))
    kept = capfd.readouterr().out
    assert (kept.count("tennis court"), kept.count("cryocooler"), kept.count("Ariane")) == (1, 1, 0)


def test_ci_calls_the_test_command():
    assert set_up_commands()[1] == read(ROOT / ".ci/run").splitlines()[-1]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(target), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
