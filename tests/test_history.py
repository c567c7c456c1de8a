"""Merges, ranges, branches and the index."""

import random
import subprocess

import pytest
from conftest import Repo

from difflore import STAGED, DiffloreError
from difflore.sources.git import Commit, Repository
from difflore.sources.history import group, read_range
from difflore.sources.merges import read_message
from difflore.sources.targets import read_targets


def read(repo, *targets, folder=""):
    return list(read_targets(targets, Repository(repo.path / folder)))


def paths(change):
    return [file.path for file in change.files]


def land(repo, branch, message, onto="main"):
    repo.git("switch", "-q", "-c", branch, onto)
    commit = repo.commit(f"Work on {branch}", {f"{branch}.py": f"{branch} = 1\n"})
    repo.git("switch", "-q", onto)
    return commit, repo.merge(branch, message)


@pytest.mark.parametrize(
    ("message", "is_merge", "expected"),
    [
        ("Merge pull request #1 from fork/feature/x\n\nAdd x\n\nWhy", True, ("pull", "Add x", 1, "feature/x")),
        ("Merge pull request #1 from fork/x", True, ("pull", "Merge pull request #1 from fork/x", 1, "x")),
        ("Merge pull request #2 in KEY/app from fix/x to main\n\nMend x", True, ("pull", "Mend x", 2, "fix/x")),
        ("Merged in x (pull request #3)\r\n\r\nAdd x", False, ("pull", "Add x", 3, "x")),
        ("Merge branch 'x' into 'main'\n\nAdd x\n\nSee merge request a/b!4", True, ("pull", "Add x", 4, "x")),
        ("Add x\n\nSee merge request https://example.com/a/-/merge_requests/5", False, ("pull", "Add x", 5, "")),
        ("Merged PR 6: Add x", False, ("pull", "Add x", 6, "")),
        ("Add x (#7)", False, ("pull", "Add x", 7, "")),
        ('Revert "Add x (#7)" (#8)', False, ("pull", 'Revert "Add x (#7)"', 8, "")),
        ("Mend #7 at last", False, ("commit", "Mend #7 at last", None, "")),
        ("Merge branch 'x'", True, ("pull", "Merge branch 'x'", None, "x")),
        ("Merge sort for large lists", False, ("commit", "Merge sort for large lists", None, "")),
    ],
)
def test_forms_of_message(message, is_merge, expected):
    change = read_message(message, is_merge=is_merge)
    assert (change.kind, change.title, change.number, change.branch) == expected


@pytest.mark.parametrize(
    "title",
    [
        "Merge branch 'main' into x",
        "Merge branch 'master' of example.com:a/b",
        "Merge branch 'x' of example.com:a/b into x",
        "Merge remote-tracking branch 'origin/x' into x",
        "Merge branch 'release/1.2'",
        "Merge tag 'v1.2' into develop",
        "Merge develop into x",
        "Auto-merge 4.2 into master",
        "Backmerge `release/1.2` into develop",
        "chore(ci): merge up 2.x",
    ],
)
def test_merges_that_only_carry_other_work(title):
    assert read_message(title, is_merge=True).kind == "sync"


def test_range_folds_branches_into_pull_requests(repo):
    start = repo.commit("Start")
    direct = repo.commit("Direct", {"direct.py": "1\n"})
    inner, merge = land(repo, "x", "Merge pull request #1 from fork/x\n\nAdd x")
    pull, commit = read(repo, f"{start}..")
    assert (pull.id, pull.title, pull.commit_ids, paths(pull)) == (merge, "Add x", (inner,), ["x.py"])
    assert (commit.id, paths(commit)) == (direct, ["direct.py"])
    assert read(repo, merge) == [pull]
    assert read(repo, "HEAD..HEAD") == []


@pytest.mark.parametrize("release", ["Merge branch 'develop'", "Merge pull request #9 from us/develop\n\nRelease"])
def test_pull_requests_that_land_on_a_development_branch(repo, release):
    start = repo.commit("Start")
    repo.git("branch", "develop")
    land(repo, "x", "Merge pull request #1 from fork/x\n\nAdd x", "develop")
    repo.commit("Direct", {"direct.py": "1\n"})
    repo.commit("Add y (#2)", {"y.py": "1\n"})
    repo.git("switch", "-q", "main")
    repo.merge("develop", release)
    sync, *others = read(repo, f"{start}..main")
    assert (sync.kind, sync.files) == ("sync", ())
    assert [(each.title, paths(each)) for each in others] == [
        ("Add y", ["y.py"]),
        ("Direct", ["direct.py"]),
        ("Add x", ["x.py"]),
    ]


def test_every_commit_is_in_exactly_one_change():
    merges = ["Merge pull request #{} from a/x", "Merge pull request #{} from a/main", "Merge branch 'x'"]
    for seed in range(200):
        rng, commits = random.Random(seed), {"0": Commit("0", (), "", "", "Start")}
        for number in range(1, 40):
            recent = list(commits)[-6:]
            parents = rng.sample(recent, min(len(recent), rng.choice([1, 1, 1, 2, 2, 3])))
            message = rng.choice([*merges, "Merge branch 'main'"] if parents[1:] else ["Work", "Work", "Add (#{})"])
            commits[str(number)] = Commit(str(number), tuple(parents), "", "", message.format(number))
        reachable = {"39"}
        for commit in reversed(commits.values()):
            reachable.update(commit.parents if commit.id in reachable else ())
        owned = [id_ for change in group(commits.values(), "39") for id_ in (change.id, *change.commit_ids)]
        assert sorted(owned) == sorted(reachable), seed


def test_history_deeper_than_the_call_stack():
    commits = [Commit(str(number), (str(number - 1),), "", "", "Work") for number in range(5000)]
    assert len(group(commits, "4999")) == 5000


def test_three_dots_are_one_pull_request(repo):
    repo.commit("Start")
    repo.git("switch", "-q", "-c", "x")
    repo.commit("First\n\nWhy", {"a.py": "1\n"})
    repo.git("switch", "-q", "main")
    repo.commit("Meanwhile", {"main.py": "1\n"})
    (lone,) = read(repo, "...x")
    assert (lone.kind, lone.title, lone.body, paths(lone)) == ("pull", "First", "Why", ["a.py"])
    repo.git("switch", "-q", "x")
    repo.merge("main", "Merge branch 'main' into x")
    repo.commit("Second", {"b.py": "2\n"})
    (pull,) = read(repo, "main...")
    assert (pull.title, pull.commits, paths(pull)) == ("", ("First\n\nWhy", "Second"), ["a.py", "b.py"])
    with pytest.raises(DiffloreError, match="holds no commits"):
        read(repo, "x...main")
    repo.git("switch", "-q", "--orphan", "apart")
    repo.commit("Apart")
    with pytest.raises(DiffloreError, match="no common ancestor"):
        read(repo, "main...apart")


def test_ways_to_name_a_commit(repo):
    commit = repo.commit("Find me", {"topic": "a file with a branch's name\n"})
    repo.git("tag", "-a", "-m", "Tag", "v1")
    repo.git("branch", "topic")
    repo.commit("Later")
    assert {each.id for each in read(repo, "v1", "topic", "HEAD~1", ":/Find me", commit[:8])} == {commit}


@pytest.mark.parametrize(
    "target", ["nowhere", "nowhere..HEAD", "HEAD:a.py", "^HEAD", "--all", "f" * 40, "a\0", "HEAD~9"]
)
def test_unknown_revisions(repo, target):
    repo.commit("Start", {"a.py": "1\n"})
    with pytest.raises(DiffloreError, match="unknown revision"):
        read(repo, target)


@pytest.mark.parametrize("hash_", ["sha1", "sha256"])
def test_staged_before_the_first_commit(tmp_path, hash_):
    repo = Repo(tmp_path)
    repo.git("init", "-q", f"--object-format={hash_}", "--initial-branch=topic")
    repo.stage({"a.py": "1\n"})
    (change,) = read(repo, STAGED)
    assert (change.branch, paths(change), change.files[0].status) == ("topic", ["a.py"], "added")


def test_staged_is_what_git_would_commit(repo, tmp_path, monkeypatch):
    repo.commit("Start", {"top.py": "1\n", "sub/a.py": "1\n"})
    (repo.path / "intended.py").write_text("1\n")
    repo.git("add", "--intent-to-add", "intended.py")
    with pytest.raises(DiffloreError, match="nothing is staged"):
        read(repo, STAGED)
    (repo.path / "top.py").write_text("2\n")
    repo.git("add", "top.py")
    (repo.path / "top.py").write_text("not staged\n")
    (change,) = read(repo, STAGED, folder="sub")
    assert [(file.path, file.hunks[0].lines) for file in change.files] == [("top.py", ["-1", "+2"])]

    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / "index"))  # as in a hook under `git commit -a`
    repo.git("read-tree", "HEAD")
    repo.git("add", "intended.py")
    assert paths(*read(repo, STAGED)) == ["intended.py"]


def test_staged_conflicts_are_named(repo, monkeypatch):
    repo.commit("Start", {"a.py": "1\n", "sub/b.py": "1\n"})
    repo.git("switch", "-q", "-c", "x")
    repo.commit("Theirs", {"a.py": "2\n"})
    repo.git("switch", "-q", "main")
    repo.commit("Ours", {"a.py": "3\n"})
    with pytest.raises(subprocess.CalledProcessError):
        repo.merge("x", "Merge")
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")
    with pytest.raises(DiffloreError, match="unresolved conflicts"):
        read(repo, STAGED, folder="sub")


def test_an_issue_number_does_not_count_a_pull_request_twice(repo):
    base = repo.commit("Start")
    repo.git("switch", "-qc", "topic")
    repo.commit("Explain parse errors (#7)", {"a.txt": "a\n"})
    repo.commit("Add a flag (#8)", {"b.txt": "b\n"})
    repo.git("switch", "-q", "main")
    head = repo.merge("topic", "Merge pull request #9 from sample/topic\n\nExplain parse errors (#7)")
    outer, inner = read_range(Repository(repo.path), base, head)
    assert (outer.number, outer.commits, inner.number) == (9, ("Explain parse errors (#7)",), 8)
