import base64
import random
import subprocess
import sys

import pytest
from oracle import git_bytes, numstat_of, read_numstat

from difflore import DiffloreError
from difflore.diffs import patch
from difflore.diffs.patch import parse_diff
from difflore.sources.patch_files import parse_patches

DIFF = "diff --git a/app.py b/app.py\n--- a/app.py\n+++ b/app.py\n@@ -1,3 +1,3 @@ def run():\n one\n-two\n+2\n three\n"
MAIL = "From: Sample <sample@example.com>\nSubject: [PATCH v2 1/3] fix: count\n from two\n"
LINES = [
    *("", " ", "plain", "-- a/x", "++ b/x", "- ", "-", "--", "@@ -1 +1 @@", "diff --git a/x b/x", "\\ No newline"),
    *("Binary files a and b differ", "rename to x", "commit abcdef0", "tab\t", "cr\r", "a\rb", "é\u2028\f", "x" * 500),
]
NAMES = ["a", "b/c", "a b", "x b/x", "this and that", 'q"q', "back\\slash", "tab\tbed", "line\nfeed", "é", "説/明 .md"]


def random_files(rng, before):
    files = {}
    for name in rng.sample(NAMES, 6):
        lines = before.get(name, "").split("\n")
        for _ in range(rng.randrange(1, 9)):
            at = rng.randrange(len(lines) + 1)
            lines[at : at + rng.randrange(3)] = rng.choices(LINES, k=rng.randrange(7))
        files[name] = rng.choices(["\n".join(lines), "", "\0" + str(rng.random())], [8, 1, 1])[0]
    if untouched := [name for name in before if name not in files]:
        moved = rng.choice(untouched)
        files[moved] = None
        files[rng.choice([name for name in NAMES if name != moved])] = before[moved]
    return files


@pytest.mark.parametrize("seed", range(3))
def test_random_diffs_agree_with_git_apply(repo, seed):
    rng, files = random.Random(seed), {}
    repo.commit("Start")
    for _ in range(15):
        edits = random_files(rng, files)
        repo.stage(edits)
        files = {name: text for name, text in (files | edits).items() if text is not None}
        options = [f"-U{rng.randrange(5)}", rng.choice(["-M", "-C", "--no-renames"]), rng.choice(["-p", "--binary"])]
        text = git_bytes(repo, "diff", "--cached", *options)
        expected = read_numstat(git_bytes(repo, "apply", "--numstat", "-z", stdin=text))
        for data in (text, git_bytes(repo, "diff", "--cached", "--no-prefix", *options)):
            (change,) = parse_patches(data.decode(), "random")
            assert numstat_of(change.files) == expected
        repo.git("commit", "-qm", "Next")


def test_mangled_patches_are_read_or_refused():
    rng, outcomes = random.Random(0), set()
    log = f"commit abcdef1\nAuthor: Sample\n\n    Count\n\n{DIFF}"
    for _ in range(1500):
        text = rng.choice([DIFF, f"{MAIL}\n{DIFF}", log])
        for _ in range(rng.randrange(1, 4)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice([*'\n"\\<@:(\0', "=?x?q?", *LINES]) + text[at + rng.randrange(12) :]
        try:
            outcomes.add(bool(parse_patches(text, "mangled")))
        except DiffloreError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


@pytest.mark.parametrize("whole_paths", [False, True])
def test_plain_recursive_diff(tmp_path, whole_paths):
    trees = {"old": {"src/a.py": "1\n", "gone": "x\n", "a b.bin": "\0a"}, "new": {"src/a.py": "2\n3\n", "é n": "y\n"}}
    for tree, files in trees.items():
        (tmp_path / tree / "src").mkdir(parents=True)
        for name, text in files.items():
            (tmp_path / tree / name).write_text(text, encoding="utf-8")

    def read(options):
        folders = [tmp_path / tree if whole_paths else tree for tree in trees]
        done = subprocess.run(["diff", options, *folders], cwd=tmp_path, capture_output=True, encoding="utf-8")
        return parse_patches(done.stdout, "plain")[0]

    assert {(file.path, file.status, file.added, file.removed, file.binary) for file in read("-ruN").files} == {
        ("a b.bin", "modified", 0, 0, True),
        ("gone", "deleted", 0, 1, False),
        ("src/a.py", "modified", 2, 1, False),
        ("é n", "added", 1, 0, False),
    }
    assert "give it -N" in read("-ru").incomplete[0]


def test_hunk():
    (hunk,) = parse_diff(DIFF).files[0].hunks
    assert (hunk.old_start, hunk.heading, hunk.lines) == (1, "def run():", [" one", "-two", "+2", " three"])


@pytest.mark.parametrize(("old", "new"), [("\n", "\r"), ("\n", " \n"), ("Subject: ", "\x1b[1mSubject: ")])
def test_mail_that_was_pasted(old, new):
    mail = f"From {'a' * 40} Mon Sep 17 00:00:00 2001\nFrom: Sample\nSubject: Count\n\nWhy.\n---\n{DIFF}"
    (change,) = parse_patches(mail.replace(old, new), "mail")
    assert (change.title, change.body, numstat_of(change.files)) == ("Count", "Why.", [("app.py", 1, 1)])


def test_blank_context_that_an_editor_trimmed():
    assert parse_diff(DIFF.replace(" one", "")) == parse_diff(DIFF.replace(" one", " "))


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (" \n", "is empty"),
        ("Dear reader,\n", "is not a patch"),
        ("1c1\n< a\n---\n> b\n", "is not a patch"),
        (DIFF.removesuffix(" three\n"), "app.py is truncated"),
        (DIFF.partition("@@")[0], "app.py is truncated"),
        (DIFF.partition("---")[0], "app.py is truncated"),
        ("--- /dev/null\n+++ b/app.py\n", "app.py is truncated"),
        (DIFF + "+four\n", "or was edited"),
        (DIFF.replace("-two\n", "") + DIFF, "or was edited"),
    ],
)
def test_what_is_no_whole_patch_is_refused(text, problem):
    with pytest.raises(DiffloreError, match=problem):
        parse_patches(text, "input")


@pytest.mark.parametrize(
    "mail",
    [
        f"{MAIL}\nWhy.\n---\n{DIFF}-- \n2.39.5\n",
        f"From git@z Thu Jan  1 00:00:00 1970\n{MAIL}\nWhy.\n\n{DIFF}",
        f"{MAIL}Content-Type: text/plain; charset=unheard-of\nContent-Transfer-Encoding: base64\n\n"
        + base64.encodebytes(f"Why.\n---\n{DIFF}".encode()).decode(),
    ],
)
def test_mail(mail):
    (change,) = parse_patches(mail, "mail")
    assert (change.id, change.title, change.body) == ("mail", "fix: count from two", "Why.")
    assert change.files == parse_diff(DIFF).files


def test_large_diffs_keep_exact_counts_and_few_lines():
    files = parse_diff(
        "".join(f"--- /dev/null\n+++ b/{n}\n@@ -0,0 +1,4000 @@\n" + "+x\n" * 4000 for n in range(12))
    ).files
    assert {file.added for file in files} == {4000}
    assert [len(file.hunks[0].lines) for file in files] == [patch.MAX_FILE_LINES] * 10 + [patch.MIN_FILE_LINES] * 2


LONG_LINES = """
from contextlib import suppress
from difflore import DiffloreError
from difflore.models.classifier_input import build_input
from difflore.sources.merges import read_message
from difflore.sources.patch_files import parse_patches

for unit in (" ", "a", "a/", '"', "[PATCH ", "1.", "!1", "(", "_pb2", "\\x1b["):
    long = unit * (300_000 // len(unit))
    hunk = f"@@ -1 +1 @@ {long}\\n-{long}\\n+{long}x\\n"
    for text in (
        f"diff --git {long}\\n--- {long}\\n+++ {long}x\\n{hunk}",
        f"--- a/a.py\\n+++ b/a.py\\n{hunk}Only in {long}\\n",
        f"From: {long}\\nSubject: {long}\\n\\n{long}\\n",
        f"commit abcdef1\\nAuthor: {long}\\n\\n    {long}\\n",
    ):
        with suppress(DiffloreError):
            build_input(parse_patches(text, "long")[0])
    read_message(f"Merge branch '{long}'\\n\\nSee merge request {long}", is_merge=True)
print("finished")
"""


def test_long_lines_do_not_hang():
    # Any quadratic pattern would take many minutes over these lines; the time-out only ends such a run.
    assert subprocess.check_output([sys.executable, "-c", LONG_LINES], timeout=300).strip() == b"finished"
