"""What a search finds, and how the command shows it."""

import random
from datetime import date

import pytest
from conftest import Repo
from search_project import RETRY, fill, ids, pull

import difflore
from difflore import DiffloreError
from difflore.cli.main import main
from difflore.errors import UsageError
from difflore.tasks.search.references import mentions_in, references_in


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("search") / "repo")
    return repo, fill(repo)


def test_finds_a_change_by_its_diff_and_shows_the_hunk(project):
    repo, named = project
    hits = difflore.search("retry when the connection resets", repo=repo.path)
    best = hits[0]
    assert (best.id, best.title, best.commits, best.reason) == (named["retry"], "fix", [], "similar")
    assert best.hunk.path == "net/client.py"
    assert "+        except ConnectionResetError:" in best.hunk.text.split("\n")
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


@pytest.mark.parametrize(("query", "name"), [("authentication credentials", "login"), ("stylesheet colours", "theme")])
def test_finds_by_meaning_with_no_word_in_common(project, query, name):
    assert ids(project[0], query)[0] == project[1][name]


def test_words_that_mean_nothing_find_nothing(project):
    assert ids(project[0], "zzqxj wqqkz") == ids(project[0], '"(*)"') == []


def test_no_character_is_an_operator(project):
    repo, named = project
    rng = random.Random(0)
    marks = ['"', "'", "*", "(", ")", " NOT ", " NEAR/2 ", "title:", "^", "-", "%", ";--", "\\", "\0", "\udcff", "\n"]
    for _ in range(15):
        before, after = ("".join(rng.choices(marks, k=4)) for _ in range(2))
        assert ids(repo, f"{before} purple serif font {after}")[0] == named["theme"]
    assert ids(repo, "purple " * 100_000)[0] == named["theme"]


def test_reranking_changes_scores_and_keeps_the_results(project):
    repo, named = project
    query = f"retry to send on a connection reset, check the password, {named['guide']} \udcff"
    plain, reranked = (difflore.search(query, repo=repo.path, rerank=rerank) for rerank in (False, True))
    assert {hit.id for hit in plain} == {hit.id for hit in reranked}
    assert reranked[0].id == named["guide"]
    scores = [hit.score for hit in reranked]
    assert scores == sorted(scores, reverse=True) != [hit.score for hit in plain]
    assert ids(repo, query, rerank=True, n=2) == [hit.id for hit in reranked[:2]]


def test_other_scripts(repo):
    chinese = repo.commit("修复连接超时问题", {"a.txt": "1\n"})
    russian = repo.commit("Исправлен Таймаут", {"b.txt": "2\n"})
    assert (ids(repo, "连接超时")[0], ids(repo, "таймаут")[0]) == (chinese, russian)


def test_a_pull_request_is_one_result_that_names_its_commits(repo):
    fill(repo)
    merge, inner = pull(repo, 7, "Odds and ends", ("one", {"a.py": "zebra_crossing = 1\n"}), ("tram", {"b.py": "b\n"}))
    hits = difflore.search("zebra crossing", repo=repo.path)
    assert (hits[0].id, hits[0].title, hits[0].number, hits[0].commits) == (merge, "Odds and ends", 7, inner)
    assert (hits[0].matched, hits[0].hunk.path) == (inner[0], "a.py")
    assert not {merge, *inner} & {hit.id for hit in hits[1:]}
    assert ids(repo, "#7")[0] == ids(repo, inner[1][:8])[0] == merge


def test_the_hunk_is_the_matching_part_of_a_long_change(repo):
    lines = [f"value_{number} = {number}" for number in range(200)]
    lines[150] = "giraffe_height = 6"
    repo.commit("add", {"first.py": "other = 1\n", "zoo.py": "\n".join(lines)})
    hunk = difflore.search("giraffe", repo=repo.path)[0].hunk
    assert hunk.path == "zoo.py"
    assert hunk.line + hunk.text.split("\n").index("+giraffe_height = 6") == 151
    assert hunk.text.count("\n") < 12


def test_filters(repo):
    def commit(message, path, author, day):
        repo.stage({path: "timeout = 1\n"})
        repo.git("commit", "-qm", message, f"--author={author}", f"--date={day}T12:00:00Z")
        return repo.git("rev-parse", "HEAD")

    fix = commit("fix: timeout", "net/[id].py", "Émetteur <one@example.com>", "2020-01-01")
    feat = commit("feat: timeout", "network/b.rs", "Second <two@example.com>", "2021-06-15")
    docs = commit("Explain the timeout in the guide", "docs/c.md", "Second <two@example.com>", "2022-01-01")
    cases = [
        ({"paths": "net"}, {fix}),
        ({"paths": "./net/[id].py"}, {fix}),
        ({"paths": ["*.rs", repo.path / "docs"]}, {feat, docs}),
        ({"paths": "."}, {fix, feat, docs}),
        ({"author": "émett"}, {fix}),
        ({"author": "%"}, set()),
        ({"author": "TWO@", "until": "2021-06-15"}, {feat}),
        ({"since": date(2021, 6, 15)}, {feat, docs}),
        ({"category": "new-features"}, {feat}),
        ({"category": "documentation", "n": 1}, {docs}),
    ]
    for options, expected in cases:
        assert set(ids(repo, "timeout", **options)) == expected, options
    assert [hit.id for hit in difflore.search("timeout", repo=repo.path / "network", paths="b.rs")] == [feat]


@pytest.mark.parametrize(
    "options",
    [
        {"query": " "},
        {"n": 0},
        {"since": "01/02/2024"},
        {"since": "2024-02-02", "until": "2024-01-01"},
        {"category": "bugs"},
        {"paths": "../elsewhere"},
    ],
)
def test_wrong_arguments(project, options):
    with pytest.raises(UsageError):
        ids(project[0], **{"query": "retry"} | options)


def test_an_issue_ranks_explicit_references_first(repo, tmp_path):
    named = fill(repo)
    closes = repo.commit("Tidy\n\nFixes #40, #41", {"x.txt": "x\n"})
    mentions = repo.commit("Groundwork for #41", {"y.txt": "y\n"})
    repo.commit("Other work, fixes #411", {"z.txt": "z\n"})
    text = f"No retry when the connection resets\n\nIt began with {named['theme'][:9]}.\n"
    expected = [(closes, "closes"), (mentions, "mentions"), (named["theme"], "named"), (named["retry"], "similar")]
    forms = {"41.md": text, "issue-41.txt": text, "a.txt": f"#41 {text}", "b.txt": f"{text}number:\t41\n"}
    for (name, form), encoding in zip(forms.items(), ("utf-8", "utf-8-sig", "utf-16", "utf-8"), strict=True):
        (tmp_path / name).write_text(form, encoding, newline="\r\n")
        hits = difflore.search(issue=tmp_path / name, repo=repo.path, n=4)
        assert [(hit.id, hit.reason) for hit in hits] == expected, name
    (tmp_path / "blank.md").write_text("\n")
    for name, problem in (("blank.md", "is empty"), ("absent.md", "cannot read")):
        with pytest.raises(DiffloreError, match=problem):
            ids(repo, issue=tmp_path / name)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Closes: #1 and #2; see #3", {"1": True, "2": True, "3": False}),
        ("resolves https://example.com/a/b/issues/9", {"9": True}),
        ("Fixed NET-12, like GH-5", {"NET-12": True, "5": False}),
        ("prefix #4 in UTF-8 as &#38; at other/repo#6", {"4": False}),
    ],
)
def test_mentions(message, expected):
    assert mentions_in(message) == expected


@pytest.mark.parametrize(
    ("text", "stem"), [("Crash", "0041"), ("Crash", "issue-041"), ("Crash", "Issue41"), ("Crash\nnumber: 041", "a")]
)
def test_an_issues_number_as_exports_write_it(text, stem):
    assert references_in(text, stem).own == "41"


def test_every_awkward_commit_is_indexed(awkward, tmp_path):
    hits = difflore.search("file", repo=awkward.path, index=tmp_path, n=1000)
    assert len({hit.id for hit in hits}) == len(hits) > 5


def test_no_history(repo, tmp_path):
    with pytest.raises(DiffloreError, match="no commits yet"):
        ids(repo, "retry")
    with pytest.raises(DiffloreError, match="not a git repository"):
        difflore.search("retry", repo=tmp_path)


def test_command_prints_json_and_reads_an_issue_from_stdin(project, cli):
    repo, named = project
    (line,) = cli("-C", repo.path, "search", "--issue", "-", "-n", 1, "--json", stdin=b"Retry on reset").json
    assert (line["id"], line["title"], line["commits"]) == (named["retry"], "fix", [])
    assert 0 < line["score"] <= 1


def test_command_shows_hunks_without_control_codes(repo, capsys, monkeypatch):
    repo.commit("fix \x1b[2J [red]", {"client.py": RETRY.replace("retry_later", "\x1b]0;retry")})
    monkeypatch.chdir(repo.path)
    assert main(["search", "connection", "reset"]) == 0
    shown = capsys.readouterr().out
    assert "client.py:1" in shown and "[red]" in shown and "except ConnectionResetError" in shown
    assert "\x1b" not in shown
    assert main(["search"]) == 2


def test_evaluate_scores_queries_beside_the_baseline(project, tmp_path, capsys):
    repo, named = project
    rows = [f"repo,{named['retry']},connection reset", f"repo,{named['theme']},wip", f"repo,{named['login']},zzqxj"]
    (tmp_path / "queries.csv").write_text("\n".join(["repo,sha,query", *rows]))
    (result,) = difflore.evaluate(tmp_path / "queries.csv", clones=repo.path.parent)
    assert [each.mrr for each in result.systems.values()] == [0.6667, 0.6667, 0.3333]
    assert main(["evaluate", str(tmp_path / "queries.csv"), "--clones", str(repo.path.parent)]) == 0
    assert "0.667" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "lack"),
    [
        (["--path", "nte"], "touches 'nte'"),
        (["--path", "net", "--path", "*.rs"], "touches '*.rs'"),
        (["--path", "net", "--author", "nobody"], "has 'nobody' in its author's name or address"),
        (["--until", "1999-01-01"], "is dated on or before 1999-01-01"),
        (["--path", "net", "--since", "1999-01-01"], None),
    ],
)
def test_a_filter_that_no_change_passes_is_named(project, cli, options, lack):
    result = cli("-C", project[0].path, "search", "retry", *options)
    warnings = [line.partition("warning: ")[2] for line in result.err.splitlines() if "warning: " in line]
    assert (result.code, warnings) == (0, [f"no change {lack}"] if lack else [])
