"""Unusual tags, several packages, other languages, and how much of the history is read."""

import random
import subprocess

import pytest
from conftest import Repo
from notes_project import Project, project  # noqa: F401

import difflore
from difflore.sources.git import Repository
from difflore.tasks.notes import reading, selection, timeline
from difflore.tasks.notes.release import Release
from difflore.tasks.notes.versions import next_version

# ruff: noqa: F811, RUF001


def random_history(path, rng):
    """Branches and merges, with clocks that are sometimes wrong and tags anywhere."""
    repo, stream = Repo.create(path), []
    for mark in range(1, 61):
        parents = (
            [mark - 1, max(1, mark - rng.randrange(2, 6))][:: rng.choice((1, -1))] if mark % 10 > 5 else [mark - 1]
        )
        parents = parents[: rng.choice((1, 2))] if mark > 1 else []
        clock = 1_700_000_000 + 60 * mark - rng.choice((0, 0, 0, 500))
        stream.append(f"commit refs/heads/main\nmark :{mark}\ncommitter A <a@example.com> {clock} +0000\n")
        stream.append(f"data 2\n{mark:02}\n")
        stream += [f"{word} :{parent}\n" for word, parent in zip(("from", "merge"), parents, strict=False)]
        if rng.random() < 0.25:
            stream.append(f"reset refs/tags/{rng.choice(['v'] * 15 + ['other-'])}1.{mark}.0\nfrom :{mark}\n")
    subprocess.run(["git", "-C", path, "fast-import", "--quiet"], input="".join(stream).encode(), check=True)
    return repo


def test_stopping_short_of_the_root_changes_no_release(tmp_path, monkeypatch):
    def read(repo, revisions):
        line, spans = selection.in_range(repo, revisions, None, (), recent=True)
        return len(line.parents), spans if ".." in revisions else [spans[0], *selection.latest_of(spans)]

    shortened = 0
    for seed in range(20):
        repo = Repository(random_history(tmp_path / str(seed), random.Random(seed)).path)
        for revisions in ("HEAD", "HEAD~4..", "HEAD~12..HEAD~3"):
            count, spans = read(repo, revisions)
            with monkeypatch.context() as patch:
                patch.setattr(timeline, "find_floor", lambda *_: None)
                whole, expected = read(repo, revisions)
            assert spans == expected, (seed, revisions)
            shortened += count < whole
    assert shortened > 30


@pytest.fixture
def packages(repo, monkeypatch):
    made = Project(repo.path, monkeypatch)
    for tag in ("api@1.0.0", "web@1.0.0", "api@1.0.1", "web@1.1.0", "api@1.0.2"):
        made.work(f"fix: repair {tag}", f"packages/{tag[:3]}/index.js")
        made.git("tag", f"@shop/{tag}")
    made.work("fix: keep the basket", "packages/web/index.js")
    return made


def test_a_path_or_a_tag_picks_its_package(packages):
    assert packages.next_version(include_paths=["packages/web/"]) == "@shop/web@1.1.1"
    assert packages.release(tag="@shop/web@1.2.0").previous == "@shop/web@1.1.0"
    assert [each.version for each in packages.notes("@shop/web@1.0.0..")] == [None, "@shop/web@1.1.0"]
    assert packages.release(tag="@shop/web@1.1.0").previous == "@shop/web@1.0.0"
    assert not packages.release(tag="@shop/web@1.1.0").warnings


def test_a_guessed_package_is_warned_of(packages):
    (warning,) = packages.release().warnings
    assert "like @shop/api@1.0.2 count as releases, not @shop/web@1.1.0" in warning


@pytest.mark.parametrize("stray", ["deploy/2025.06.15", "backup-python3.11"])
def test_a_stray_tag_is_no_renamed_release(project, stray):
    project.work("fix: keep cells")
    project.git("tag", stray)
    assert project.release().previous == "v1.0.0"


def test_a_renamed_line_may_skip_a_major_number(project):
    for minor in range(3):
        project.work(f"fix: repair part {minor}")
        project.git("tag", f"tables-v3.{minor}.0")
    assert project.release(latest=True).version == "tables-v3.2.0"


@pytest.mark.parametrize(
    ("previous", "after"),
    [
        ("oauth2_1.4.0", "oauth2_1.5.0"),
        ("py3.11-1.0.0", "py3.11-1.1.0"),
        ("REL_1_4_0", "REL_1_5_0"),
        ("2024.01.05", None),
    ],
)
def test_the_number_that_is_raised(previous, after):
    assert next_version(previous, "minor") == after


def test_releases_without_a_version_are_prepended_once_and_in_order(project, tmp_path):
    for name in ("r9", "r10", "版本三"):
        project.work(f"fix: repair {name}")
        project.git("tag", name)
    releases, log = project.notes("HEAD", tag_pattern="^[^v]"), tmp_path / "CHANGELOG.md"
    changed = [difflore.prepend_notes(log, part) for part in (releases[1:2], releases, releases)]
    assert changed == [True, True, False]
    assert [line.split()[1] for line in log.read_text("utf-8").split("\n") if line[:3] == "## "] == [
        "[版本三]",
        "[r10]",
        "[r9]",
    ]


@pytest.mark.parametrize(
    "heading", ["v1.1.0（2025-06-15）", "【1.1.0】", "1.1.0版", '<a name="1.1.0"></a>1.1.0', "2025.06.15 - v1.1.0"]
)
def test_a_release_is_known_under_any_heading(tmp_path, heading):
    (log := tmp_path / "CHANGELOG.md").write_text(f"# 更新日志\n\n## {heading}\n\n- 首个版本\n", "utf-8")
    assert not difflore.prepend_notes(log, [Release("v1.1.0", "2025-06-15", (), (), tagged=True)])


def test_full_width_marks_are_read(project):
    project.work("feat（导出）！：支持多语言（#12）")
    project.work("バージョン2.0.0をリリース")
    project.git("tag", "v2.0.0")
    release = project.release(latest=True)
    assert [(e.title, e.type, e.scope, e.number, e.breaking) for e in release.entries] == [
        ("支持多语言", "feat", "导出", 12, True)
    ]
    assert [each.reason for each in release.omitted] == ["release chore"]


def test_a_guess_hides_no_change_to_the_code_whose_title_is_not_english(project, monkeypatch):
    guess = reading.Reading("chore", "model", {"non-functional": 0.7, "fix-bugs": 0.3})
    monkeypatch.setattr(reading.Reader, "place", lambda _, items, corrections: dict.fromkeys(items, guess))
    titles = ["Keep cells (#1)", "修复空文件导致的崩溃", "Corrige el error al guardar", "إصلاح خطأ في الحفظ"]
    for title in (*titles, "Sort the imports"):
        project.work(title)
    assert project.titles() == ["Keep cells", *titles[1:]]
