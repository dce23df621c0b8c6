"""The package works from outside the checkout, installed from a wheel or from a git URL."""

import ast
import os
import shutil
import site
import subprocess
import sys
import venv
from importlib import metadata
from pathlib import Path

import pandas as pd
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.browser.driver import Server

ROOT = Path(__file__).resolve().parents[1]
SHIPPED = ["textattr", "pages", "sample_data", ".streamlit"]
TOP_FILES = ["app.py", "pyproject.toml", "requirements.txt", "README.md", ".gitignore"]

# What each page shows once a sample has been trained on.
SHOWN = {
    "Lexicons": "lifts CTR",
    "Importance maps": "A deeper colour",
    "Draft": "Predicted lift",
    "Data": "can detect a lift",
    "Train": "DR is ready",
    "Compare": "Run the study",
    "Verticals": "Try the sample",
    "Home": "What textattr says",
}


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def requirements(distribution, extra=""):
    listed = map(Requirement, distribution.requires or ())
    return [each for each in listed if not each.marker or each.marker.evaluate({"extra": extra})]


def link_requirements(packages):
    """Links in what pip would install with textattr, and nothing else. That saves minutes."""
    (installed,) = metadata.distributions(name="textattr", path=[str(packages)])
    waiting, seen = requirements(installed), set()
    while waiting:
        wanted = waiting.pop()
        found = metadata.distribution(wanted.name)
        for extra in {"", *wanted.extras}:
            if (found.name, extra) not in seen:
                seen.add((found.name, extra))
                waiting += requirements(found, extra)
    for name in {name for name, _ in seen}:
        found = metadata.distribution(name)
        for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(found.locate_file(top))


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the working tree, so that changes not yet committed are tested too."""
    folder = tmp_path_factory.mktemp("source")
    for name in SHIPPED:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in TOP_FILES:
        shutil.copy(ROOT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        run(*git, *arguments)
    return folder


@pytest.fixture(scope="module")
def program(request, source, tmp_path_factory):
    """The `textattr` command of a new environment, installed by the route that is asked for."""
    route, tmp_path = request.param, tmp_path_factory.mktemp(request.param)
    environment = tmp_path / "environment"
    venv.create(environment)
    python = environment / "bin" / "python"
    packages = Path(run(python, "-c", "import site; print(site.getsitepackages()[0])").strip())
    target = f"git+{source.as_uri()}"
    if route == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source)
        (target,) = tmp_path.glob("*.whl")
    pip = [python, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-compile"]
    # pip and the build backend are borrowed for this one command.
    tools = {**os.environ, "PYTHONPATH": os.pathsep.join(site.getsitepackages())}
    run(*pip, "--ignore-installed", target, env=tools)
    link_requirements(packages)
    run(python, "-c", "import importlib.util as u; assert not u.find_spec('pytest')")
    assert (packages / "textattr/py.typed").exists()
    assert (packages / "textattr/_dashboard/.streamlit/config.toml").exists()
    return environment / "bin" / "textattr"


@pytest.mark.parametrize("program", ["git", "wheel"], indirect=True)
def test_the_installed_command_writes_a_lexicon(program, tmp_path):
    (ads,) = program.parents[1].rglob("synthetic_apparel_ads.csv")
    options = {"cwd": tmp_path, "env": {**os.environ, "TEXTATTR_HOME": str(tmp_path / "home")}}
    run(program, "lexicon", ads, "--method", "lift", "--out", "lexicon.csv", **options)
    assert "free shipping" in set(pd.read_csv(tmp_path / "lexicon.csv")["phrase"])
    pages = {path.name for path in ads.parents[1].glob("pages/*.py")}
    assert pages == {path.name for path in ROOT.glob("pages/*.py")}


@pytest.mark.parametrize("program", ["wheel"], indirect=True)
def test_every_import_is_declared(program):
    """Those inside functions too, which the other tests here may never reach."""
    (packages,) = program.parents[1].glob("lib/*/site-packages")
    (installed,) = metadata.distributions(name="textattr", path=[str(packages)])
    declared = {canonicalize_name(each.name) for each in requirements(installed)}
    provided = {
        module
        for module, names in metadata.packages_distributions().items()
        if declared & set(map(canonicalize_name, names))
    }
    files = (packages / "textattr").rglob("*.py")
    imported = {name.partition(".")[0] for path in files for name in imported_by(path)}
    assert imported - sys.stdlib_module_names - provided == {"textattr"}


@pytest.mark.parametrize("program", ["wheel"], indirect=True)
def test_the_installed_app_serves_every_page_with_a_sample(program, new_app, tmp_path):
    with Server(tmp_path, program=program) as server:
        app = new_app(server)
        app.open()
        app.button("See what works").click()
        app.see(SHOWN["Lexicons"])
        for name, text in SHOWN.items():
            app.go(name)
            app.see(text)
            app.settle()
        app.go("Verticals")
        app.click("Try the sample")
        app.see("got a vertical")
