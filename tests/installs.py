"""Real installs, away from the checkout, then used with no network. Needs a package index and Linux's `unshare`.

To try another Python: UV_PYTHON=3.13 pytest tests/installs.py
"""

import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest
from conftest import HERE, Repo
from serving import Server, make_shop


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def uv(*args, cwd=None):
    return run(sys.executable, "-m", "uv", "--no-python-downloads", *args, cwd=cwd)


def new_python(folder):
    uv("venv", "--python", os.environ.get("UV_PYTHON", sys.executable), folder / "env", cwd=folder)
    return folder / "env/bin/python"


def use_offline(python, folder):
    (folder / "everyday").mkdir()
    run("unshare", "--net", "--map-root-user", python, "-I", HERE / "everyday.py", folder / "everyday")
    assert run(python.with_name("difflore"), "--version").startswith("difflore ")


def use_extras(python, folder):
    shop = make_shop(folder / "shop").path
    server = Server(shop)
    server.command[0] = python
    with server:
        assert "/api/label" in server.get("/openapi.json")["paths"]
        assert "fix-bugs" in json.dumps(server.post("/api/label", targets=["HEAD"]))
    difflore = python.with_name("difflore")
    assert json.loads(run(difflore, "mine", shop, "-o", "data", "--json", cwd=folder))["rows"] == 4
    (folder / "types.csv").write_text("title,type\nFix a crash,fix\nExplain the cache in the README,docs\n")
    assert "accuracy 1.000" in run(difflore, "evaluate", "types.csv", "--plots", "plots", cwd=folder)
    assert any((folder / "plots").glob("*.png"))
    row = {"diff": (HERE.parent / "docs/examples/change.diff").read_text(), "reference": "add shipping cost"}
    (folder / "subjects.jsonl").write_text(json.dumps(row))
    assert "BLEU-4" in run(difflore, "evaluate", "subjects.jsonl", cwd=folder)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The source distribution, and the wheel that is built from it."""
    folder = tmp_path_factory.mktemp("built")
    uv("build", "--out-dir", folder, HERE.parent)
    return folder


def test_newest_from_the_wheel(built, tmp_path):
    python = new_python(tmp_path)
    uv("pip", "install", "--python", python, *built.glob("*.whl"))
    use_offline(python, tmp_path)

    mine = [python.with_name("difflore"), "mine", "everyday", "-o", "data"]
    error = subprocess.run(mine, cwd=tmp_path, capture_output=True, text=True).stderr
    installer, *advice = shlex.split(error.partition("the 'mine' extra: ")[2])
    assert installer == "uv", error
    uv(*advice)
    run(*mine, cwd=tmp_path)


def test_oldest_from_a_git_url(built, tmp_path):
    shutil.unpack_archive(*built.glob("*.tar.gz"), tmp_path, filter="data")
    source = Repo(next(tmp_path.glob("difflore-*")))
    source.git("init", "-q")
    source.git("config", "core.compression", "0")
    source.commit("Import")
    python = new_python(tmp_path)
    for extras, use in (((), use_offline), (("web", "mine", "evaluate"), use_extras)):
        # To an install by URL, only difflore is a direct dependency, so its own are pinned first.
        pins = tmp_path / f"{use.__name__}.txt"
        lowest = ("--resolution", "lowest-direct", "--only-binary", ":all:", "--no-binary", "rouge-score")
        named = (f"--extra={extra}" for extra in extras)
        uv("pip", "compile", "--python", python, *lowest, *named, "-o", pins, source.path / "pyproject.toml")
        wanted = f"difflore[{','.join(extras)}] @ git+{source.path.as_uri()}"
        uv("pip", "install", "--python", python, "--constraint", pins, wanted)
        use(python, tmp_path)
