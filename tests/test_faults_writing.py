"""`message`, `describe` and the hook when the machine, the repository or the input is not as it should be."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import AFTER, BEFORE, Repo
from faults import capped, killed_writing, on_full_disk, read_only

import difflore
from difflore import DiffloreError
from difflore.models.bundle import SHIPPED

C_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
COMMENTS = b"\n" + b"# Say why.\n" * 20


@pytest.fixture
def message_file(staged):
    path = staged.path / ".git/COMMIT_EDITMSG"
    path.write_bytes(COMMENTS)
    return path


def test_drafts_need_no_disk(staged):
    expected = difflore.message(repo=staged.path)[0].text
    assert on_full_disk(0, "message", "-C", staged.path).out == f"{expected}\n"
    assert "discount" in read_only(staged.path, "describe", "--staged", "-C", staged.path).out


def test_a_failed_draft_leaves_gits_message_and_lets_the_commit_go_on(staged, message_file):
    args = ("-C", staged.path, "hook", "run", message_file)
    for result in (on_full_disk(50, *args), read_only(staged.path / ".git", *args)):
        assert (result.code, result.err.count("\n"), "no draft" in result.err) == (0, 1, True)
    assert killed_writing(50, *args).code == -signal.SIGXFSZ
    assert message_file.read_bytes() == COMMENTS


def test_a_failed_install_leaves_the_hook_as_it_was(repo):
    path = difflore.install_hook(repo.path)
    script, args = path.read_bytes(), ("-C", repo.path, "hook")
    failures = [on_full_disk(50, *args, "install")]
    failures += [read_only(repo.path / ".git", *args, action) for action in ("install", "uninstall")]
    assert [(each.code, str(path) in each.err, each.err.count("\n")) for each in failures] == [(3, True, 1)] * 3
    assert killed_writing(50, *args, "install").code == -signal.SIGXFSZ
    assert (path.read_bytes(), os.access(path, os.X_OK)) == (script, True)


def test_a_folder_in_the_hooks_place_stays(repo):
    (repo.path / ".git/hooks/prepare-commit-msg").mkdir()
    with pytest.raises(DiffloreError, match="left alone"):
        difflore.install_hook(repo.path)
    assert difflore.uninstall_hook(repo.path) is None


def test_runs_at_once(staged):
    with ThreadPoolExecutor(4) as pool:
        (path,) = set(pool.map(difflore.install_hook, [staged.path] * 8))
        drafts = list(pool.map(lambda _: difflore.message(repo=staged.path, n=3), range(4)))
    assert drafts == [difflore.message(repo=staged.path, n=3)] * 4
    assert (os.access(path, os.X_OK), difflore.uninstall_hook(staged.path)) == (True, path)


def test_ctrl_c_while_the_llm_thinks(staged, message_file):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(120)
        env = os.environ | {"DIFFLORE_LLM_URL": f"http://127.0.0.1:{server.getsockname()[1]}/v1"}
        command = [sys.executable, "-m", "difflore", "-C", staged.path, "hook", "run", message_file]
        with subprocess.Popen(command, env=env, stderr=subprocess.PIPE) as process, server.accept()[0]:
            process.send_signal(signal.SIGINT)
            assert (process.communicate()[1], process.returncode) == (b"", 130)
    assert message_file.read_bytes() == COMMENTS


@pytest.mark.parametrize("damage", [b"", b'{"words": {"pri', b"\x00\xff"])
def test_a_damaged_bundle_is_named(staged, tmp_path, damage):
    shutil.copytree(SHIPPED / "titles", tmp_path / "titles")
    (tmp_path / "titles/ranker.json").write_bytes(damage)
    change = difflore.Change(commits=("Add a cache", "Add a limit"))
    with pytest.raises(DiffloreError, match=r"ranker\.json is missing or damaged"):
        difflore.describe(change, repo=staged.path, model=tmp_path / "titles")
    (tmp_path / "bundle.json").write_bytes(damage)
    with pytest.raises(DiffloreError, match=r"bundle\.json"):
        difflore.message(repo=staged.path, model=tmp_path)


def test_sha_256_from_the_first_commit_to_bare_and_shallow_clones(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    monkeypatch.setenv("GIT_EDITOR", "true")
    repo = Repo.create(tmp_path / "repo")
    with pytest.raises(DiffloreError, match="nothing is staged"):
        difflore.message(repo=repo.path)
    difflore.install_hook(repo.path)
    repo.stage(BEFORE | {"pull_request_template.md": "## Summary\n"})
    repo.git("commit")
    repo.git("switch", "-qc", "topic")
    repo.commit("Add discounts to the cart", AFTER)
    assert len(repo.commit("Explain discounts", {"README.md": "Discounts.\n"})) == 64
    (described,) = difflore.describe(repo=repo.path)
    assert "**Documentation**\n\n- Explain discounts" in described.body

    repo.git("clone", "-q", "--bare", ".", tmp_path / "bare")
    assert difflore.describe(repo=tmp_path / "bare", base="main") == [described]
    assert "discount" in difflore.message("HEAD~", repo=tmp_path / "bare")[0].subject
    with pytest.raises(DiffloreError, match="bare repository"):
        difflore.message(repo=tmp_path / "bare")

    repo.git("clone", "-q", "--depth=1", "--no-single-branch", repo.path.as_uri(), tmp_path / "shallow")
    with pytest.raises(DiffloreError, match="--unshallow"):
        difflore.describe(repo=tmp_path / "shallow", base="origin/main")


def test_names_that_the_locale_cannot_spell(tmp_path, cli, monkeypatch):
    repo = Repo.create(tmp_path / "café")
    repo.commit(
        "Start", {".github/PULL_REQUEST_TEMPLATE/größe.md": "## Überblick\n", ".github/PULL_REQUEST_TEMPLATE/b.md": "b"}
    )
    repo.git("switch", "-qc", "größe")
    assert cli("-C", repo.path, "hook", "install", env=C_LOCALE).out.endswith("café/.git/hooks/prepare-commit-msg\n")
    repo.stage({"docs/größe.md": "Größe.\n"})
    with monkeypatch.context() as patch:
        for name, value in (C_LOCALE | {"GIT_EDITOR": "true"}).items():
            patch.setenv(name, value)
        repo.git("commit")
    assert "größe" in repo.git("log", "-1", "--format=%s").lower()
    (tmp_path / "pull.jsonl").write_text('{"commits": ["wip", "wip"]}')
    options = ("--template", "größe", "--issue-title", "Add a Größe column", "--records", tmp_path / "pull.jsonl")
    result = cli("-C", repo.path, "describe", *options, env=C_LOCALE)
    assert ("Größe column" in result.out, "Überblick" in result.out) == (True, True), result.err


def test_past_the_limits(staged, tmp_path):
    (tmp_path / "template.md").write_text("a" * 65_537)
    result = capped("-C", staged.path, "describe", "HEAD", "--template", tmp_path / "template.md", cpu_seconds=5)
    assert (result.code, "65,536" in result.err) == (3, True)
    result = capped("-C", staged.path, "message", "--hint", "a" * 1001, cpu_seconds=5)
    assert (result.code, "1,000" in result.err) == (2, True)


def test_markup_that_never_closes_and_ten_thousand_commits(staged, tmp_path):
    (tmp_path / "template.md").write_text("`" * 30_000 + " a\n" + "<!--" * 8_000)
    commits = [f"fix: count item {number}\n\nFixes #{number}" for number in range(10_000)]
    record = {"title": "fix: count", "body": "<!-- difflore:1 a 00000000 -->\n" * 30_000, "commits": commits}
    (tmp_path / "pull.jsonl").write_text(json.dumps(record))
    options = ("--json", "--records", tmp_path / "pull.jsonl", "--template", tmp_path / "template.md")
    (result,) = capped("-C", staged.path, "describe", *options, cpu_seconds=20).json
    assert (len(result["closes"]), "And 9970 more" in result["body"]) == (10_000, True)
