"""Clones that lack commits, trees or blobs."""

import pytest
from conftest import Repo

from difflore import STAGED, DiffloreError
from difflore.sources.git import Repository
from difflore.sources.targets import read_targets


def read(repo, *targets):
    return list(read_targets(targets, Repository(repo.path)))


@pytest.fixture
def origin(repo):
    repo.git("config", "uploadpack.allowFilter", "true")
    for number in range(4):
        repo.commit(f"Step {number}", {"a.py": f"a = {number}\n", "sub/b [1].py": f"b = {number}\n"})
    return repo


def clone(origin, *options):
    path = origin.path.with_name("clone")
    origin.git("clone", "-q", *options, origin.path.as_uri(), path)
    return Repo(path)


def test_edge_of_a_shallow_clone_is_not_a_root(origin):
    shallow = clone(origin, "--depth=2")
    whole, edge = read(shallow, "HEAD", "HEAD~1")
    assert [whole] == read(origin, "HEAD")
    assert (edge.title, edge.files) == ("Step 2", ())
    assert "shallow clone" in edge.incomplete[0]
    with pytest.raises(DiffloreError, match="git fetch --unshallow"):
        read(shallow, "HEAD~3..HEAD")


def test_true_root_of_a_shallow_clone(origin):
    assert read(clone(origin, "--depth=4"), "HEAD~3") == read(origin, "HEAD~3")


def test_branch_that_a_shallow_clone_cuts(origin):
    origin.git("switch", "-q", "-c", "x")
    for name in "xyz":
        origin.commit(name, {name: "1\n"})
    origin.git("switch", "-q", "main")
    origin.merge("x", "Merge pull request #1 from fork/x")
    (pull,) = read(clone(origin, "--depth=2"), "HEAD")
    assert [file.path for file in pull.files] == ["x", "y", "z"]
    assert "cuts its branch short" in pull.incomplete[0]


@pytest.mark.parametrize(("filter_", "files"), [("blob:none", ["a.py", "sub/b [1].py"]), ("tree:0", [])])
def test_partial_clones_fetch_nothing(origin, filter_, files):
    partial = clone(origin, f"--filter={filter_}")
    objects = partial.git("count-objects", "-v")
    changes = read(partial, "HEAD~2..HEAD", "HEAD~2...HEAD")
    assert [each.title for each in changes] == ["Step 3", "Step 2", ""]
    for change in changes:
        assert "this clone" in change.incomplete[0]
        assert [file.path for file in change.files if file.unavailable] == files
    held, promised = origin.git("rev-parse", "HEAD:a.py", "HEAD~1:a.py").split()
    assert Repository(partial.path).present([held, promised]) == {held}
    assert partial.git("count-objects", "-v") == objects


def test_reading_goes_on_past_a_deleted_blob(origin):
    origin.commit("Step 4", {"a.py": "a = 4\n"})
    before = read(origin, "HEAD~4..HEAD")
    blob = origin.git("rev-parse", "HEAD~3:sub/b [1].py")
    (origin.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    after = read(origin, "HEAD~4..HEAD")
    assert after[:2] == before[:2]
    for was, now in zip(before[2:], after[2:], strict=True):
        assert now.incomplete == ("this clone lacks the contents of sub/b [1].py",)
        assert now.files[0] == was.files[0]
        assert now.files[1].unavailable


def test_bare_clone_and_worktree(origin, tmp_path):
    bare = clone(origin, "--bare")
    origin.git("worktree", "add", "-q", tmp_path / "tree")
    assert read(bare, "HEAD") == read(Repo(tmp_path / "tree"), "HEAD") == read(origin, "HEAD")
    with pytest.raises(DiffloreError, match="bare repository"):
        read(bare, STAGED)
