"""`notes` and `docs` while the machine lets them down, and past their limits."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from conftest import Repo
from faults import capped, killed_writing, on_full_disk, read_only
from notes_project import project  # noqa: F401

import difflore
from difflore.tasks.notes.cache import FILE_NAME
from difflore.tasks.notes.prepend import MAX_CHANGELOG_BYTES, prepend

# ruff: noqa: F811

ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
OLD = "# Changelog\n\n## 1.0.0\n\n" + "- An old line.\n" * 20


@pytest.fixture
def fixed(project):
    project.work("fix: keep cells (#1)")
    return project


@pytest.fixture
def log(tmp_path):
    (path := tmp_path / "CHANGELOG.md").write_text(OLD)
    return path


def test_a_cache_that_cannot_be_written_costs_no_result(fixed):
    expected, args = fixed.text(), ("-C", fixed.path, "notes")
    shutil.rmtree(fixed.path / ".git/difflore")
    assert read_only(fixed.path / ".git", *args).out == expected
    assert on_full_disk(0, *args).out == expected
    for after in (100, 5000):
        (fixed.path / ".git/difflore" / FILE_NAME).unlink(missing_ok=True)
        assert killed_writing(after, *args).code < 0
        assert fixed.text() == expected


@pytest.mark.parametrize("damage", ["truncated", "garbage", "empty", "folder", "file above"])
def test_a_damaged_cache_costs_no_result(fixed, damage):
    expected, cache = fixed.text(), fixed.path / ".git/difflore" / FILE_NAME
    data = cache.read_bytes()
    cache.unlink()
    if damage == "folder":
        cache.mkdir()
    elif damage == "file above":
        cache.parent.rmdir()
        cache.parent.touch()
    else:
        cache.write_bytes({"truncated": data[:5000], "garbage": data[:4096] + b"\xff" * 4096, "empty": b""}[damage])
    assert [fixed.text(), fixed.text()] == [expected, expected]


def test_a_changelog_survives_a_full_disk_and_a_kill(fixed, log, cli):
    args = ("-C", fixed.path, "notes", "--no-cache", "--prepend", log)
    full = on_full_disk(100, *args)
    assert (full.code, full.err.count("\n")) == (3, 1) and log.name in full.err
    assert killed_writing(100, *args).code < 0
    assert log.read_text() == OLD
    assert cli(*args).code == 0
    assert "Keep cells" in log.read_text() and not list(log.parent.glob(".*.tmp"))


def test_runs_at_once_write_a_release_once(fixed, log, cli):
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda _: cli("-C", fixed.path, "notes", "--bump", "-p", log), range(3)))
    assert [each.code for each in results] == [0, 0, 0]
    assert log.read_text().count("Keep cells") == 1 and log.read_text().count("An old line") == 20


def test_runs_at_once_keep_each_others_releases(fixed, log):
    (release,) = fixed.notes(bump=True)
    versions = [f"1.0.{patch}" for patch in range(1, 17)]

    def add(version):
        return prepend(log, [replace(release, version=version)], "keepachangelog", lambda _: f"## {version}\n")

    with ThreadPoolExecutor(len(versions)) as pool:
        assert all(pool.map(add, versions))
    assert {f"## {version}" for version in versions} <= set(log.read_text().splitlines())


def test_an_edit_that_is_saved_meanwhile_is_kept(fixed, log):
    def template(release):
        log.write_text(OLD + "- Saved just now.\n")
        return "## 1.0.1\n"

    assert prepend(log, fixed.notes(bump=True), "keepachangelog", template)
    assert "## 1.0.1" in log.read_text() and "Saved just now" in log.read_text()


def test_notes_are_not_written_where_no_reader_sees_them(fixed, log):
    log.write_text("# Changelog\n\n<!-- write below\n")
    with pytest.raises(difflore.DiffloreError, match="ends inside a code block or a comment"):
        difflore.prepend_notes(log, fixed.notes())


def test_an_empty_repository_is_one_line(repo, cli):
    for command in ("notes", "docs"):
        result = cli("-C", repo.path, command)
        assert (result.code, result.err) == (3, "difflore: error: the current branch has no commits yet\n")


def test_a_bare_sha256_repository_in_an_ascii_locale(tmp_path, cli):
    (work := Repo(tmp_path / "work")).path.mkdir()
    work.git("init", "-q", "--object-format=sha256")
    work.commit("feat: start", {"源/io.py": "def fetch_rows():\n    pass\n", "docs/指南.md": "调用fetch_rows函数。\n"})
    work.git("tag", "表-1.0.0")
    work.commit("fix: 更名", {"源/io.py": "def load_rows():\n    pass\n"})
    work.git("clone", "-q", "--bare", ".", bare := tmp_path / "仓库.git")
    args = ("--include-path", "源", "--tag-pattern", "^表", "--tag", "表-1.0.1", "--json")
    (release,) = cli("-C", bare, "notes", "表-1.0.0..", *args, env=ASCII).json
    assert (release["version"], release["previous"]) == ("表-1.0.1", "表-1.0.0")
    assert [(each["title"], len(each["id"])) for each in release["entries"]] == [("更名", 64)]
    found = read_only(bare, "-C", bare, "docs", "--stale-only", env=ASCII)
    assert found.out == "docs/指南.md:1: stale: function fetch_rows is now load_rows\n"


@pytest.mark.parametrize(
    ("name", "piece", "times", "cause"),
    [
        ("CHANGELOG.md", "#\n", MAX_CHANGELOG_BYTES // 2 + 1, "limit of 16 MiB"),
        ("CHANGELOG.md", "#\n", 2**20, "limit of 200,000 lines"),
        ("notes.j2", "{{ 1 }}", 2**18, "limit of 1 MiB"),
        ("notes.j2", "\n", 1, "is empty"),
        ("notes.j2", "{% if 1 %}", 5000, "nested too deeply"),
        (".github/release.yml", "- a\n", 2**19, "limit of 1 MiB"),
        (".github/release.yml", "- ", 5000, "nested too deeply"),
    ],
    ids=range(7),
)
def test_a_file_past_a_limit_is_refused(fixed, name, piece, times, cause):
    (path := fixed.path / name).parent.mkdir(exist_ok=True)
    path.write_text(piece * times)
    option = {".md": ("--prepend", path), ".j2": ("--template", path), ".yml": ()}[path.suffix]
    result = capped("-C", fixed.path, "notes", *option, mebibytes=300, cpu_seconds=5)
    assert result.code == 3 and cause in result.err


def test_a_page_that_is_not_checked_is_named(repo):
    pages = {"docs/huge.md": "`fetch_rows`\n" * 2**19, "docs/nul.md": "Call `fetch_rows`.\0\n", "docs/empty.md": ""}
    repo.commit("Start", {"io.py": "def fetch_rows():\n    pass\n", **pages})
    repo.commit("Remove", {"io.py": ""})
    result = capped("-C", repo.path, "docs", "--json", mebibytes=300, cpu_seconds=5)
    assert [line.split()[2] for line in result.err.splitlines()] == ["docs/huge.md", "docs/nul.md"]


def test_a_long_line_takes_no_long_time(repo):
    page = f"Call fetch_rows: <img data={'A' * 10**6}>\n"
    repo.commit("feat: start", {"io.py": "def fetch_rows():\n    pass\n", "README.md": page})
    repo.stage({"io.py": ""})
    (message := repo.path / ".git/message").write_text("fix: keep cells\n\nBREAKING " + "<!-- " * 10**5)
    repo.git("commit", "-qF", message)
    assert capped("-C", repo.path, "docs", cpu_seconds=5).out.startswith("README.md:1: stale")
    assert "Keep cells" in capped("-C", repo.path, "notes", cpu_seconds=5).out
