"""Every user command, in every place and on every machine that lets it down: the right result or one clear line."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import Repo

from difflore.cli.main import main
from difflore.models.bundle import MANIFEST, SHIPPED

# Each command's words, the status of a good run, and something that it then prints.
COMMANDS = {
    "label": (["label", "v1.0.0...HEAD", "--ignore-prefix"], 0, "réécrire"),
    "message": (["message", "HEAD", "--json"], 0, '"subject"'),
    "describe": (["describe", "v1.0.0...HEAD"], 0, "réécrire"),
    "notes": (["notes"], 0, "Réécrire"),
    "search": (["search", "réécrire", "-n", "1"], 0, "réécrire"),
    "docs": (["docs", "v1.0.0..HEAD"], 1, "説明.md"),
    "learn": (["learn"], 0, "billing"),
    "hook": (["hook", "install"], 0, "Installed"),
    "mine": (["mine", ".", "-o", "../mined", "-j", "1", "--json"], 0, "{"),
}
AREAS = {"billing": "shop/money/invoice.py", "network": "shop/wire/socket.py"}

every_command = pytest.mark.parametrize("command", COMMANDS)


def make_project(path, *options):
    path.mkdir()
    repo = Repo(path)
    repo.git("init", "-q", "--initial-branch=main", *options)
    repo.commit("feat: start", {"shop/café.py": "def brew_coffee():\n    pass\n", "説明.md": "Call `brew_coffee()`.\n"})
    for number in range(15):
        for area, file in AREAS.items():
            repo.commit(f"fix({area}): adjust limit {number}", {file: f"limit = {number}\n"})
    repo.git("tag", "v1.0.0")
    repo.git("switch", "-q", "-c", "thé")
    repo.commit("fix: réécrire the brewing", {"shop/café.py": "def pour_tea():\n    pass\n"})
    return path


@pytest.fixture(scope="module")
def origins(tmp_path_factory, isolated_git):
    folder = tmp_path_factory.mktemp("origins")
    make_project(folder / "usual")
    make_project(folder / "sha256", "--object-format=sha256")
    Repo(folder).git("clone", "-q", "--bare", "usual", "bare")
    Repo.create(folder / "empty")
    (folder / "outside").mkdir()
    return folder


@pytest.fixture
def place(origins, tmp_path, monkeypatch):
    """Go into a copy of one of the origins."""

    def enter(name):
        monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
        monkeypatch.chdir(shutil.copytree(origins / name, tmp_path / "dépôt"))

    return enter


def here(capfd, words):
    return main(words), *capfd.readouterr()


def start(words, env=None, **options):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    usual = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    return subprocess.Popen([sys.executable, "-m", "difflore", *words], env=usual | (env or {}), **streams | options)


def finish(process):
    out, err = process.communicate(timeout=120)
    return process.returncode, (out or b"").decode(), (err or b"").decode()


def assert_works(command, result):
    code, out, err = result
    assert code == COMMANDS[command][1], err
    assert COMMANDS[command][2] in out


def assert_quiet(err):
    assert all(line.startswith("difflore: ") for line in err.splitlines()), err


def assert_fails(result, *causes):
    code, _, err = result
    assert_quiet(err)
    assert code == 3, err
    assert any(cause in err for cause in causes), err


@every_command
def test_no_git(command, place, capfd, monkeypatch):
    place("usual")
    monkeypatch.setenv("PATH", "")
    assert_fails(here(capfd, COMMANDS[command][0]), "git is not installed")


@every_command
def test_outside_a_repository(command, place, capfd):
    place("outside")
    assert_fails(here(capfd, COMMANDS[command][0]), "not a git repository")
    assert list(Path().iterdir()) == []


@every_command
def test_empty_repository(command, place, capfd):
    place("empty")
    result = here(capfd, [word for word in COMMANDS[command][0] if ".." not in word or "/" in word])
    if command == "hook":
        assert_works(command, result)
    else:
        assert_fails(result, "no commits")


@every_command
@pytest.mark.parametrize("kind", ["bare", "sha256"])
def test_unusual_repository(command, kind, place, capfd):
    place(kind)
    assert_works(command, here(capfd, COMMANDS[command][0]))


@every_command
def test_locale_that_is_not_utf8(command, place):
    place("usual")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    words = [word.replace("HEAD", "thé") for word in COMMANDS[command][0]]
    assert_works(command, finish(start(words, ascii_only)))


@every_command
def test_closed_pipe(command, place):
    place("usual")
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        code, _, err = finish(start(COMMANDS[command][0], stdout=pipe))
    assert_quiet(err)
    assert code in (0, COMMANDS[command][1])
    assert "error" not in err


@every_command
def test_stdout_on_a_full_disk(command, place):
    place("usual")
    with Path("/dev/full").open("wb") as full:
        assert_fails(finish(start(COMMANDS[command][0], stdout=full)), "No space left on device")


def test_stderr_on_a_full_disk_does_not_cost_the_result(place):
    place("usual")
    with Path("/dev/full").open("wb") as full:
        assert_works("docs", finish(start(COMMANDS["docs"][0], stderr=full)))


def test_no_stdout_at_all(place):
    place("usual")
    assert finish(start(["label"], preexec_fn=lambda: os.close(1))) == (0, "", "")


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def running_in(group):
    listing = subprocess.check_output(["ps", "-A", "-o", "pgid=,stat="], text=True)
    return [state for pgid, state in map(str.split, listing.splitlines()) if int(pgid) == group and state[0] != "Z"]


@every_command
def test_ctrl_c_while_git_is_slow(command, place, tmp_path):
    """The signal goes to difflore alone, so it has to stop git itself."""
    place("usual")
    slow, reached = "--git-path" if command == "hook" else "diff-tree", tmp_path / "reached"
    (git := tmp_path / "git").write_text(
        f'#!/bin/sh\ncase "$*" in *{slow}*) : > "{reached}"; exec sleep 600;; esac\nexec {shutil.which("git")} "$@"\n'
    )
    git.chmod(0o755)
    process = start(
        COMMANDS[command][0],
        {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
    )
    try:
        wait_for(lambda: reached.exists() or process.poll() is not None)
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        wait_for(lambda: not running_in(process.pid))
    finally:
        if running_in(process.pid):
            os.killpg(process.pid, signal.SIGKILL)
    code, _, err = finish(process)
    assert_quiet(err)
    assert code == 130


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


DAMAGE = {
    "flipped bit": lambda weights, manifest: flip_a_bit(weights),
    "truncated": lambda weights, manifest: os.truncate(weights, 100),
    "folder": lambda weights, manifest: (weights.unlink(), weights.mkdir()),
    "empty manifest": lambda weights, manifest: manifest.write_bytes(b""),
    "deep manifest": lambda weights, manifest: manifest.write_bytes(b"[" * 100_000),
    "no checksums": lambda weights, manifest: manifest.write_bytes(manifest.read_bytes()[:-2] + b',"checksums":{}}'),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize(
    ("command", "task"),
    [("label", "classifier"), ("message", "writer"), ("describe", "writer"), ("search", "embedder")],
)
def test_corrupt_bundle(command, task, damage, place, tmp_path, capfd):
    place("usual")
    bundle = shutil.copytree(SHIPPED / task, tmp_path / "bundle")
    DAMAGE[damage](max(bundle.rglob("*"), key=lambda path: path.stat().st_size), bundle / MANIFEST)
    result = here(capfd, [*COMMANDS[command][0], "--model", str(bundle)])
    shutil.rmtree(bundle)
    assert_fails(result, "damaged")


@pytest.mark.parametrize(("error", "cause"), [(MemoryError, "out of memory"), (RecursionError, "nested too deeply")])
def test_exhaustion(error, cause, capfd, monkeypatch):
    def exhaust(args):
        raise error

    monkeypatch.setattr("difflore.cli.label.run", exhaust)
    assert_fails(here(capfd, ["label"]), cause)
