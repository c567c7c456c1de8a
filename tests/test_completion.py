"""Completion, by pressing Tab in a real bash. `other_shells.py` does the same in zsh, fish and PowerShell."""

import os
import pty
import select
import subprocess
import sys

import pytest

from difflore import __version__

# What is typed before Tab, and what its last word becomes.
CASES = {
    "lab": "label",
    "--vers": "--version",
    "-C project sea": "search",
    "label --ignore": "--ignore-prefix",
    "label HEAD --json --expl": "--explain",
    "message --no-b": "--no-body",
    "message --style conv": "conventional",
    "search crash --category doc": "documentation",
    "hook unin": "uninstall",
    "label pro.p": "pro.patch",
    "label --records pro.j": "pro.jsonl",
    "label --model pro": "project",
    "-C pro": "project",
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "pro.patch").touch()
    (tmp_path / "pro.jsonl").touch()
    return tmp_path


def press_tab(shell, setup, folder):
    """Type each case into a shell on a terminal, where `difflore` only writes down its last word."""
    keys, terminal = pty.openpty()
    stand_in = 'difflore() { echo "${@: -1}" >> words; }'
    lines = [f"{setup}; {stand_in}", *(f"difflore {typed}\t" for typed in CASES), "exit"]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "TERM": "xterm"}
    with subprocess.Popen(shell, cwd=folder, env=env, start_new_session=True, **streams) as process:
        try:
            for line in lines:
                shown = b""
                while b"\x1b[?2004h" not in shown:  # the line editor turns bracketed paste on when it is ready
                    assert select.select([keys], [], [], 60)[0], shown
                    shown += os.read(keys, 4096)
                os.write(keys, f"{line}\n".encode())
        finally:
            process.kill()
            os.close(keys)
            os.close(terminal)
    return [word.rstrip("/") for word in (folder / "words").read_text().splitlines()]


def test_bash(cli, folder):
    (folder / "script").write_text(cli("completion", "bash").out)
    assert press_tab(["bash", "--norc", "-i"], "source ./script", folder) == list(CASES.values())


def test_version_imports_next_to_nothing():
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "difflore", "--version"], capture_output=True)
    assert (done.returncode, done.stdout.decode()) == (0, f"difflore {__version__}\n")
    assert {"importlib.metadata", "shtab", "subprocess"}.isdisjoint(done.stderr.decode().split())
