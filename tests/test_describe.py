import json

import pytest
from conftest import Repo

from difflore import STAGED, Change, DiffloreError, Records, describe

CACHE = "def lookup(key):\n    return STORE.get(key)\n"
EVICT = CACHE + "\n\ndef evict(key):\n    STORE.pop(key, None)\n"
TEST = "def test_evict_drops_a_key():\n    assert evict('a') is None\n"
TEMPLATE = """\
<!-- Thank you! Write "Fixes #1" to close an issue. -->
## Description

## How was this tested?

## Related issues

Closes #123

## Checklist

- [ ] I added tests
- [ ] I updated the docs
"""


def start(repo, files=None, subject="Start the cache"):
    repo.commit(subject, {"src/cache.py": CACHE} | (files or {}))
    repo.git("switch", "-qc", "eviction")


def work(repo):
    repo.commit("feat: add eviction to the cache\n\nFixes #7", {"src/cache.py": EVICT})
    repo.commit("wip", {"tests/test_cache.py": TEST})
    repo.commit("docs: explain eviction\n\nThis does not fix #8. See #9.", {"README.md": "Keys can be evicted.\n"})


def section(body, heading):
    return body.partition(f"## {heading}\n")[2].partition("\n## ")[0]


def again(repo, tmp_path, result, **fields):
    """Describe a record of the branch that holds an earlier result."""
    commits = repo.git("log", "--reverse", "-z", "--format=%B", "main..HEAD").strip("\0").split("\0")
    record = {"title": result.title, "body": result.body, "commits": commits, "diff": repo.git("diff", "main...HEAD")}
    (tmp_path / "record.jsonl").write_text(json.dumps(record | fields))
    return describe(Records(tmp_path / "record.jsonl"), repo=repo.path)[0]


@pytest.fixture(scope="module")
def branch(tmp_path_factory):
    """Shared: do not change it."""
    repo = Repo.create(tmp_path_factory.mktemp("describe") / "repo")
    start(repo, {".github/Pull_Request_Template.md": TEMPLATE})
    work(repo)
    return repo


def test_describes_the_current_branch(branch):
    (result,) = describe(repo=branch.path, template=False)
    assert (result.title, result.category, result.closes) == ("Add eviction to the cache", "new-features", ["#7"])
    assert "**Features**\n\n- Add eviction to the cache\n\n**Documentation**\n\n- Explain eviction" in result.body
    assert "- Source: `src/cache.py`\n- Docs: `README.md` (new)" in result.body
    assert '- `tests/test_cache.py` (new): adds "evict drops a key"' in result.body
    assert "\nCloses #7\n" in result.body
    assert not any(word in result.body.lower() for word in ("wip", "#8", "#9"))


def test_fills_the_template_and_ticks_nothing(branch):
    (result,) = describe(repo=branch.path)
    assert "Add eviction to the cache" in section(result.body, "Description")
    assert "tests/test_cache.py" in section(result.body, "How was this tested?")
    assert "Closes #7" in section(result.body, "Related issues")
    assert "#123" not in result.body
    assert result.body.endswith("- [ ] I added tests\n- [ ] I updated the docs")
    assert result.closes == ["#7"]


def test_a_templates_example_closes_nothing(branch):
    (result,) = describe(Change(title="Add eviction"), repo=branch.path)
    assert "`Closes #123`" in result.body
    assert result.closes == []


@pytest.mark.parametrize("template", [True, False])
def test_ranges_are_one_pull_request(branch, template):
    results = describe("main..eviction", "main...eviction", "main..", repo=branch.path, template=template)
    assert results == describe(repo=branch.path, template=template) * 3


@pytest.mark.parametrize("fields", [{}, {"title": None}, {"diff": None}, {"commits": None, "diff": None}])
def test_its_own_output_is_a_fixed_point(branch, tmp_path, fields):
    (first,) = describe(repo=branch.path)
    second = again(branch, tmp_path, first, **fields)
    assert (second.title, second.body, second.closes) == (first.title, first.body, first.closes)
    assert again(branch, tmp_path, first, body=first.body.replace("\n", "\r\n")).body == first.body


def test_keeps_the_authors_title_and_text(branch, tmp_path):
    (first,) = describe(repo=branch.path)
    written = "Memory grew **without bound**, @reviewer.\n\nFixes #7"
    result = again(branch, tmp_path, first, title="cache: bound memory.", body=written)
    assert result.title == "cache: bound memory."
    assert section(result.body, "Description").strip().startswith(written)
    assert "Closes #7" not in result.body
    assert again(branch, tmp_path, result) == result


def test_a_later_run_renews_its_parts_and_keeps_edits(repo, tmp_path):
    start(repo, {"docs/pull_request_template.md": TEMPLATE})
    work(repo)
    (first,) = describe(repo=repo.path)
    edited = first.body.replace("[ ] I added", "[x] I added").replace("**Tests touched**", "I ran these:") + "\nThanks."
    repo.commit("fix: count evictions\n\nResolves #11", {"src/count.py": "N = 0\n", "tests/test_count.py": "pass\n"})
    body = again(repo, tmp_path, first, body=edited).body
    assert all(text in body for text in ("[x] I added", "I ran these:", "\nThanks.", "Count evictions", "Closes #11"))
    assert body.count("Add eviction to the cache") == 1
    assert "test_count.py" not in body


def test_the_diff_speaks_where_commits_say_nothing(repo):
    start(repo)
    repo.commit("wip", {"src/cache.py": EVICT + "".join(f"    STORE.pop(key + {n}, None)\n" for n in range(25))})
    assert "evict" in describe(repo=repo.path)[0].title.lower()
    repo.commit("Fix typo", {"README.md": "A cache.\n"})
    (result,) = describe(repo=repo.path)
    assert "evict" in result.title.lower()
    assert "evict" in result.body.lower()
    assert "No test files changed." in result.body


def test_a_lone_commit_keeps_its_subject_and_its_text_stays_text(repo):
    start(repo)
    message = "Show <details> in __init__\n\nAsked by\n@name.\n\n    a = b * c\n\nSigned-off-by: Sample <s@example.com>"
    commit = repo.commit(message, {"src/a`b.py": CACHE})
    for result in describe("main...HEAD", commit, repo=repo.path):
        assert result.title == "Show <details> in __init__"
        assert "Asked by `@name`.\n\n ```\n a = b * c\n ```" in result.body
        assert r"- Show \<details> in \_\_init\_\_" in result.body
        assert "``src/a`b.py``" in result.body
        assert "Signed-off-by" not in result.body


def test_a_reverted_commit_is_neither_told_nor_closes(repo):
    start(repo)
    repo.commit("Add a size limit to the cache\n\nFixes #3", {"src/limit.py": "LIMIT = 9\n"})
    repo.git("revert", "--no-edit", "HEAD")
    repo.commit("Add eviction", {"src/cache.py": EVICT})
    (result,) = describe(repo=repo.path)
    assert (result.title, result.closes) == ("Add eviction", [])
    assert "limit" not in result.body


def test_the_title_follows_the_repositorys_style(repo):
    repo.commit("chore: start")
    start(repo, subject="feat: start the cache")
    repo.commit("feat(cache)!: Evict stale keys on lookup", {"src/cache.py": EVICT})
    repo.commit("address review comments")
    (result,) = describe(repo=repo.path)
    assert result.title == "feat(cache)!: evict stale keys on lookup"
    assert "- **Breaking:** Evict stale keys on lookup" in result.body


def test_ignored_files_are_left_out(repo):
    start(repo, {"difflore.toml": 'ignore = ["tests/"]\n'})
    work(repo)
    assert "test" not in describe(repo=repo.path)[0].body.lower()


def test_merges_and_the_staged_change(repo):
    start(repo)
    work(repo)
    repo.git("branch", "develop")
    repo.git("switch", "-q", "main")
    pull = repo.merge("eviction", "Merge pull request #5 from fork/eviction\n\nBound the cache")
    repo.git("switch", "-qc", "stable", "main^")
    sync = repo.merge("develop", "Merge branch 'develop' into stable")
    repo.stage({"tests/test_more.py": TEST})
    merged, synced, staged = describe(pull, sync, STAGED, repo=repo.path)
    assert (merged.title, merged.number, merged.closes) == ("Bound the cache", 5, ["#7"])
    assert (synced.id, synced.title, synced.body) == (sync, "Add eviction to the cache", merged.body)
    assert "test_more.py" in staged.body


def test_the_default_branch_is_the_remotes(repo, tmp_path):
    repo.commit("Start", {"src/cache.py": CACHE})
    repo.git("switch", "-qc", "stable")
    repo.commit("Add a counter", {"src/count.py": "N = 0\n"})
    repo.git("clone", "-q", ".", tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    clone.commit("Add eviction", {"src/cache.py": EVICT})
    assert "counter" not in describe(repo=clone.path)[0].body
    assert "counter" in describe(repo=clone.path, base="origin/main")[0].body


def test_errors_name_the_cause(repo, tmp_path):
    def fails(cause, *targets, **options):
        with pytest.raises(DiffloreError, match=cause):
            describe(*targets, **{"repo": repo.path} | options)

    fails("not a git repository", repo=tmp_path)
    fails("no commits yet")
    repo.commit("Start")
    fails("no commits that main lacks")
    fails("unknown revision 'absent'", base="absent")
    fails("unknown revision 'absent'", "absent..HEAD")
    fails("no template or file named 'bug'", "HEAD", template="bug")
    fails("no text and no diff", Change())
    fails("current branch", "HEAD", base="main")
    repo.git("branch", "-m", "odd")
    fails("--base")


def test_command_line(branch, cli):
    (result,) = describe(repo=branch.path)
    (line,) = cli("-C", branch.path, "describe", "--json").json
    assert (line["title"], line["body"], line["category"]) == (result.title, result.body, result.category)
    assert cli("-C", branch.path / "src", "describe").out == f"{result.title}\n\n{result.body}\n"
    assert cli("-C", branch.path, "describe", "--only", "title", "--no-template").out == f"{result.title}\n"


@pytest.mark.parametrize("body", ["Fixes #4", "It leaked.\n\nCloses: #4\n\nSigned-off-by: Sample <sample@example.com>"])
def test_a_lone_commit_closes_its_issue_once(repo, body):
    repo.commit(f"Free the cache on exit\n\n{body}", {"a.txt": "a\n"})
    (result,) = describe("HEAD", repo=repo.path)
    assert (result.body.count("#4"), result.closes, "It leaked." in result.body) == (1, ["#4"], "leaked" in body)


def test_a_commit_that_says_it_fixes_is_among_the_fixes(tmp_path):
    (result,) = describe(Change(kind="pull", commits=("Fix crash", "Fix flaky test")), repo=tmp_path)
    assert "**Fixes**\n\n- Fix crash\n\n" in result.body


def test_a_new_class_is_among_the_features(repo, tmp_path):
    start(repo)
    classes = {"Add Store class": "Store", "Introduce RetryPolicy": "RetryPolicy", "Order model": "Order"}
    for subject, name in classes.items():
        repo.commit(subject, {f"src/{name.lower()}.py": f"class {name}:\n    def size(self):\n        return 1\n"})
    repo.commit("Add tests for Store", {"tests/test_store.py": TEST})
    repo.commit("refactor: add Shelf class", {"src/shelf.py": "class Shelf:\n    pass\n"})
    (result,) = describe(repo=repo.path)
    features = "**Features**\n\n- Add Store class\n- Introduce RetryPolicy\n"
    assert f"{features}- Order model\n\n**Other changes**\n\n- Add tests for Store\n- Add Shelf class" in result.body
    assert features in again(repo, tmp_path, result, body="").body  # a record has no diff for each commit


@pytest.mark.parametrize(
    "chore",
    [
        "Update dependency org.example:byte-agent to v1.18.12-jdk5 (#15)",
        "build(deps): bump zlib from 1.2 to 1.3\n\nFix a crash in the inflate window.",
        "Merge pull request #4 from bot/zlib\n\nBump zlib from 1.2 to 1.3",
        "Update the dependencies",
        "Auto-merge 4.2 into master",
        "Merge latest main into eviction",
        "Prepare release 2.0.1",
        "Fix lint errors",
    ],
)
def test_housekeeping_is_no_title_beside_other_work(branch, chore):
    work = "Abrechnungslauf abschließen"
    changes = [Change(commits=each) for each in ((chore, work), (work, chore), (*[chore] * 40, work))]
    assert [each.title for each in describe(*changes, repo=branch.path)] == [work] * 3


@pytest.mark.parametrize(
    "subject",
    ["Bump zlib from 1.2 to 1.3", "Bump timeout to 10", "Merge the parser into the main loop", "Fix date formatting"],
)
def test_what_only_resembles_housekeeping_or_stands_alone_is_the_title(branch, subject):
    other = "wip" if "zlib" in subject else "Bump zlib from 1.2 to 1.3"
    (result,) = describe(Change(commits=(other, subject)), repo=branch.path)
    assert result.title.split()[:2] == subject.split()[:2]


def test_the_diff_speaks_over_a_bump(repo):
    start(repo)
    repo.commit("Bump zlib from 1.2 to 1.3", {"requirements.txt": "zlib==1.3\n"})
    repo.commit("wip", {"src/cache.py": EVICT + "".join(f"    STORE.pop(key + {n}, None)\n" for n in range(25))})
    assert "evict" in describe(repo=repo.path)[0].title.lower()
