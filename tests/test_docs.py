"""The examples in the docs run, and their links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from textattr.cli import build_parser, main

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    (tmp_path / "sample_data").symlink_to(ROOT / "sample_data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pages_with("python")
def test_python_examples_run(page, checkout):
    names = {}
    for code in blocks(page, "python"):
        exec(compile(code, page.name, "exec"), names)
    assert names.keys() - {"__builtins__"}


@pages_with("sh")
def test_commands_on_the_samples_run(page, checkout):
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *arguments = shlex.split(line)
        assert (program, main(arguments)) == ("textattr", 0)
        if "--out" in arguments:
            assert (checkout / arguments[arguments.index("--out") + 1]).stat().st_size


def test_other_commands_use_real_options():
    text = "".join(page.read_text("utf-8") for page in PAGES).replace("\\\n", "")
    commands = re.findall(r"^    textattr (.*)", text, re.M)
    assert commands
    for command in commands:
        build_parser().parse_args(shlex.split(re.sub(r"[][]", "", command), comments=True))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_heading(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
