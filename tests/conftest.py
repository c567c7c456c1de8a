import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
BEFORE = {"shop/cart.py": "def total(items):\n    return sum(items)\n"}
AFTER = {"shop/cart.py": BEFORE["shop/cart.py"] + "\n\ndef apply_discount(price, rate):\n    return price * rate\n"}


@pytest.fixture(scope="session", autouse=True)
def isolated_git(tmp_path_factory):
    """Keep the developer's own git and difflore settings out of every test."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("GIT_", "DIFFLORE_"))]:
            patch.delenv(name)
        home = tmp_path_factory.mktemp("home")
        patch.setenv("GIT_CONFIG_GLOBAL", str(home / "gitconfig"))  # `git config` would replace a null device
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("XDG_CONFIG_HOME", str(home / "config"))
        patch.setenv("XDG_STATE_HOME", str(home / "state"))
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "Sample")
            patch.setenv(f"GIT_{role}_EMAIL", "sample@example.com")
        yield


class Repo:
    """A real git repository for one test."""

    def __init__(self, path):
        self.path = path

    @classmethod
    def create(cls, path):
        path.mkdir(parents=True)
        repo = cls(path)
        repo.git("init", "-q", "--initial-branch=main")
        return repo

    def git(self, *args):
        done = subprocess.run(["git", "-C", self.path, *args], capture_output=True, check=True)
        return done.stdout.decode(errors="replace").removesuffix("\n")

    def stage(self, files):
        """Write and stage files; None deletes one."""
        for name, text in files.items():
            path = self.path / name
            if text is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8", newline="")
        self.git("add", "-A")

    def commit(self, message, files=None):
        self.stage(files or {})
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def merge(self, branch, message):
        self.git("merge", "-q", "--no-ff", "-m", message, branch)
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "repo")


@pytest.fixture
def staged(repo):
    """A repository with conventional history, and a new function staged."""
    repo.commit("feat: start the shop", BEFORE)
    repo.stage(AFTER)
    return repo


@pytest.fixture(scope="session")
def awkward(tmp_path_factory, isolated_git):
    """The 49 awkward commits, tagged `case/*`. Shared by all tests: do not change it."""
    path = tmp_path_factory.mktemp("awkward")
    subprocess.run(["bash", HERE / "make-awkward-repo", path], check=True)
    return Repo(path)


class Result:
    def __init__(self, done):
        self.code, self.out, self.err = done.returncode, done.stdout.decode(), done.stderr.decode()

    @property
    def json(self):
        assert self.code in (0, 1), self.err
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture(scope="session")
def cli():
    """Run the command line in a process of its own."""

    def run(*args, stdin=b"", env=None):
        command = [sys.executable, "-m", "difflore", *map(str, args)]
        result = Result(subprocess.run(command, input=stdin, capture_output=True, env=os.environ | (env or {})))
        assert "Traceback" not in result.err, result.err
        return result

    return run
