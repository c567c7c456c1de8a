"""Completion in zsh, fish and PowerShell, which must be on the PATH. Each is set up as docs/install.md says."""

import os
import subprocess

from test_completion import CASES, folder, press_tab  # noqa: F401


def offered(command, where):
    """Run a script that prints one line of offers a case."""
    env = os.environ | {
        "HOME": str(where),
        "XDG_CONFIG_HOME": str(where / ".config"),
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
    }
    done = subprocess.run(command, cwd=where, env=env, capture_output=True, text=True, check=True)
    assert done.stderr == ""
    return [line.removeprefix("./").rstrip("/") for line in done.stdout.splitlines()]


def test_zsh(cli, folder):  # noqa: F811
    (folder / ".zfunc").mkdir()
    (folder / ".zfunc/_difflore").write_text(cli("completion", "zsh").out)
    setup = "fpath+=~/.zfunc; autoload -U compinit; compinit"
    assert press_tab(["zsh", "-f", "-i"], setup, folder) == list(CASES.values())


def test_fish(cli, folder):  # noqa: F811
    (folder / "script").write_text(cli("completion", "fish").out)
    lines = (f"echo (complete -C 'difflore {typed}' | cut -f1)" for typed in CASES)
    assert offered(["fish", "-c", "; ".join(["source script", *lines])], folder) == list(CASES.values())


def test_powershell(cli, folder):  # noqa: F811
    (folder / "script.ps1").write_text(cli("completion", "powershell").out)
    lines = (f"(TabExpansion2 'difflore {typed}').CompletionMatches.CompletionText -join ' '" for typed in CASES)
    command = ["pwsh", "-NoProfile", "-Command", "; ".join([". ./script.ps1", *lines])]
    assert offered(command, folder) == list(CASES.values())
