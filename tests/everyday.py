"""Use each command of the base install in a new repository, and check what it says.

Run it with the Python of the installation to check: python everyday.py FOLDER. It needs only the standard library.
"""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

CART = "def total(items):\n    return sum(items)\n"
AREAS = {"billing": ("shop/money/invoice.py", "tax"), "network": ("shop/wire/socket.py", "timeout")}


def run(*command, status=0):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", stdin=subprocess.DEVNULL)
    assert done.returncode == status and "Traceback" not in done.stderr, done
    return done.stdout


def difflore(*args, status=0):
    out = run(sys.executable, "-I", "-m", "difflore", *args, "--json", status=status)
    return [json.loads(line) for line in out.splitlines()]


def stage(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    run("git", "add", name)


def commit(title, name, text):
    stage(name, text)
    run("git", "commit", "-m", title)


def make_history():
    run("git", "init", "--initial-branch=main")
    run("git", "config", "user.name", "Author One")
    run("git", "config", "user.email", "one@example.com")
    commit("Start the shop", "shop/cart.py", f"{CART}\n\ndef apply_discount(price):\n    return price / 2\n")
    run("git", "tag", "v1.0")
    run("git", "switch", "-c", "topic")
    commit("Explain how to halve a price", "docs/café.md", "# Shop\n\nCall `apply_discount` to halve a price.\n")
    commit("Fix a crash on an empty cart", "shop/cart.py", CART.replace("sum(items)", "sum(items or [])"))


def check_history():
    assert [each["category"] for each in difflore("label", "v1.0..HEAD")] == ["fix-bugs", "documentation"]
    assert "empty cart" in difflore("describe")[0]["body"]
    assert difflore("search", "exception when the basket is empty")[0]["title"] == "Fix a crash on an empty cart"
    (stale,) = difflore("docs", "--stale-only", status=1)
    assert (stale["path"], stale["line"], stale["symbol"]) == ("docs/café.md", 3, "apply_discount")
    assert "fix-bugs" in [entry["category"] for entry in difflore("notes")[0]["entries"]]
    Path("CHANGELOG.md").write_text("# Changelog\n\n## 1.0\n\n- Start\n")
    run(sys.executable, "-I", "-m", "difflore", "notes", "--bump", "--prepend", "CHANGELOG.md")
    assert "empty cart" in Path("CHANGELOG.md").read_text(encoding="utf-8").partition("## 1.0\n")[0]


def check_learning():
    with Path("examples.jsonl").open("w") as file:
        for number, (area, (path, word)) in enumerate([*AREAS.items()] * 30):
            diff = f"--- a/{path}\n+++ b/{path}\n@@ -0,0 +1 @@\n+{word} = {number}\n"
            print(json.dumps({"title": f"Adjust the {word}", "diff": diff, "labels": [area]}), file=file)
    assert {each["label"] for each in difflore("learn", "examples.jsonl") if each["on"]} == set(AREAS)
    commit("Raise the tax", "shop/money/invoice.py", "tax = 99\n")
    assert difflore("label")[0]["labels"] == ["billing"]


def check_drafts():
    stage("shop/post.py", "def shipping_cost(weight):\n    return weight * 2\n")
    subject = difflore("message")[0]["subject"]
    assert "shipping_cost" in subject or "post" in subject, subject
    run(sys.executable, "-I", "-m", "difflore", "hook", "install")
    run("git", "commit")
    assert run("git", "log", "-1", "--format=%s").strip() == subject


if __name__ == "__main__":
    assert not find_spec("torch")
    os.chdir(sys.argv[1])
    os.environ["GIT_EDITOR"] = "true"
    make_history()
    check_history()
    check_learning()
    check_drafts()
    assert "--ignore-prefix" in run(sys.executable, "-I", "-m", "difflore", "completion", "bash")
