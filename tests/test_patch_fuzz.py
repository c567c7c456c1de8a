"""Seeded mutations of what git and diff really print, and the inputs that once took unbounded time."""

import os
import random
import subprocess
import sys
from contextlib import suppress

import pytest
from conftest import Repo
from oracle import git_bytes

from difflore import DiffloreError
from difflore.diffs import patch
from difflore.diffs.account import account_of
from difflore.diffs.patch import parse_diff, parse_lines
from difflore.models.classifier_input import build_input
from difflore.sources.patch_files import parse_patches

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 300))
BEFORE = {
    "shop/cart.py": 'def total(items):\n    """Add up."""\n    return sum(items)\n\n\nLIMIT = 1\n',
    "native/añadir item.c": "static int add(int a) {\n  return a;\n}",
    "old name.md": "# Shop\n\nIt sells things.\nMany things.\n",
    "CHANGELOG.md": "## 1.0.0\n",
    "gone.toml": 'version = "1.2.3"\n',
}
AFTER = {
    "shop/cart.py": 'def total(items, tax):\n    """Add up, with tax."""\n    return sum(items)\n\n\nLIMIT = 2\n',
    "native/añadir item.c": "int add(int a, int b) {\n  return a + b;\n}\n",
    "old name.md": None,
    "new name.md": BEFORE["old name.md"],
    "CHANGELOG.md": "## 1.1.0\n\n- Totals now include tax (#4)\n\n## 1.0.0\n",
    "gone.toml": None,
    "logo.png": "\0\1\2",
}
PIECES = [
    *(bytes([byte]) for byte in b'\n\r\t "\\<>@:;(/+-\0\xff\x0b\x1c'),
    *(b"\\777", b"\\303", b"9" * 30, b"/dev/null", b"\x1b[31m", b"\xe2\x80\xa8", b"\xc2\x85", b"\xd9\xa3"),
    *(b"=?x?q?", b"=?utf-8?b?", b"=?utf-16?b?2AA=?=", b"=?utf-7?q?+2AA-?=", b"=?utf-8?q?=FF=0A?=", b"=?idna?q?a?="),
    *(b"\nContent-Transfer-Encoding: base64\n", b"\nContent-Type: multipart/mixed; boundary=a\n", b"\nMerge: a b\n"),
]


@pytest.fixture(scope="module")
def samples(tmp_path_factory, isolated_git):
    folder = tmp_path_factory.mktemp("samples")
    repo = Repo.create(folder / "repo")
    repo.commit("Start the shop", BEFORE)
    repo.git("checkout-index", "-a", f"--prefix={folder}/old/")
    repo.commit("feat: añadir tax (#4)\n\nBecause of the law.", AFTER)
    repo.git("checkout-index", "-a", f"--prefix={folder}/new/")
    commands = (
        "diff HEAD~",
        "show --color",
        "log -p",
        "log -p --oneline",
        "format-patch --root --stdout HEAD",
        "format-patch -1 --attach --stdout",
    )
    plain = subprocess.run(["diff", "-ruN", "old", "new"], cwd=folder, capture_output=True).stdout
    return [plain, *(git_bytes(repo, *command.split()) for command in commands)]


def mutated(data, rng):
    for _ in range(rng.randrange(1, 4)):
        lines = data.splitlines(keepends=True) or [b"\n"]
        at, other = (rng.randrange(min(len(lines), rng.choice([8, 1000]))) for _ in range(2))
        cut = rng.randrange(len(lines[at]))
        match rng.randrange(6):
            case 0:
                del lines[at : at + rng.randrange(1, 4)]
            case 1:
                lines.insert(at, lines[other])
            case 2:
                lines[at:] = [lines[at][:cut]]
            case 3:
                lines[at] = lines[at][:cut] + rng.choice([b"\n", lines[other][cut:]])
            case _:
                lines[at] = lines[at][:cut] + rng.choice(PIECES) + lines[at][cut + rng.randrange(3) :]
        data = b"".join(lines)
    return data


@pytest.mark.parametrize("seed", range(3))
def test_mutated_patches_reach_the_models_or_are_refused(samples, seed):
    rng, read = random.Random(seed), 0
    for _ in range(ROUNDS):
        with suppress(DiffloreError):
            for change in parse_patches(mutated(rng.choice(samples), rng).decode(errors="replace"), "mutated"):
                for file in change.files:
                    marks = [line[0] for hunk in file.hunks for line in hunk.lines]
                    assert (marks.count("+"), marks.count("-")) == (file.added, file.removed)
                said = (change.title, change.author, build_input(change).encoder_text, account_of(change.files).text)
                "".join(said).encode()  # raises on half of a surrogate pair
            read += 1
    assert ROUNDS / 5 < read < ROUNDS


def test_pasting_changes_nothing(samples):
    mail = samples[-1].decode()
    pasted = mail.replace(" ", "\xa0", 1).replace("100644\n", "100644 \n")
    (clean,), (change,) = parse_patches(mail, "clean"), parse_patches(pasted, "pasted")
    assert (change.title, change.files) == (clean.title, clean.files)


def test_a_long_patch_is_split_as_a_short_one_is():
    rng = random.Random(0)
    body = "".join(rng.choice(["\n", " \n", f" {'x' * 90}\n"]) for _ in range(2_999))
    text = f"--- a/a\n+++ b/a\n@@ -1,2999 +1,3000 @@\n+a\n{body}" * 5
    assert parse_diff(text) == parse_lines(text.splitlines())
    assert not parse_diff(text).problems


def test_a_change_keeps_only_so_many_characters(monkeypatch):
    monkeypatch.setattr(patch, "MAX_CHANGE_CHARACTERS", 10)
    files = parse_diff("".join(f"--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-old\n+new\n" for name in "abc")).files
    assert [(file.added, len(file.hunks)) for file in files] == [(1, 1), (1, 1), (1, 0)]


SLOW = r"""
import resource
from difflore.diffs.account import account_of
from difflore.diffs.patch import parse_diff

def edits(path, pairs):
    return f"--- a/{path}\n+++ b/{path}\n" + "".join(f"@@ -1 +1 @@\n-{old}\n+{new}\n" for old, new in pairs)

resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
for text in (
    edits("a.py", [("a", "1.0" + "a" * 60 + "_")]),
    edits("a.c", [("a", f"{'a<> ' * 58}{n}") for n in range(200)]),
    edits("CHANGELOG.md", [("a", f"{'(#' * 195}{n}") for n in range(200)]),
    "".join(edits(f"{name}.csv", [(f"{'0,' * 150}{n}", f"{'0,1,' * 75}{n}") for n in range(200)]) for name in "abcd"),
    ('diff --git "' + "a/ " * 2700 + "\n") * 100,
):
    account_of(parse_diff(text).files)
print("finished")
"""


def test_repetitive_lines_take_little_time():
    assert subprocess.check_output([sys.executable, "-c", SLOW]).strip() == b"finished"
