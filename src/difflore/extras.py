"""How to add an extra to the installation that is running."""

import shlex
import sys
from importlib.metadata import distribution
from subprocess import list2cmdline


def install_command(extra: str) -> str:
    """Name the extra's own packages: difflore's source may be gone, and an index may hold a stranger's `difflore`."""
    installed = distribution("difflore")
    needs = (line.partition(";") for line in installed.requires or ())
    packages = " ".join(f'"{need.strip()}"' for need, _, marker in needs if f"extra == '{extra}'" in marker)
    python = (list2cmdline if sys.platform == "win32" else shlex.join)([sys.executable])
    if (installed.read_text("INSTALLER") or "").strip() == "uv":  # its environments have no pip
        return f"uv pip install --python {python} {packages}"
    return f"{python} -m pip install {packages}"
