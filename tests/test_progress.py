"""Progress on a terminal."""

import os
import subprocess
import sys

import pytest

_SCRIPT = """
import sys
from difflore.cli.output import progress

sys.stderr.isatty = lambda: True
with progress() as report:
    for line in sys.argv[1:]:
        report(line)
print("rich" in sys.modules)
"""


@pytest.mark.parametrize("lines", [[], ["first", "second"]])
def test_the_spinner_loads_only_once_there_is_a_line(lines: list[str]) -> None:
    env = os.environ | {"TERM": "xterm", "FORCE_COLOR": "1", "PYTHONUTF8": "1"}
    done = subprocess.run([sys.executable, "-c", _SCRIPT, *lines], capture_output=True, check=True, env=env)
    assert done.stdout.strip() == str(bool(lines)).encode()
    assert (b"second" in done.stderr) == bool(lines)
