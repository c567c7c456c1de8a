"""The search index through commits, rewrites, kills, rivals and damage."""

import json
import random
import shutil
import subprocess
import sys

import pytest
from conftest import Repo
from histories import import_history
from search_project import fill, ids, pull

import difflore
from difflore.models.bundle import SHIPPED
from difflore.tasks.search import lexical, update, vectors

ANIMALS = ["zebra", "giraffe", "otter", "badger", "heron", "lizard"]
KILLED = """
import os, sys, difflore
from difflore.tasks.search import update

def add_then_die(store, *args, add=update.add_entries):
    store.execute("PRAGMA cache_size = 1")  # so that unfinished pages reach the file
    add(store, *args)
    if store.entry_count() > 20:
        os.kill(os.getpid(), 9)

update.BATCH, update.add_entries = 20, add_then_die
difflore.search("zebra", repo=sys.argv[1])
"""


@pytest.fixture
def indexed(monkeypatch):
    """The ids of the changes that get indexed."""
    seen, add = [], update.add_entries

    def spy(store, changes, embedder):
        seen.extend(change.id for change in changes)
        add(store, changes, embedder)

    monkeypatch.setattr(update, "add_entries", spy)
    return seen


def zoo(path, count):
    return import_history(path, ((f"feed {ANIMALS[n % 6]} {n}", f"pen{n % 9}.txt", f"{n}\n") for n in range(count)))


def scores(repo, **options):
    hits = difflore.search(" ".join(ANIMALS), repo=repo.path, n=10_000, **options)
    return {hit.id: (hit.score, hit.commits) for hit in hits}


def test_only_new_commits_are_read(repo, indexed):
    named = fill(repo)
    ids(repo, "retry")
    assert indexed == list(named.values())
    assert [path.name for path in (repo.path / ".git/difflore").iterdir()] == ["search.sqlite"]
    new = repo.commit("zebra", {"new.txt": "new\n"})
    assert ids(repo, "zebra")[0] == new
    repo.git("checkout", "-q", named["retry"])
    assert new not in ids(repo, "zebra")
    repo.git("checkout", "-q", "main")
    assert ids(repo, "zebra")[0] == new
    assert indexed[len(named) :] == [new]


def test_follows_history_that_was_rewritten_and_pruned(repo):
    fill(repo)
    old = repo.commit("zebra", {"new.txt": "new\n"})
    assert ids(repo, "zebra")[0] == old
    repo.git("commit", "-q", "--amend", "-m", "giraffe")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    assert old not in ids(repo, f"zebra {old}")
    assert ids(repo, "giraffe")[0] == repo.git("rev-parse", "HEAD")
    ids(repo, "giraffe", rebuild=True)
    assert old.encode() not in (repo.path / ".git/difflore/search.sqlite").read_bytes()


def test_a_branch_folds_into_its_pull_request_once_merged(repo):
    fill(repo)
    merge, (inner,) = pull(repo, 3, "Stripes", ("zebra", {"z.txt": "z\n"}))
    for branch, expected in (("topic3", inner), ("main", merge), ("topic3", inner)):
        repo.git("checkout", "-q", branch)
        assert ids(repo, "zebra")[0] == expected


@pytest.mark.parametrize("seed", range(2))
def test_an_updated_index_equals_a_fresh_one(repo, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(lexical, "_BLOCK", 4)
    monkeypatch.setattr(vectors, "_BLOCK", 3)
    rng, heads = random.Random(seed), [repo.commit("start", {"start.txt": "start\n"})]
    for step in range(12):
        action, work = rng.randrange(4), (rng.choice(ANIMALS), {f"{step}.txt": f"{rng.choice(ANIMALS)}\n"})
        if action == 0:
            repo.git("reset", "-q", "--hard", rng.choice(heads))
        elif action == 1:
            merge, inner = pull(repo, step + 1, rng.choice(ANIMALS), work)
            heads += [merge, *inner]
        else:
            heads.append(repo.commit(*work))
        assert scores(repo) == scores(repo, index=tmp_path / str(step))


def test_a_killed_build_goes_on_from_its_last_batch(tmp_path, indexed):
    repo = zoo(tmp_path / "zoo", 50)
    assert subprocess.run([sys.executable, "-c", KILLED, repo.path]).returncode == -9
    resumed = scores(repo)
    assert len(indexed) == 30
    assert resumed == scores(repo, index=tmp_path / "fresh")


def test_two_processes_build_at_once(tmp_path):
    repo = zoo(tmp_path / "zoo", 1100)
    command = [sys.executable, "-m", "difflore", "-C", repo.path, "search", "otter 1004", "--json"]
    rivals = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    (first, log), (second, other_log) = (rival.communicate() for rival in rivals)
    assert [rival.returncode for rival in rivals] == [0, 0]
    assert first == second
    assert json.loads(first.splitlines()[0])["title"] == "feed otter 1004"
    assert "indexing" in log + other_log


@pytest.mark.parametrize("damage", [lambda data: b"not a database" * 99, lambda data: data[:40_000], lambda data: b""])
def test_a_damaged_index_is_built_again(repo, damage):
    fill(repo)
    before, path = ids(repo, "retry"), repo.path / ".git/difflore/search.sqlite"
    path.write_bytes(damage(path.read_bytes()))
    assert ids(repo, "retry") == before


def test_another_model_rebuilds(repo, tmp_path, indexed):
    named = fill(repo)
    ids(repo, "retry")
    other = shutil.copytree(SHIPPED / "embedder", tmp_path / "other")
    ids(repo, "retry", model=other)
    assert len(indexed) == len(named)
    manifest = json.loads((other / "bundle.json").read_text())
    manifest["settings"]["field_weights"][0] *= 2
    (other / "bundle.json").write_text(json.dumps(manifest))
    assert ids(repo, "retry", model=other)[0] == named["retry"]
    assert len(indexed) == 2 * len(named)


def test_ignored_files_leave_the_index(repo):
    secret = repo.commit("one", {"private/key.txt": "qwxzv\n"})
    assert ids(repo, "qwxzv") == [secret]
    (repo.path / "difflore.toml").write_text('ignore = ["private/"]')
    assert ids(repo, "qwxzv") == []
    assert b"qwxzv" not in (repo.path / ".git/difflore/search.sqlite").read_bytes()


def test_a_shallow_clone_warns_and_catches_up_when_deepened(repo, tmp_path):
    named = fill(repo)
    repo.git("clone", "-q", "--depth=1", repo.path.as_uri(), tmp_path / "shallow")
    shallow = Repo(tmp_path / "shallow")
    (hit,) = difflore.search("update", repo=shallow.path)
    assert "shallow clone" in hit.incomplete[0]
    shallow.git("fetch", "-q", "--unshallow")
    assert ids(shallow, "connection reset")[0] == named["retry"]


def test_worktrees_share_the_index(repo, tmp_path, indexed):
    named = fill(repo)
    repo.git("worktree", "add", "-q", "--detach", tmp_path / "old", named["retry"])
    assert named["theme"] in ids(repo, "purple")
    assert named["theme"] not in ids(Repo(tmp_path / "old"), "purple")
    assert len(indexed) == len(named)
