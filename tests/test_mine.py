import os
import random
import signal
import subprocess
import sys
import time
import tracemalloc

import pyarrow.parquet as pq
import pytest
from conftest import Repo
from histories import import_history

import difflore
from difflore import DiffloreError
from difflore.sources.git import Repository
from difflore.sources.history import read_commits
from difflore.sources.merged_commits import merged_commits
from difflore.training import dataset
from difflore.training.corpus import Clone, name_clone
from difflore.training.mining import commits
from difflore.training.mining.activity import is_active
from difflore.training.mining.origins import read_clones
from difflore.training.mining.workers import Processes


def mine(*repos, **options):
    return difflore.mine(*(repo.path for repo in repos), jobs=1, **options)


def by_title(folder):
    return {example.change.title: example for example in dataset.read_examples(folder)}


def long_history(path, length):
    return import_history(path, ((f"Step {n}", "a.py", f"a = {n}\n" * 20) for n in range(length)))


def test_rows_are_the_changes_that_label_reads(awkward, tmp_path):
    report = mine(awkward, output=tmp_path)
    mined = [example.change for example in dataset.read_examples(tmp_path)]
    assert mined == list(read_commits(Repository(awkward.path, headings=True), [change.id for change in mined]))
    assert report.commits == int(awkward.git("rev-list", "--count", "HEAD")) == len(mined) + report.duplicates
    assert pq.read_table(tmp_path).num_rows == report.rows == len(mined)


@pytest.mark.parametrize("seed", range(3))
def test_merges_bring_in_what_git_lists(repo, seed):
    """A random graph, with long and crossed branches, octopus merges and unrelated roots."""
    rng, stream = random.Random(seed), ""
    for mark in range(1, 121):
        recent = range(max(1, mark - 8), mark)
        parents = rng.sample(recent, min(len(recent), rng.choices(range(4), (1, 40, 20, 1))[0]))
        stream += f"commit refs/heads/b{mark}\nmark :{mark}\ncommitter {ONE} {1000 + mark} +0000\ndata 0\n"
        stream += "".join(f"{'merge' if place else 'from'} :{parent}\n" for place, parent in enumerate(parents))
    subprocess.run(["git", "-C", repo.path, "fast-import", "--quiet"], input=stream.encode(), check=True)
    git = Repository(repo.path)
    every = list(git.log("--all"))
    assert merged_commits(git, every) == {
        each.id: list(git.log("--reverse", "--topo-order", *each.parents[1:], f"^{each.parents[0]}"))
        for each in every
        if len(each.parents) > 1
    }


def test_a_recipes_list_names_clones_that_are_there(repo, tmp_path):
    (tmp_path / "list.csv").write_text("repo,split\nus/repo,Dev\nus/repo,dev\n")
    assert read_clones(tmp_path / "list.csv", tmp_path) == [Clone("us/repo", repo.path, "dev")]
    (tmp_path / "list.csv").write_text("repo\nus/repo\nus/gone\n")
    with pytest.raises(DiffloreError, match="no clone of us/gone"):
        read_clones(tmp_path / "list.csv", tmp_path)


def test_labels_bots_and_later_runs(repo, tmp_path, monkeypatch):
    old = repo.commit("fix: relabelled", {"a": "1\n"})
    repo.commit("Too old", {"a": "2\n"})
    repo.commit("ENH: numpy", {"a": "3\n", "key.pem": "1\n", "difflore.toml": "ignore = ['*.pem']"})
    repo.commit("Plain", {"a": "4\n"})
    monkeypatch.setenv("GIT_AUTHOR_NAME", "updater[bot]")
    repo.commit(":arrow_up: bump", {"a": "5\n"})
    (tmp_path / "labels.csv").write_text(f"sha,type,unsure\n{old},perf,1\n")
    options = {"output": tmp_path / "data", "labels": tmp_path / "labels.csv"}
    mine(repo, limit=3, **options)
    rows = by_title(tmp_path / "data")
    assert {
        title: (row.type, row.author_type, row.label_source, row.unsure, row.bot) for title, row in rows.items()
    } == {
        "fix: relabelled": ("perf", "fix", "file", True, False),
        "ENH: numpy": ("feat", "feat", "author", False, False),
        "Plain": (None, None, None, False, False),
        ":arrow_up: bump": ("build", "build", "author", False, True),
    }
    assert [file.path for file in rows["ENH: numpy"].change.files] == ["a", "difflore.toml"]

    report = mine(repo, **options)
    assert (report.commits, report.rows) == (1, 5)
    with pytest.raises(DiffloreError, match="mined with other labels"):
        mine(repo, output=tmp_path / "data")
    with pytest.raises(DiffloreError, match="in another split"):
        mine(repo, dev_share=float(rows["Plain"].split == "train"), **options)


def test_held_out_repositories_keep_what_two_share(tmp_path):
    shared = [("Shared", "a", "1\n")]
    import_history(tmp_path / "us/app", [*shared, ("Original", "b", "1\n"), ("Ours", "c", "1\n")])
    import_history(tmp_path / "them/fork", [*shared, ("Picked", "b", "1\n"), ("Past the head", "d", "1\n")])
    (tmp_path / "list.csv").write_text("repo,split,head\nus/app,train,\nthem/fork,dev,main~1\n")
    report = mine(output=tmp_path / "data", repositories=tmp_path / "list.csv", clones=tmp_path)
    splits = {title: row.split for title, row in by_title(tmp_path / "data").items()}
    assert splits == {"Shared": "dev", "Picked": "dev", "Ours": "train"}
    assert report.duplicates == 2


def test_split_depends_on_the_name_alone():
    splits = [name_clone(f"/here/owner/{n}", 0.1).split for n in range(1000)]
    assert splits == [name_clone(f"there/owner/{n}.git/", 0.1).split for n in range(1000)]
    assert 70 < splits.count("dev") < 130


def test_unreadable_repositories_do_not_stop_the_rest(repo, tmp_path, cli):
    repo.commit("Start", {"a": "1\n"})
    empty = Repo.create(tmp_path / "empty")
    result = cli("mine", tmp_path / "gone", empty.path, repo.path, "-o", tmp_path / "data", "-j", 1)
    assert (result.code, list(by_title(tmp_path / "data"))) == (3, ["Start"])
    assert "/gone: cannot change to" in result.err
    assert "/empty: the current branch has no commits" in result.err


# Neither script has a __main__ guard.
KILLED = """
import os, signal, sys
import difflore
from difflore.training.mining.ledger import Ledger

commit = Ledger.commit
Ledger.commit = lambda self: os.kill(os.getpid(), signal.SIGKILL) if self.last_part() == 2 else commit(self)
difflore.mine(sys.argv[1], output=sys.argv[2], jobs=2)
"""
PLAIN = "import sys, difflore\nprint(difflore.mine(sys.argv[1], output=sys.argv[2], jobs=2).commits)"


def test_plain_script_resumes_after_a_kill(tmp_path):
    repo, output = long_history(tmp_path / "repo", 600), tmp_path / "data"

    def run(script):
        (tmp_path / "script.py").write_text(script)
        # Workers hold the pipes open, so this also waits for them to follow their parent.
        return subprocess.run([sys.executable, tmp_path / "script.py", repo.path, output], capture_output=True)

    assert run(KILLED).returncode == -signal.SIGKILL
    assert len(list(output.glob("part-*"))) == 2
    assert mine(repo, output=output, limit=1).rows == pq.read_table(output).num_rows == commits.BATCH
    done = run(PLAIN)
    assert (done.stdout, done.stderr) == (b"350\n", b"")
    assert pq.read_table(output)["id"].to_pylist() == repo.git("rev-list", "HEAD").split()


def test_second_run_is_shut_out(repo, tmp_path, cli):
    repo.commit("Start", {"a": "1\n"})
    output, second = tmp_path / "data", []
    report = mine(repo, output=output, progress=lambda _: second.append(cli("mine", repo.path, "-o", output)))
    assert (second[0].code, second[0].err) == (3, f"difflore: error: another run is mining into {output}\n")
    assert report.rows == 1


def test_memory_does_not_grow_with_the_history(tmp_path, monkeypatch):
    monkeypatch.setattr(commits, "BATCH", 100)
    repo, peaks = long_history(tmp_path / "repo", 4000), []
    for limit in (1, 800, 4000):  # the first run only warms up imports
        tracemalloc.start()
        assert mine(repo, output=tmp_path / str(limit), limit=limit).rows == limit
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


def test_worker_that_dies():
    with pytest.raises(DiffloreError, match="worker process was killed"):
        list(Processes(1).map(os._exit, [1]))


@pytest.mark.parametrize(
    ("name", "problem"),
    [("part-1.parquet", "no ledger"), ("_ledger.sqlite", "not a database"), ("notes.txt", "no data set")],
)
def test_folder_that_is_not_ours(repo, tmp_path, name, problem):
    (tmp_path / name).write_text("someone else's file")
    with pytest.raises(DiffloreError, match=problem):
        mine(repo, output=tmp_path)
    assert (tmp_path / name).read_text() == "someone else's file"


def test_a_table_picks_commits_and_survives_a_missing_clone(repo, tmp_path):
    repo.commit("Start", {"a": "1\n"})
    repo.git("switch", "-qc", "unmerged")
    picked = repo.commit("Picked", {"a": "2\n"})
    repo.git("switch", "-q", "main")
    (tmp_path / "lists").mkdir()
    (tmp_path / "lists/0.csv").write_text("repo,number,sha\n")
    (tmp_path / "lists/1.csv").write_text(f"repo,number,sha\nus/gone,1,{picked}\nus/repo,1,{'0' * 39}1\n")
    (tmp_path / "lists/2.csv").write_text(f"repo,number,sha\nus/repo,1,{picked}\nus/repo,2,{picked.upper()}\n")
    report = mine(output=tmp_path / "data", repositories=tmp_path / "lists", clones=tmp_path)
    assert (report.commits, report.missing, list(report.failures)) == (1, 1, ["us/gone"])
    assert list(by_title(tmp_path / "data")) == ["Picked"]


def test_filters_of_messages_and_languages(tmp_path, cli):
    files = [("x" * 19, "a.py"), ("x" * 20, "b.py"), ("Short\n\nbut with a body", "c.R"), ("y" * 20, "d.html")]
    repo = import_history(tmp_path / "repo", [(message, name, "1\n") for message, name in [*files, ("z" * 20, "e.cs")]])
    command = ("mine", repo.path, "-o", tmp_path / "data", "-j", 1)
    (report,) = cli(*command, "--min-message", 20, "--languages", "Python, r,C#", "--json").json
    assert (report["commits"], report["filtered"]) == (5, 2)
    assert set(by_title(tmp_path / "data")) == {"x" * 20, "Short", "z" * 20}
    assert mine(repo, output=tmp_path / "data", min_message=20, languages=["csharp", "py", "R"]).commits == 0
    with pytest.raises(DiffloreError, match="mined with other filters"):
        mine(repo, output=tmp_path / "data")
    with pytest.raises(DiffloreError, match="language 'cobol' is none of c, c#"):
        mine(repo, output=tmp_path / "data", languages="cobol")
    assert mine(repo, output=tmp_path / "other", active=6).inactive == 1


ONE, TWO, GITHUB = "Author One <one@example.com>", "Author Two <two@example.com>", "GitHub <noreply@github.com>"


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        ([(ONE, ONE, "Alone"), (TWO, TWO, "Also alone")], False),
        ([(ONE, TWO, "Applied")], True),
        ([(ONE, TWO, "Old"), (ONE, ONE, "Alone")], False),
        ([(ONE, "Author One <work@example.com>", "Rebased"), (ONE, "one <ONE@example.com>", "Rebased")], False),
        ([(ONE, ONE, f"Read\n\nReviewed-by: {TWO}")], True),
        ([(ONE, ONE, f"Read\n\nReviewed-by: {ONE}")], False),
        ([(ONE, ONE, "Work"), (TWO, GITHUB, "Merge")], True),
        ([(ONE, ONE, "Work"), (ONE, GITHUB, "Merge")], False),
        ([("updater[bot] <bot@example.com>", GITHUB, "Bump"), (ONE, GITHUB, "Merge")], False),
        ([(ONE, GITHUB, "Squashed (#1)"), (TWO, GITHUB, "Squashed (#2)")], True),
        ([(ONE, GITHUB, "Squashed (#1)"), (ONE, GITHUB, "Squashed (#2)")], False),
    ],
)
def test_a_second_person(repo, history, expected):
    stream = f"commit refs/heads/main\nmark :1\ncommitter {ONE} 1000 +0000\ndata 0\n"
    for mark, (author, committer, message) in enumerate(history, 2):
        when = f"{int(time.time()) - 86_400 * (190 if message == 'Old' else 170)} +0000"
        stream += f"commit refs/heads/main\nmark :{mark}\nauthor {author} {when}\ncommitter {committer} {when}\n"
        stream += f"data {len(message)}\n{message}\n" + f"from :1\nmerge :{mark - 1}\n" * (message == "Merge")
    subprocess.run(["git", "-C", repo.path, "fast-import", "--quiet"], input=stream.encode(), check=True)
    assert is_active(name_clone(repo.path, 0), 6) == expected
