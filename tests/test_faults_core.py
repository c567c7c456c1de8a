"""Files, settings and git under real faults and past their limits."""

import errno
import os
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from faults import capped, on_full_disk, read_only

from difflore import DiffloreError, files, label
from difflore.cli.main import main
from difflore.config import load_config
from difflore.models.engine import Encoder
from difflore.sources import git, git_diffs, history, snapshot
from difflore.sources.git import Repository
from difflore.sources.ranges import Range, find_range

WRITE = """
import resource, signal, sys
from pathlib import Path
from difflore.files import write_text
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[2]))
try:
    write_text(Path(sys.argv[1]), "x" * 100)
except OSError as error:
    print(error.filename)
"""


def write_past_the_room(path, action):
    return subprocess.run([sys.executable, "-B", "-c", WRITE, path, action], capture_output=True, text=True)


def test_a_full_disk_names_the_real_file_and_keeps_it(tmp_path):
    (path := tmp_path / "notes.md").write_text("old")
    assert write_past_the_room(path, "SIG_IGN").stdout == f"{path}\n"
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_the_next_write_removes_what_a_kill_left(tmp_path):
    (path := tmp_path / "notes.md").write_text("old")
    (other := tmp_path / ".notes.md.backup.tmp").write_text("the user's")
    assert write_past_the_room(path, "SIG_DFL").returncode < 0
    assert (path.read_text(), len(list(tmp_path.iterdir()))) == ("old", 3)
    files.write_text(path, "new")
    assert set(tmp_path.iterdir()) == {path, other}


def test_writers_at_once_leave_each_other_alone(tmp_path):
    path = tmp_path / "shared"
    with files.replacing(path) as scratch, ThreadPoolExecutor(1) as pool:
        scratch.write_text("last")
        pool.submit(files.write_text, path, "first").result()
    assert (path.read_text(), list(tmp_path.iterdir())) == ("last", [path])


def test_bytes_that_never_reach_the_disk_replace_nothing(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.EIO, "Input/output error")

    (path := tmp_path / "kept").write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match=r"Input/output error: .*kept'$"):
        files.write_text(path, "new")
    assert path.read_text() == "old"


def test_a_folder_in_the_way_and_the_longest_name(tmp_path):
    with pytest.raises(IsADirectoryError) as raised:
        files.write_text(tmp_path, "new")
    assert (raised.value.filename, raised.value.filename2) == (str(tmp_path), None)
    files.write_text(tmp_path / ("n" * 255), "new")
    assert (tmp_path / ("n" * 255)).read_text() == "new"


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=files.write_text, args=(pipe, "new"), daemon=True).start()
    assert pipe.read_text() == "new"
    assert stat.S_ISFIFO(pipe.stat().st_mode)


def test_lines_of():
    assert list(files.lines_of("a\r\nb\rc\n\n\u2028d")) == ["a\r\n", "b\r", "c\n", "\n", "\u2028d"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("a." * 100_000 + "a = 1", "limit of 32 dotted parts"),
        ("ignore = " + "[" * 100_000, "nested too deeply"),
        ("ignore = " + "9" * 5_000, "not valid TOML"),
        ("#" * (2**20 + 1), "limit of 1 MiB"),
    ],
    ids=["key", "array", "number", "size"],
)
def test_settings_past_a_limit(repo, text, problem):
    (repo.path / "difflore.toml").write_text(text)
    result = capped("-C", repo.path, "label", "--records", "-", stdin=b'{"title": "fix: a"}', mebibytes=500)
    assert result.code == 3
    assert problem in result.err


@pytest.mark.parametrize(
    ("text", "ignored"),
    [
        ('[tool."difflore"]\nignore = "a"', ("a",)),
        ('[tool]\ndifflore = { ignore = "a" }', ("a",)),
        ('[tool]\ndifflore.ignore = "a"', ("a",)),
        ("tool = 1  # not tool.difflore", ()),
        ('dependencies = ["difflore", ', ()),
    ],
)
def test_every_spelling_of_the_table_counts(repo, text, ignored):
    (repo.path / "pyproject.toml").write_text(text)
    assert load_config(repo.path).ignore == ignored


def test_labelling_writes_nothing(repo):
    repo.commit("fix: a", {"a.py": "a\n"})
    words = ("-C", repo.path, "label", "--json")
    assert on_full_disk(0, *words).json[0]["type"] == read_only(repo.path, *words).json[0]["type"] == "fix"


def test_git_may_say_and_be_fed_more_than_a_pipe_holds(repo):
    lines = ["x" * 99] * 5_000
    assert Repository(repo.path).run("-c", "alias.echo=!tee /dev/stderr", "echo", feed=lines).split() == lines


def test_long_messages_are_cut_and_their_neighbours_whole(repo, monkeypatch):
    monkeypatch.setattr(git, "MAX_MESSAGE_LENGTH", 20_000)
    for message in ("First", "é" * 50_000, "Last"):
        repo.commit(message)
    assert [each.message for each in Repository(repo.path).log("HEAD")] == ["Last", "é" * 20_000, "First"]


def test_a_file_past_the_limit_is_binary(repo, monkeypatch):
    monkeypatch.setattr(git_diffs, "MAX_DIFFED_BYTES", 100)
    commit = repo.commit("Add data", {"large.json": "x" * 101, "small.json": "x" * 100})
    (change,) = history.read_commits(Repository(repo.path), [commit])
    assert [file.binary for file in change.files] == [True, False]


@pytest.mark.parametrize("head", ["commit abcdef1\nAuthor: A\n\n    fix: a\n", "From: A\nSubject: fix: a\n\n---\n"])
def test_a_patch_with_millions_of_lines_of_message(tmp_path, head):
    (path := tmp_path / "long.patch").write_text(head + "    a\n" * 2_000_000)
    assert capped("label", path, "--json", mebibytes=500).json[0]["title"] == "fix: a"


def test_a_blob_past_the_limit_is_passed_over(repo, monkeypatch):
    monkeypatch.setattr(snapshot, "MAX_BLOB_BYTES", 4)
    commit = repo.commit("Add", {"a": "", "b": "x" * 9, "c": "four"})
    blobs = snapshot.list_files(Repository(repo.path), commit).values()
    assert [text for _, text in snapshot.read_blobs(Repository(repo.path), blobs)] == ["", "", "four"]


def test_a_model_that_the_engine_refuses(tmp_path):
    with pytest.raises(DiffloreError, match="cannot load the model"):
        Encoder(tmp_path)


def test_ranges(repo):
    first, last = repo.commit("fix: wait..."), repo.commit("fix: b")
    found = [find_range(text, Repository(repo.path)) for text in ("HEAD~..", "...HEAD~", "HEAD", ":/w..t")]
    assert found == [Range(first, last, False, "HEAD~.."), Range(last, first, True, "...HEAD~"), None, None]


def test_a_branch_is_shown_by_its_first_commit(repo, capsys, monkeypatch):
    monkeypatch.chdir(repo.path)
    for message in ("Start", "fix: guard the total\n\nWhy.", "Test it", "Tidy"):
        repo.commit(message, {"a.py": message})
    assert main(["label", "HEAD~3...HEAD"]) == 0
    assert capsys.readouterr().out.endswith("  fix: guard the total (and 2 more commits)\n")
    assert label("HEAD~3...HEAD")[0].source == "model"  # one commit's prefix does not speak for the branch
