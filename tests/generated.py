"""The parts of the docs that come from the code. To renew them: python tests/generated.py"""

import argparse
import re
import shlex
import subprocess
import sys
from pathlib import Path

from difflore.cli.main import COMMANDS, command_parser

ROOT = Path(__file__).parent.parent
README, REFERENCE = ROOT / "README.md", ROOT / "docs/reference.md"
RENEW = "python tests/generated.py"

_INTRODUCTION = f"""\
# Command reference

<!-- Generated from the commands' own help. To renew it: {RENEW} -->

`difflore COMMAND --help` prints the same text, and `difflore --version` the version. `-C DIR`, before or after any
command, runs it as if started in `DIR`. Results go to stdout, and progress and warnings to stderr. A command exits 0 on
success, 1 when `docs` finds a stale reference, 2 on wrong usage and 3 on a failure.
"""


def reference():
    """Argparse's own layout differs between Python versions and terminals, so this lays the arguments out itself."""
    listing = _table("command", ((f"[`{name}`](#{name})", summary) for name, summary in COMMANDS.items()))
    return "\n".join([_INTRODUCTION, listing, *map(_section, COMMANDS)])


def _section(name):
    parser = command_parser(name)
    actions = [each for each in parser._actions if each.help != argparse.SUPPRESS]
    actions = [each for each in actions if {"-h", "-C"}.isdisjoint(each.option_strings)]
    needed = [each for each in actions if each.required or not each.option_strings]
    usage = " ".join([parser.prog, *map(_spelling, needed), *(["[OPTIONS]"] if needed != actions else [])])
    rows = ((f"`{_spelling(each, every_name=True)}`", (each.help or "") % vars(each)) for each in actions)
    return f"## {name}\n\n{parser.description}\n\n```text\n{usage}\n```\n\n{_table('argument', rows)}"


def _spelling(action, every_name=False):
    value = action.metavar or ("{" + ",".join(action.choices) + "}" if action.choices else action.dest.upper())
    value = {0: "", None: value, "?": f"[{value}]", "*": f"[{value} ...]", "+": f"{value} ..."}[action.nargs]
    return f"{', '.join(action.option_strings[: None if every_name else 1])} {value}".strip()


def _table(heading, rows):
    lines = [f"| {heading} | meaning |", "| --- | --- |"]
    lines += ["| {} | {} |".format(first, re.sub(r"[|*<\[]", r"\\\g<0>", text)) for first, text in rows]
    return "\n".join(lines) + "\n"


def with_fresh_output(page):
    """Run the `$ difflore` lines of a page's console blocks in the checkout, and put what they print under them."""
    return re.sub(r"(?m)^\$ (difflore .*)\n(?:(?!\$ |```).*\n)*", lambda found: _transcript(found[1]), page)


def _transcript(line):
    command = [sys.executable, "-m", *shlex.split(line)]
    done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
    assert done.returncode == 0, done.stdout
    return f"$ {line}\n{done.stdout}"


if __name__ == "__main__":
    REFERENCE.write_text(reference(), encoding="utf-8", newline="\n")
    README.write_text(with_fresh_output(README.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
