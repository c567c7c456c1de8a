"""The command line. Titles carry prefixes here, so no model loads."""

import json
import os
import subprocess
import sys

import pytest

from difflore.cli.main import COMMANDS, command_parser, main

MAIL = b"From: A <a@example.com>\nSubject: [PATCH] docs: c\n\n---\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n"


@pytest.fixture
def run(repo, monkeypatch, capsys):
    """Run the command line in this process, in the repository."""
    monkeypatch.chdir(repo.path)

    def run(*args):
        try:
            code = main(args)
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return run


def test_json_follows_the_arguments(repo, cli):
    first = repo.commit("fix: a")
    second = repo.commit("feat(x)!: b (#4)")
    repo.stage({"sub/rows.jsonl": '{"id": "row", "title": "ci: d"}\n'})
    arguments = ("HEAD~1", "--records", "rows.jsonl", "-", "--json", "HEAD")
    lines = cli("-C", repo.path, "label", "-C", "sub", *arguments, stdin=MAIL).json
    assert [(line["id"], line["type"]) for line in lines] == [
        (first, "fix"),
        ("row", "ci"),
        ("stdin", "docs"),
        (second, "feat"),
    ]
    assert lines[-1].items() >= {"category": "new-features", "source": "author", "confidence": 1, "number": 4}.items()
    assert lines[-1]["probabilities"] == {"fix-bugs": 0, "new-features": 1, "documentation": 0, "non-functional": 0}
    assert lines[-1]["labels"] == []


def test_titles_stay_text_in_the_table(repo, run):
    commit = repo.commit("fix: [/red] \x1b[31mé\u202e")
    assert run("label") == (
        0,
        f"change    category  type  sure    title\n{commit[:8]}  fix-bugs  fix   author  fix: [/red] �[31mé�\n",
        "",
    )


def test_colour_in_a_terminal_unless_no_color(repo, run, monkeypatch):
    repo.commit("fix: a")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[31m" in run("label")[1]
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b[31m" not in run("label")[1]


@pytest.mark.parametrize(
    ("args", "problem"),
    [
        (["HEAD", "nowhere"], "unknown revision 'nowhere'"),
        (["two\nlines"], "unknown revision 'two lines'"),
        (["notes.txt"], "notes.txt is not a patch"),
        (["-5"], "name HEAD~5..HEAD"),
        (["#12"], "name its URL, its merge"),
        (["gone.patch"], "cannot read gone.patch"),
        (["."], "is a folder"),
        (["--records", "notes.txt"], "notes.txt, line 1"),
        (["--staged"], "nothing is staged"),
        (["--model", "."], "is not a model bundle"),
        (["-C", "nowhere"], "nowhere: No such file"),
        (["-C", ".."], "not a git repository"),
    ],
)
def test_failures_are_one_line(repo, run, args, problem):
    repo.commit("fix: a", {"notes.txt": "Words\n"})
    code, out, err = run("label", *args)
    assert (code, out, err.count("\n")) == (3, "", 1)
    assert problem in err


def test_a_piped_patch_is_not_passed_over_in_silence(repo, cli):
    repo.commit("fix: a", {"a.txt": "Words\n"})
    patch = repo.git("show").encode()
    assert "name - as the target" in cli("label", "-C", repo.path, stdin=patch).err
    assert cli("label", "-C", repo.path, "-", stdin=patch).err == cli("label", "-C", repo.path).err == ""


def test_hook_asks_only_for_an_action(run):
    assert run("hook")[2].endswith("required: action\n")


def test_describe_says_that_a_base_branch_is_no_target(repo, run):
    repo.commit("docs: explain the cache", {"a.txt": "Words\n"})
    assert "use --base main" in run("describe", "main")[2]
    assert run("describe", "HEAD")[2] == ""


def test_no_commits_and_no_git(run, monkeypatch):
    assert run("label") == (3, "", "difflore: error: the current branch has no commits yet\n")
    monkeypatch.setenv("PATH", "")
    assert run("label") == (3, "", "difflore: error: git is not installed, or not on the PATH\n")


@pytest.mark.parametrize("args", ["", "lable", "label --jsn", "mine", "mine -o x", "mine . -o x -j 0", "train"])
def test_wrong_usage(run, args):
    code, out, err = run(*args.split())
    assert (code, out) == (2, "")
    assert err


def test_words_after_two_dashes_are_no_options(repo, run):
    first = repo.commit("Honour --no-color", {"a.txt": "a\n"})
    repo.commit("Explain the cache", {"b.txt": "b\n"})
    assert json.loads(run("search", "--json", "-n", "1", "--", "--no-color")[1])["id"] == first
    assert json.loads(run("search", "--json", "-n", "1", first[:12].upper())[1])["reason"] == "named"


@pytest.mark.parametrize("command", COMMANDS)
def test_help(command):
    assert f"difflore {command}" in command_parser(command).format_help()


def test_prefixes_and_help_import_no_engine(repo):
    repo.commit("fix: a")
    for args in (["--help"], ["label", "--json"]):
        command = [sys.executable, "-X", "importtime", "-m", "difflore", *args]
        imports = subprocess.run(command, cwd=repo.path, capture_output=True, text=True, check=True).stderr.split()
        assert {"numpy", "ctranslate2", "torch", "rich"}.isdisjoint(imports)


def test_reader_that_leaves_early(repo):
    repo.commit("fix: a")
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "difflore", "label"]
    done = subprocess.run(command, cwd=repo.path, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
