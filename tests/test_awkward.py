"""The 49 awkward commits, read from git and from every form of patch."""

import json
import os
import re
import subprocess
from dataclasses import replace

import pytest
from conftest import HERE, Repo
from oracle import commit_numstat, git_bytes, model_input, numstat_of

from difflore import DiffloreError, Records
from difflore.sources.git import Repository
from difflore.sources.history import read_commits
from difflore.sources.targets import read_targets

SYNCS = {"back-merge", "octopus"}
MERGES = {"github-merge", "gitlab-merge", "bitbucket-merge", "after-back-merge", "merge-resolved", *SYNCS}


def read_cases(repo, folder="", **options):
    tags = repo.git("for-each-ref", "--format=%(refname:lstrip=3) %(objectname)", "refs/tags/case")
    ids = dict(map(str.split, tags.splitlines()))
    return dict(zip(ids, read_commits(Repository(repo.path / folder, **options), list(ids.values())), strict=True))


@pytest.fixture(scope="module")
def cases(awkward):
    return read_cases(awkward)


@pytest.fixture(scope="module")
def commits(cases):
    return {name: change for name, change in cases.items() if name not in MERGES}


def read_saved(tmp_path, data):
    (tmp_path / "saved").write_bytes(data)
    return list(read_targets([tmp_path / "saved"], Repository(tmp_path)))


def test_counts_are_gits_own(awkward, cases):
    assert len(cases) == 49
    for name, change in cases.items():
        assert not change.incomplete, name
        assert numstat_of(change.files) == ([] if name in SYNCS else commit_numstat(awkward, change.id)), name


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("rename-pure", {"status": "renamed", "old_path": "src/alpha.txt"}),
        ("path-rename-quoted", {"path": "docs/thé vert.txt", "old_path": "docs/café.txt"}),
        ("mode-only", {"status": "modified", "old_mode": "100644", "new_mode": "100755"}),
        ("type-change", {"status": "modified", "old_mode": "120000", "new_mode": "100644"}),
        ("submodule-bump", {"new_mode": "160000"}),
        ("binary", {"status": "added", "binary": True}),
        ("deleted", {"status": "deleted"}),
        ("empty-file", {"status": "added", "hunks": ()}),
    ],
)
def test_kinds_of_file_change(cases, name, expected):
    (file,) = cases[name].files
    assert {field: getattr(file, field) for field in expected} == expected


def test_messages_and_lines(cases):
    assert cases["message-latin1"].title == "Préciser le résumé"
    assert cases["message-latin1"].author.startswith("Renée")
    assert cases["empty-message"].title == ""
    assert cases["line-separators"].files[0].hunks[0].lines == ["+form\ffeed", "+line\u2028separator"]
    assert len(cases["minified"].files[0].hunks[0].text) == 400
    assert {name for name, change in cases.items() if change.kind == "sync"} == SYNCS
    pulls = [cases[name] for name in ("github-squash", "github-merge", "gitlab-merge", "bitbucket-merge")]
    assert [(each.number, each.title, each.commits) for each in pulls] == [
        (12, "Add search", ("Sketch search", "Fix a typo")),
        (13, "Add export", ("Work on export",)),
        (14, "Add import", ("Work on import",)),
        (15, "Add printing", ("Work on print",)),
    ]


def test_sha256_repository(cases, tmp_path):
    env = os.environ | {"GIT_DEFAULT_HASH": "sha256"}
    subprocess.run(["bash", HERE / "make-awkward-repo", tmp_path], check=True, env=env)
    for name, change in read_cases(Repo(tmp_path)).items():
        assert len(change.id) == 64
        assert (change.title, numstat_of(change.files)) == (cases[name].title, numstat_of(cases[name].files))


def test_users_settings_change_nothing(awkward, cases, tmp_path, monkeypatch):
    (tmp_path / "attributes").write_text("* -diff\n")
    (tmp_path / "order").write_text("uv.lock\n")
    (tmp_path / "config").write_text(
        f"""
        [color]\nui = always
        [core]\nquotePath = false\nabbrev = 5\npager = false\nattributesFile = {tmp_path / "attributes"}
        [diff]\nnoprefix = true\nmnemonicPrefix = true\nexternal = false\nrenames = false\nrenameLimit = 1
        context = 0\ninterHunkContext = 9\nsubmodule = log\nignoreSubmodules = all\nsuppressBlankEmpty = true
        relative = true\nalgorithm = patience\norderFile = {tmp_path / "order"}
        [log]\nshowSignature = true\nshowRoot = false\ndecorate = full\ndiffMerges = combined\ndate = relative
        [format]\npretty = oneline
        [i18n]\nlogOutputEncoding = UTF-16
        """
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    monkeypatch.setenv("GIT_EXTERNAL_DIFF", "false")
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u0")
    assert read_cases(awkward, "docs") == cases


def test_hunk_headings_do_not_reach_the_classifier(awkward, cases):
    headed = read_cases(awkward, headings=True)
    assert list(map(model_input, headed.values())) == list(map(model_input, cases.values()))


def as_utf16(data):
    return data.decode(errors="replace").replace("\n", "\r\n").encode("utf-16")


SHOW = ("show", "-M")
MAIL = ("log", "--no-walk=unsorted", "--pretty=email", "-p", "--stat")
FORMS = {
    "show": (SHOW, bytes),
    "log -p": (("log", "--no-walk=unsorted", "-p", "--stat", "--decorate", "--format=fuller"), bytes),
    "mail": (MAIL, bytes),
    "mail, CRLF": (MAIL, lambda data: data.replace(b"\n", b"\r\n")),
    "binary patches": ((*SHOW, "--binary"), bytes),
    "colour": ((*SHOW, "--color=always"), bytes),
    "no prefix": ((*SHOW, "--no-prefix"), bytes),
    "other prefixes": ((*SHOW, "--src-prefix=i/", "--dst-prefix=w/"), bytes),
    "unquoted paths": (("-c", "core.quotePath=false", *SHOW), bytes),
    "CRLF": (SHOW, lambda data: data.replace(b"\n", b"\r\n")),
    "BOM": (SHOW, lambda data: b"\xef\xbb\xbf" + data),
    "UTF-16": (SHOW, as_utf16),
    "no final newline": (SHOW, lambda data: data.removesuffix(b"\n")),
}


@pytest.mark.parametrize("form", FORMS)
def test_saved_history_gives_the_commits_input(awkward, commits, tmp_path, form):
    command, save = FORMS[form]
    saved = read_saved(tmp_path, save(git_bytes(awkward, *command, *(each.id for each in commits.values()))))
    for (name, commit), change in zip(commits.items(), saved, strict=True):
        assert (change.id, numstat_of(change.files)) == (commit.id, numstat_of(commit.files)), name
        assert model_input(change) == model_input(commit), name


def test_format_patch(awkward, commits, tmp_path):
    series = git_bytes(awkward, "format-patch", "--stdout", "--root", "case/github-squash")
    saved = {change.id: change for change in read_saved(tmp_path, series)}
    for name in commits.keys() - {"empty-commit", "markup-title"}:
        change, commit = saved[commits[name].id], commits[name]
        assert (change.title, change.author, model_input(change)) == (commit.title, commit.author, model_input(commit))


def test_bare_diffs_and_records(awkward, cases, tmp_path):
    changed = [change for name, change in cases.items() if change.files and name != "root"]
    with (tmp_path / "records.jsonl").open("w") as records:
        for change in changed:
            diff = git_bytes(awkward, "diff", f"{change.id}^", change.id)
            (bare,) = read_saved(tmp_path, diff)
            assert bare.files == change.files
            assert model_input(bare) == model_input(replace(change, title="", body="", commits=()))
            text = {"title": change.title, "body": change.body, "commits": change.commits}
            print(json.dumps(text | {"diff": diff.decode(errors="replace")}), file=records)
    read = read_targets([Records("records.jsonl")], Repository(tmp_path))
    assert list(map(model_input, read)) == list(map(model_input, changed))


def test_one_line_log(awkward, commits, tmp_path):
    chosen = [commits[name] for name in ("markup-title", "patch-file", "empty-commit", "rename-edited")]
    saved = read_saved(tmp_path, git_bytes(awkward, "show", "--oneline", "--decorate", *(each.id for each in chosen)))
    assert [(each.title, each.files) for each in saved] == [(each.title, each.files) for each in chosen]


def test_merges_that_git_show_cannot_print(awkward, tmp_path):
    (merge,) = read_saved(tmp_path, git_bytes(awkward, "show", "case/github-merge"))
    assert (merge.title, merge.number) == ("Add export", 13)
    assert "no diff for this merge" in merge.incomplete[0]
    with pytest.raises(DiffloreError, match=re.escape("a merge's combined diff")):
        read_saved(tmp_path, git_bytes(awkward, "show", "case/merge-resolved"))
