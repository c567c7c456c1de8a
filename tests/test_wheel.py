"""The built wheel, with only the packages that it declares."""

import json
import shlex
import subprocess
import sys
import sysconfig
import venv
from importlib.metadata import Distribution, distribution
from pathlib import Path
from zipfile import ZipFile

import pytest
from conftest import HERE
from packaging.requirements import Requirement

from difflore.models.bundle import SHIPPED

RECIPES = HERE.parent / "recipes"
BRINGS = {
    "web": "fastapi",
    "mine": "pyarrow",
    "spark": "pyspark",
    "evaluate": "scikit-learn",
    "train": "torch",
}


def link_dependencies(package, site):
    """Stand in for an installer, offline: link what `package` needs, without extras, from this environment."""
    for need in map(Requirement, package.requires or ()):
        if need.marker is None or need.marker.evaluate({"extra": ""}):
            found = distribution(need.name)
            names = {file.parts[0] for file in found.files} - {"..", "__pycache__"}
            if fresh := [name for name in names if not (site / name).exists()]:
                for name in fresh:
                    (site / name).symlink_to(found.locate_file(name))
                link_dependencies(found, site)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=HERE.parent, check=True
    )
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def bare(wheel, tmp_path_factory):
    """The Python of an environment that holds the wheel, away from the checkout."""
    folder = tmp_path_factory.mktemp("bare") / "an env"
    venv.create(folder, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    with ZipFile(wheel) as archive:
        archive.extractall(site)
    link_dependencies(Distribution.at(*site.glob("difflore-*.dist-info")), site)
    return folder / "bin/python"


def test_size(wheel):
    assert wheel.stat().st_size <= 80_000_000


def test_everyday_commands_without_pytorch(bare, tmp_path):
    subprocess.run([bare, "-I", HERE / "everyday.py", tmp_path], check=True)


@pytest.mark.parametrize(
    ("args", "extra"),
    [
        (["serve", "--port", "0"], "web"),
        (["serve", "--port", "0", "--dataset", "."], "mine"),
        (["mine", ".", "-o", "data"], "mine"),
        (["mine", ".", "-o", "data", "--spark", "local"], "spark"),
        (["mine", "--ghtorrent", ".", "-o", "data", "--spark", "local"], "spark"),
        (["evaluate", "set.csv"], "evaluate"),
        (["evaluate", "."], "mine"),
        (["evaluate", "--curves", ".", "--plots", "."], "evaluate"),
        (["train", RECIPES / "classifier.toml", "--data", "."], "train"),
        (["train", RECIPES / "titles.toml", "--clones", "."], "train"),
    ],
)
def test_missing_extra_is_named(bare, tmp_path, args, extra):
    (tmp_path / "set.csv").write_text("title,type\nMend a crash,fix\n")
    manifest = json.loads((SHIPPED / "titles/bundle.json").read_text())
    (tmp_path / "bundle.json").write_text(json.dumps(manifest | {"curves": {"run": [{"validation loss": 1}]}}))
    done = subprocess.run([bare, "-I", "-m", "difflore", *args], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 3, done.stderr
    _, named, command = done.stderr.splitlines()[-1].partition(f"needs the '{extra}' extra: ")
    assert named, done.stderr
    words = shlex.split(command)
    assert words[:4] == [str(bare), "-m", "pip", "install"]
    packages = {Requirement(word).name for word in words[4:]}
    assert BRINGS[extra] in packages and "difflore" not in packages
