"""The package works from outside the checkout, installed from a wheel or from a git URL."""

import os
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[1]
SHIPPED = ["textattr", "pages", "sample_data", ".streamlit"]
TOP_FILES = ["app.py", "pyproject.toml", "requirements.txt", "README.md", ".gitignore"]

DRAW_EVERY_PAGE = """
import sys
from streamlit.testing.v1 import AppTest
from textattr.samples import dashboard_root

root = dashboard_root()
assert root.is_relative_to(sys.prefix), root
assert (root.parent / "py.typed").exists() and (root / ".streamlit/config.toml").exists()
for page in [root / "app.py", *sorted(root.glob("pages/*.py"))]:
    app = AppTest.from_file(str(root / "app.py"), default_timeout=120)
    app.switch_page(str(page.relative_to(root))).run()
    assert app.title and not app.exception, page
    print(page.name)
"""


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the working tree, so that changes not yet committed are tested too."""
    folder = tmp_path_factory.mktemp("source")
    for name in SHIPPED:
        shutil.copytree(ROOT / name, folder / name)
    for name in TOP_FILES:
        shutil.copy(ROOT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        run(*git, *arguments)
    return folder


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_package_writes_a_lexicon_and_draws_its_pages(route, source, tmp_path):
    environment = tmp_path / "environment"
    venv.create(environment)
    python = environment / "bin" / "python"
    # The dependencies are borrowed, which saves minutes. Their folder's .pth files are not read,
    # so the checkout stays out of reach.
    packages = Path(run(python, "-c", "import site; print(site.getsitepackages()[0])").strip())
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    target = f"git+{source.as_uri()}"
    if route == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source)
        (target,) = tmp_path.glob("*.whl")
    pip = [python, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-compile"]
    run(*pip, "--ignore-installed", target)

    options = {"cwd": tmp_path, "env": {**os.environ, "TEXTATTR_HOME": str(tmp_path / "home")}}
    ads = packages / "textattr/_dashboard/sample_data/synthetic_apparel_ads.csv"
    command = [environment / "bin" / "textattr", "lexicon", ads, "--method", "lift"]
    run(*command, "--out", "lexicon.csv", **options)
    assert "free shipping" in set(pd.read_csv(tmp_path / "lexicon.csv")["phrase"])
    assert len(run(python, "-c", DRAW_EVERY_PAGE, **options).split()) == 8
