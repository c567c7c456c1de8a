"""The built wheel, with only the packages that it declares."""

import json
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
def bare(tmp_path_factory):
    """Run Python in an environment that holds the wheel, away from the checkout."""
    folder = tmp_path_factory.mktemp("bare")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=HERE.parent, check=True
    )
    (folder / "set.csv").write_text("title,type\nMend a crash,fix\n")
    venv.create(folder / "env", symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": folder / "env"}))
    with ZipFile(*folder.glob("*.whl")) as wheel:
        wheel.extractall(site)
    link_dependencies(Distribution.at(*site.glob("difflore-*.dist-info")), site)
    python = folder / "env/bin/python"
    return lambda *args: subprocess.run([python, "-I", *args], cwd=folder, capture_output=True, text=True)


def test_labels_without_pytorch(bare, repo):
    assert "No module named 'torch'" in bare("-c", "import torch").stderr
    commit = repo.commit("Explain how to install", {"README.md": "# App\n\nInstall it with pip.\n"})
    done = bare("-m", "difflore", "-C", repo.path, "label", "--json")
    assert done.stderr == ""
    assert json.loads(done.stdout).items() >= {"id": commit, "category": "documentation", "source": "model"}.items()


@pytest.mark.parametrize(
    "args",
    [
        ("mine", ".", "-o", "data"),
        ("evaluate", "set.csv"),
        ("train", HERE.parent / "recipes/classifier.toml", "--data", "."),
    ],
)
def test_missing_extra_is_named(bare, args):
    done = bare("-m", "difflore", *args)
    assert done.returncode == 3
    assert f"needs the '{args[0]}' extra" in done.stderr.splitlines()[-1]
