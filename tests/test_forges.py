"""Reading pull requests from each forge."""

# ruff: noqa: F401, F811 (fixtures)
from dataclasses import replace

import pytest
from fake_forges import DIFF, bitbucket, forge, github, gitlab, labelled

import difflore
from difflore.diffs.patch import parse_diff
from difflore.sources.forges import ForgeError, forge_of, open_forge, open_pull
from difflore.sources.git import Repository
from difflore.sources.targets import read_targets


def read(url):
    (change,) = read_targets([url], Repository())
    return change


def diff_of(*paths):
    return "".join(DIFF.replace("shop/cart.py", path) for path in paths)


def test_a_pull_request_is_a_change(forge):
    forge.page_size = 2
    commits = ["Add a guard\n\nCarts may be missing.", "Merge branch 'main'", "Test it", "Tidy", "Document it"]
    pull = forge.add(7, body="Line one\r\nLine two\r\n", commits=commits, diff=diff_of("a.py", "b.py", "c.py"))
    change = read(forge.url(pull))
    assert (change.id, change.number, change.kind) == (forge.url(pull), 7, "pull")
    assert (change.title, change.body, change.branch) == (pull.title, "Line one\nLine two", "topic")
    assert change.commits == (commits[0], *commits[2:])
    assert change.commit_ids == tuple(pull.ids)
    assert change.files == parse_diff(pull.diff).files
    assert change.incomplete == ()


def test_facts(forge):
    pulls = [forge.add(state="merged", labels=["bug"]), forge.add(author=None, draft=True), forge.add(state="closed")]
    with open_forge(forge.repo_url) as remote:
        merged, draft, closed = (remote.pull(pull.number) for pull in pulls)
    assert (merged.state, draft.state, closed.state) == ("merged", "open", "closed")
    assert merged.merge_commit[:12] == pulls[0].merge_commit[:12]
    assert merged.head[:12] == pulls[0].ids[-1][:12]
    assert merged.labels == (() if remote.name == "Bitbucket" else ("bug",))
    assert (merged.author, merged.created) == ("author-one", "2024-01-01T01:00:00+00:00")
    assert (draft.author, draft.body, draft.draft, draft.merge_commit) == ("", "", True, "")


def test_linked_issues(labelled):
    labelled.issues = {50: "Crash on an empty cart", 51: "Only mentioned", 52: "A template's example"}
    other = labelled.add()
    pull = labelled.add(
        body=f"Fixes #50, see #51. Closes #404, closes #{other.number}\n<!-- Fixes #52 -->", closes=[50]
    )
    remote, number = open_pull(labelled.url(pull))
    with remote:
        assert [(each.number, each.title) for each in remote.issues(remote.pull(number))] == [(50, labelled.issues[50])]


def test_the_first_hundred_messages(forge):
    pull = forge.add(commits=[f"Step {step}" for step in range(130)])
    change = read(forge.url(pull))
    assert change.commits == tuple(pull.commits[:100])
    assert len(change.commit_ids) == 130


def test_listing_resumes_anywhere(forge):
    forge.page_size = 3
    for number in range(2, 60, 2):
        forge.add(number, state=("open", "merged", "closed", "merged")[number // 2 % 4])
    with open_forge(forge.repo_url) as remote:
        for state in (None, "open", "merged", "closed"):
            listed = list(remote.pulls(state))
            assert [each.number for each in listed] == [n for n, p in forge.pulls.items() if state in (None, p.state)]
            assert list(remote.pulls(state, newest_first=True)) == listed[::-1]
        listed = list(remote.pulls("merged"))
        for place, pull in enumerate(listed):
            assert list(remote.pulls("merged", since=pull.created)) == listed[place:]
        assert list(remote.pulls("merged", since=listed[-2].created, newest_first=True)) == listed[:-3:-1]


def test_resuming_does_not_read_the_earlier_pages(github):
    github.page_size = 2
    pulls = [github.add() for _ in range(200)]
    with open_forge(github.repo_url) as remote:
        assert [each.number for each in remote.pulls(since=pulls[-1].created.isoformat())] == [200]
    assert len(github.requests) < 18


def test_a_withheld_diff_is_named(forge):
    forge.page_size = 2
    pull = forge.add(diff=diff_of("a.py", "big.py", "c.py"), too_large=True, withheld=("big.py",))
    change = read(forge.url(pull))
    assert [file.path for file in change.files] == ["a.py", "big.py", "c.py"]
    assert change.files[1].unavailable
    (gap,) = change.incomplete
    assert "withheld the diff of" in gap
    assert "big.py" in gap


def test_gitlab_fetches_collapsed_files_whole(gitlab):
    pull = gitlab.add(diff=diff_of("a.py", "big.py"), withheld=("big.py",))
    change = read(gitlab.url(pull))
    assert (change.files, change.incomplete) == (parse_diff(pull.diff).files, ())


def test_files_past_the_forges_limit_are_counted(labelled):
    labelled.max_files = 2
    change = read(labelled.url(labelled.add(diff=diff_of("a.py", "b.py", "c.py"), too_large=True)))
    assert len(change.files) == 2
    assert "listed only 2 of its" in change.incomplete[0]


def test_a_list_of_files_gives_what_git_gives(labelled, repo):
    base = repo.commit("Start", {"old.py": "a = 1\n" * 9, "gone.py": "b = 2\n", "kept.py": "c = 3\n"})
    files = {
        "old.py": None,
        "new.py": "a = 1\n" * 9 + "d\n",
        "gone.py": None,
        "kept.py": "-- a\n++ b",
        'é "x"\t.md': "x\n",
    }
    repo.commit("Rework", files)
    pull = labelled.add(diff=repo.git("diff", "-M", base, "HEAD") + "\n", too_large=True)
    (local,) = read_targets([f"{base}...HEAD"], Repository(repo.path))
    remote = read(labelled.url(pull))
    assert remote.incomplete == ()
    modeless = [[replace(file, old_mode="", new_mode="") for file in each.files] for each in (local, remote)]
    assert modeless[0] == modeless[1]


def test_a_clone_names_its_forge(labelled, repo):
    with pytest.raises(ForgeError, match="no remote"):
        forge_of(Repository(repo.path))
    repo.git("remote", "add", "origin", f"{labelled.web}/fork/shop.git")
    repo.git("remote", "add", "upstream", f"git@127.0.0.1:{labelled.path}.git")
    assert forge_of(Repository(repo.path)).url == labelled.repo_url


def test_an_address_is_a_target_outside_any_repository(forge, tmp_path):
    url = forge.url(forge.add(title="fix: guard against a missing cart"))
    (label,) = difflore.label(url, repo=tmp_path)
    assert (label.id, label.number, label.category) == (url, 1, "fix-bugs")
    assert "`shop/cart.py`" in difflore.describe(url, repo=tmp_path)[0].body
    assert forge.writes == []


def test_message_drafts_from_the_diff(github, tmp_path):
    (tmp_path / "same.diff").write_text(DIFF)
    remote, local = difflore.message(github.url(github.add()), "same.diff", repo=tmp_path, llm=False)
    assert remote.subject == local.subject != ""


def test_docs_needs_the_commits(forge, repo):
    base = repo.commit(
        "Start", {"cart.py": "def cart_total(items):\n    return 0\n", "README.md": "Use `cart_total`.\n"}
    )
    head = repo.commit("Rename", {"cart.py": "def cart_sum(items):\n    return 0\n"})
    found = difflore.docs(forge.url(forge.add(base=base, head=head)), repo=repo.path, undocumented=False)
    assert [(each.path, each.symbol) for each in found] == [("README.md", "cart_total")]
    with pytest.raises(difflore.DiffloreError, match=f"run git fetch {forge.repo_url} refs/heads/main refs/"):
        difflore.docs(forge.url(forge.add(base=base)), repo=repo.path)
