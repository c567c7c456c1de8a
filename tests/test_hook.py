import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from conftest import AFTER, BEFORE, Repo

import difflore
from difflore.errors import DiffloreError
from difflore.tasks.hook import run_hook

HOOK = "prepare-commit-msg"


@pytest.fixture
def hooked(repo, monkeypatch):
    """A repository with the hook and a staged change, and an editor that saves what it is given."""
    monkeypatch.setenv("GIT_EDITOR", "true")
    repo.commit("Start the shop", BEFORE)
    difflore.install_hook(repo.path)
    repo.stage(AFTER)
    return repo


def replace_python(repo, script):
    """Make the installed hook start a shell script in place of Python."""
    hook, python = repo.path / ".git/hooks" / HOOK, repo.path / ".git/python"
    python.write_text(f"#!/bin/sh\n{script}\n")
    python.chmod(0o755)
    hook.write_text(hook.read_text().replace(shlex.quote(sys.executable), shlex.quote(str(python))))


def committed(repo):
    return repo.git("log", "-1", "--format=%B").strip()


def test_a_commit_opens_with_the_draft(hooked):
    expected = difflore.message(repo=hooked.path)[0].text
    (hooked.path / "argparse.py").write_text("raise SystemExit('the work tree was imported')")
    hooked.git("commit")
    assert committed(hooked) == expected


def test_commit_all_verbose_signed_with_another_comment_character(hooked):
    hooked.git("reset", "-q")
    hooked.git("-c", "core.commentChar=;", "commit", "--all", "--verbose", "--signoff")
    subject, blank, trailer = committed(hooked).split("\n")
    assert "discount" in subject
    assert (blank, trailer) == ("", "Signed-off-by: Sample <sample@example.com>")


def test_a_template_of_comments_gets_a_draft_without_ignored_files(hooked, tmp_path):
    (tmp_path / "template").write_text("\n# Say why.\n")
    hooked.stage({"private/plan.py": "def secret_plan():\n" + "    act()\n" * 80})
    (hooked.path / "difflore.toml").write_text('ignore = ["private/"]')
    hooked.git("commit", "--template", tmp_path / "template")
    assert "discount" in committed(hooked)
    assert "secret" not in committed(hooked)


def test_python_never_starts_when_there_is_nothing_to_do(hooked, tmp_path, monkeypatch):
    started = tmp_path / "started"
    replace_python(hooked, f"touch {shlex.quote(str(started))}")
    monkeypatch.setenv("GIT_EDITOR", "sed -i.old 1s/^/Edited/")
    hooked.git("commit", "-m", "My own words")
    hooked.git("commit", "--amend", "--no-edit")
    assert committed(hooked) == "My own words"
    hooked.git("commit", "--allow-empty")
    (tmp_path / "template").write_text("Why:\n")
    hooked.stage({"a": "a"})
    hooked.git("commit", "--template", tmp_path / "template")
    (tmp_path / "template").write_text("# Say why.\n")
    hooked.stage({"a": "b"})
    hooked.git("commit", "--no-edit", "--allow-empty-message", "--template", tmp_path / "template")
    for options in (["--fixup=HEAD"], ["--squash=HEAD"], ["-C", "HEAD"], ["-c", "HEAD"], ["--amend"]):
        hooked.stage({"a": options[0]})
        hooked.git("commit", *options)
    hooked.git("revert", "--edit", "HEAD")
    hooked.git("cherry-pick", "--edit", "HEAD~")
    hooked.git("revert", "--no-commit", "HEAD")
    hooked.git("commit")
    (hooked.path / "planned").write_text("planned")
    hooked.git("add", "--intent-to-add", "planned")
    hooked.git("commit", "--allow-empty")
    hooked.git("rm", "-qf", "planned")
    hooked.git("switch", "-q", "--orphan", "unborn")
    hooked.git("commit", "--allow-empty")
    hooked.git("switch", "-qc", "topic", "main~")
    for number in range(50):
        hooked.commit(f"Step {number}", {"steps": str(number)})
    hooked.git("rebase", "main")
    assert hooked.git("log", "-50", "--format=%s").split("\n") == [f"Step {number}" for number in range(49, -1, -1)]
    hooked.git("switch", "-qc", "squashed", "main")
    hooked.git("merge", "--squash", "topic")
    hooked.git("commit")
    hooked.git("switch", "-q", "main")
    hooked.git("merge", "--no-ff", "--edit", "topic")
    hooked.stage({"b": "b"})
    monkeypatch.setenv("DIFFLORE_SKIP", "1")
    hooked.git("commit")
    assert not started.exists()
    monkeypatch.delenv("DIFFLORE_SKIP")
    hooked.stage({"c": "c"})
    hooked.git("commit")
    assert started.exists()


@pytest.mark.parametrize("fault", ["crash", "settings", "uninstalled"])
def test_a_failure_never_stops_the_commit(hooked, monkeypatch, fault):
    if fault == "settings":
        (hooked.path / "difflore.toml").write_text("not toml")
    else:
        replace_python(hooked, "exit 9")
    if fault == "uninstalled":
        (hooked.path / ".git/python").unlink()
        monkeypatch.setenv("PATH", os.defpath)
    monkeypatch.setenv("GIT_EDITOR", "echo My own words >")
    hooked.git("commit")
    assert committed(hooked) == "My own words"


@pytest.mark.parametrize(
    ("text", "source"),
    [(b"fix: my words\n", ""), (b"\nWhy: my words\n", "template"), (b"", "commit"), (b"", "message"), (b"", "merge")],
)
def test_a_written_message_is_left_alone(hooked, text, source):
    file = hooked.path / ".git/MESSAGE"
    file.write_bytes(text)
    assert run_hook(".git/MESSAGE", source, repo=hooked.path) is None
    assert file.read_bytes() == text


def test_what_git_wrote_is_kept_byte_for_byte(hooked):
    file = hooked.path / ".git/MESSAGE"
    below = b"# Status\r\n# ------------------------ >8 ------------------------\r\n+caf\xe9\r\n"
    file.write_bytes(b"\r\n" + below)
    draft = run_hook(file, repo=hooked.path)
    assert file.read_bytes() == f"{draft.text}\n\n".encode() + below


def test_a_ticket_number_is_not_taken_for_a_comment(hooked):
    hooked.git("commit", "--amend", "--only", "-m", "#1 Start the shop")
    hooked.git("switch", "-qc", "42-discounts")
    hooked.git("commit")
    assert committed(hooked).startswith("#42 ")


def test_install_twice_then_uninstall(repo, cli):
    path = difflore.install_hook(repo.path)
    assert cli("hook", "install", "-C", repo.path).out == f"Installed {path}\n"
    assert os.access(path, os.X_OK)
    assert cli("hook", "uninstall", "-C", repo.path).out == f"Removed {path}\n"
    assert not path.exists()
    assert difflore.uninstall_hook(repo.path) is None


@pytest.mark.parametrize("action", [difflore.install_hook, difflore.uninstall_hook])
def test_an_edit_of_the_hook_is_not_lost(repo, action):
    path = difflore.install_hook(repo.path)
    edited = path.read_text().replace("\n\n", '\n\n./add-ticket "$1"\n', 1)
    path.write_text(edited)
    with pytest.raises(DiffloreError, match="was edited"):
        action(repo.path)
    assert path.read_text() == edited


def test_the_first_releases_hook_drafts_and_is_renewed(hooked):
    path = hooked.path / ".git/hooks" / HOOK
    current = path.read_text()
    first = Path(__file__).with_name("hook-format-1.sh").read_text().replace("@PYTHON@", shlex.quote(sys.executable))
    path.write_text(first)
    hooked.git("commit")
    assert "discount" in committed(hooked)
    path.write_text(first, newline="\r\n")
    assert difflore.install_hook(hooked.path).read_bytes() == current.encode()


def test_the_line_for_another_hook_starts_python_only_to_draft(hooked):
    path = hooked.path / ".git/hooks" / HOOK
    path.write_text("#!/bin/sh -eu\n")
    with pytest.raises(DiffloreError) as refusal:
        difflore.install_hook(hooked.path)
    stand_in = f'difflore() {{ echo >>.git/starts; {shlex.quote(sys.executable)} -m difflore "$@"; }}'
    path.write_text(f"#!/bin/sh -eu\n{stand_in}\n{str(refusal.value).partition('to it: ')[2]}\n")
    hooked.git("commit")
    assert "discount" in committed(hooked)
    hooked.git("commit", "--amend", "-m", "My own words")
    assert (hooked.path / ".git/starts").read_text() == "\n"


@pytest.mark.parametrize("kind", ["script", "calls us", "dangling link"])
def test_another_tools_hook_stays(repo, kind):
    path = repo.path / ".git/hooks" / HOOK
    if kind == "dangling link":
        path.symlink_to("gone")
    else:
        path.write_text('#!/bin/sh\ndifflore hook run "$@"\n' if kind == "calls us" else "#!/bin/sh\necho mine\n")
    before = path.lstat()
    with pytest.raises(DiffloreError, match="another tool"):
        difflore.install_hook(repo.path)
    assert difflore.uninstall_hook(repo.path) is None
    assert (path.lstat().st_ino, path.lstat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@pytest.mark.parametrize("layout", ["worktree", "submodule", "hooksPath"])
def test_installed_where_git_looks(repo, tmp_path, monkeypatch, layout):
    monkeypatch.setenv("GIT_EDITOR", "true")
    repo.commit("Start the shop", BEFORE)
    if layout == "worktree":
        repo.git("worktree", "add", "-q", "--detach", tmp_path / "my tree")
        repo = Repo(tmp_path / "my tree")
    elif layout == "submodule":
        outer = Repo.create(tmp_path / "outer")
        outer.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", repo.path, "inner")
        repo = Repo(outer.path / "inner")
    else:
        repo.git("config", "core.hooksPath", "tools/hooks")
        (repo.path / ".git/info/exclude").write_text("tools/")
    difflore.install_hook(repo.path / "shop")
    repo.stage(AFTER)
    repo.git("commit")
    assert "discount" in committed(repo)


def test_install_errors(repo, tmp_path):
    with pytest.raises(DiffloreError, match="not a git repository"):
        difflore.install_hook(tmp_path)
    repo.git("config", "core.hooksPath", os.devnull)
    with pytest.raises(DiffloreError, match="cannot write"):
        difflore.install_hook(repo.path)


def test_under_pre_commit(hooked, tmp_path, monkeypatch):
    """Runs the published definition, with the difflore under test in place of a fresh install."""
    (hook,) = yaml.safe_load((Path(__file__).parents[1] / ".pre-commit-hooks.yaml").read_bytes())
    hook |= {"language": "system", "entry": f"{shlex.quote(sys.executable)} -m {hook['entry']}"}
    difflore.uninstall_hook(hooked.path)
    hooked.stage({".pre-commit-config.yaml": yaml.dump({"repos": [{"repo": "local", "hooks": [hook]}]})})
    hooked.git("commit", "-m", "Add pre-commit", ".pre-commit-config.yaml")
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))
    subprocess.run([sys.executable, "-m", "pre_commit", "install", "-t", HOOK], cwd=hooked.path, check=True)
    hooked.git("commit")
    drafted = committed(hooked)
    assert "discount" in drafted
    hooked.stage({"a": "a"})
    hooked.git("commit", "--amend")
    assert committed(hooked) == drafted
