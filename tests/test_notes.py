"""Which changes become entries, and in which release."""

import random

import pytest
from conftest import Repo
from notes_project import project  # noqa: F401

import difflore
from difflore.tasks.notes import reading
from difflore.tasks.notes.cache import FILE_NAME
from difflore.tasks.notes.chores import is_back_merge, is_release_chore
from difflore.tasks.titles import says_nothing

# ruff: noqa: F811

PARSER = "def parse(text):\n    return text.split(',')\n"
EXPORT = (
    "\n\ndef export_csv(rows, path):\n    with open(path, 'w') as file:\n        csv.writer(file).writerows(rows)\n"
)


def test_plain_titles_are_placed_by_the_classifier(project):
    project.commit("Add a parser for tables", {"src/table.py": PARSER})
    project.git("tag", "v1.1.0")
    project.commit("Add support for exporting tables to CSV", {"src/table.py": PARSER + EXPORT})
    guarded = PARSER.replace("    return", "    if text is None:\n        return []\n    return")
    project.commit("Fix crash when the input is missing", {"src/table.py": guarded + EXPORT})
    project.commit("Explain how exports work", {"docs/export.md": "# Export\n\nCall it.\n"})
    entries = project.release().entries
    assert [(each.section, each.source) for each in entries] == [
        ("features", "model"),
        ("fixes", "model"),
        ("documentation", "rule"),
    ]
    assert project.next_version() == "v1.2.0"


def test_merged_squashed_and_rebased_pull_requests_are_one_entry_each(project):
    project.pull(1, "feat: export to CSV", "start on it", "oops")
    project.work("fix: keep empty cells (#2)")
    project.work("test: cover quoting\n\nPR-URL: https://github.com/o/r/pull/3")
    project.work("fix: quote commas\n\nPR-URL: https://github.com/o/r/pull/3")
    project.branch("tsv", "feat: read TSV", "wip")
    project.merge("tsv", "Merge branch 'tsv' into 'main'\n\nfeat: read TSV files\n\nSee merge request o/r!4")
    found = {each.number: each.title for each in project.release().entries}
    assert found == {1: "Export to CSV", 2: "Keep empty cells", 3: "Quote commas", 4: "Read TSV files"}


def test_a_pull_request_rebased_without_a_trace_keeps_one_entry(project):
    project.work("fix: keep empty cells (#2)")
    project.git("switch", "-qc", "topic")
    project.work("Run the tests on Windows", ".github/workflows/test.yml")
    project.work("Use a shell that Windows has", ".github/workflows/test.yml")
    project.git("rebase", "-q", "--no-ff", "main")
    assert project.titles() == ["Keep empty cells", "Run the tests on Windows"]


def test_a_fix_slipped_into_the_release_commit_is_not_lost(project):
    project.commit("Release 1.0.1 (#9)", {"src/export.py": EXPORT, "tests/test_export.py": "assert export_csv\n"})
    assert [(each.number, each.drafted) for each in project.release().entries] == [(9, True)]


def test_titles_that_github_cuts_or_replaces_are_recovered(project):
    project.work("fix: keep empty ce… (#2)\n\n…lls in tables")
    project.work("Merge commit from fork\n\n* fix: escape formulas\n\n* add a test")
    assert project.titles() == ["Escape formulas", "Keep empty cells in tables"]


def test_separate_commits_that_cite_one_issue_stay_apart(project):
    project.work("fix: keep empty cells (#2)")
    project.work("feat: export to CSV")
    project.work("fix: keep empty rows (#2)")
    project.work("Cover empty rows (#2)", "tests/test_rows.py")
    assert len(project.titles()) == 3


def test_pull_requests_on_a_development_branch_are_found(project):
    project.git("switch", "-qc", "develop")
    project.pull(1, "feat: export to CSV")
    project.work("fix: keep empty cells")
    project.git("switch", "-q", "main")
    project.merge("develop", "Merge pull request #2 from o/develop\n\nDevelop")
    assert project.titles() == ["Export to CSV", "Keep empty cells"]
    assert project.reasons() == ["merge"]


def test_a_release_pull_request_does_not_hide_its_commits(project):
    project.pull(5, "Release 1.1.0", "feat: export to CSV", "fix: keep empty cells", "Bump version to 1.1.0")
    assert project.titles() == ["Export to CSV", "Keep empty cells"]


def test_an_untitled_merge_takes_its_most_telling_commit(project):
    project.branch("csv", "wip", "feat: export to CSV", "fix typo")
    project.merge("csv", "Merge pull request #7 from someone/csv")
    assert [(each.number, each.title, each.type) for each in project.release().entries] == [
        (7, "Export to CSV", "feat")
    ]


def test_a_title_that_says_nothing_goes_to_the_writer(project):
    project.commit("wip (#3)", {"src/export.py": EXPORT})
    (entry,) = project.release().entries
    assert entry.drafted and not says_nothing(entry.title)
    assert "check: " in project.text()


def test_a_commit_written_before_a_tag_and_merged_after_belongs_to_the_later_release(project):
    project.branch("slow", "feat: export to CSV")
    project.work("fix: keep empty cells")
    project.git("tag", "v1.0.1")
    project.merge("slow", "Merge branch 'slow'")
    project.git("tag", "-a", "-m", "Second", "v1.1.0")
    found = [(each.version, each.previous, [e.title for e in each.entries]) for each in project.notes("v1.0.0..")]
    assert found == [("v1.1.0", "v1.0.1", ["Export to CSV"]), ("v1.0.1", "v1.0.0", ["Keep empty cells"])]


def test_a_feature_and_its_revert_are_not_announced_and_raise_nothing(project):
    feature = project.work("feat!: export to CSV")
    project.git("revert", "--no-edit", feature)
    assert (project.titles(), project.reasons()) == ([], ["reverted"] * 2)
    assert project.next_version() == "v1.0.0"
    project.git("revert", "--no-edit", "HEAD")
    assert project.titles() == ["Export to CSV"]


@pytest.mark.parametrize(
    "message",
    ['Revert "feat: export to CSV" (#2)', "Back the export out (#2)\n\nReverts o/r#1", "revert: feat: export to CSV"],
)
def test_a_revert_may_name_its_change_by_title_or_number(project, message):
    project.pull(1, "feat: export to CSV", "one", "two")
    project.work(message)
    assert project.reasons() == ["reverted"] * 2


@pytest.mark.parametrize(
    "message",
    [
        "fix: export safely\n\nThis reverts commit {} and quotes cells instead.",
        'fix: export safely (#2)\n\n* Revert "it"\n\nThis reverts commit {}.\n\n* Quote cells',
        "Revert the export partially\n\nThis reverts commit {}.",
    ],
)
def test_a_change_that_does_more_or_less_than_revert_cancels_nothing(project, message):
    project.work(message.format(project.work("feat: export to CSV")))
    assert project.reasons() == []


def test_a_reverted_merge_is_cancelled(project):
    project.git("revert", "--no-edit", "-m1", project.pull(1, "feat: export to CSV", "one", "two"))
    assert project.reasons() == ["reverted"] * 2


def test_reverting_part_of_a_pull_request_cancels_nothing(project):
    project.pull(1, "feat: export to CSV", "Write the rows", "Sort the rows")
    project.git("revert", "--no-edit", "HEAD^2")
    assert project.titles() == ["Export to CSV", 'Revert "Sort the rows"']


def test_the_revert_of_a_released_feature_is_news_but_no_feature(project):
    project.git("revert", "--no-edit", "HEAD")
    assert project.titles() == ['Revert "feat: read tables"']
    assert project.next_version() == "v1.0.1"


@pytest.mark.parametrize("flags", [(), ("-x",)])
@pytest.mark.parametrize("released", [False, True])
def test_a_cherry_pick_counts_once(project, flags, released):
    project.git("branch", "stable")
    fix = project.work("fix: keep empty cells")
    project.git("switch", "-q", "stable")
    project.git("cherry-pick", *flags, fix)
    if released:
        project.git("tag", "v1.0.1")
    project.git("switch", "-q", "main")
    project.merge("stable", "Merge branch 'stable'")
    assert project.titles() == ([] if released else ["Keep empty cells"])
    assert sorted(project.reasons()) == ["duplicate", "merge"]


def test_dependency_bumps_collapse_but_a_security_bump_stands(project):
    ids = [
        project.work("Bump left-pad from 1.0.0 to 1.1.0 (#1)", "package.json"),
        project.work("chore(deps): update dependency lodash to v5 (#2)", "package.json"),
        project.work("Bump left-pad from 1.1.0 to 1.2.0 (#3)", "package.json"),
    ]
    project.work("fix: bump qs to 6.1.0 for CVE-2025-1234 (#4)", "package.json")
    security, bumps = project.release().entries
    assert (security.section, bumps.title) == ("security", "Update dependencies: left-pad 1.2.0, lodash v5")
    assert list(bumps.includes) == ids
    assert project.reasons() == ["dependency"] * 2


def test_housekeeping_is_counted_and_can_be_kept(project):
    project.work("feat: export to CSV (#1)")
    project.work("fixup! feat: export to CSV")
    project.work("Cover the empty table", "tests/test_table.py")
    project.work("Mention the export", "CHANGELOG.md")
    project.work("chore(release): 1.1.0 [skip ci]")
    assert project.reasons() == ["fix-up", "minor", "release chore", "release chore"]
    assert project.titles(keep_minor=True) == ["Export to CSV", "Cover the empty table"]


@pytest.mark.parametrize(
    "title", ["v1.2.0", "Release 2.0.0-rc.1", "Bump version", "Prepare for next development iteration", "Update NEWS"]
)
def test_release_chores(title):
    assert is_release_chore(title)


@pytest.mark.parametrize(
    "title",
    [
        "Release the lock on errors",
        "Add --version flag",
        "Add a version",
        "Add version info",
        "Support Python 3.13",
        "Bump zlib to 1.3.1",
        "Merge cells",
        "Update main",
    ],
)
def test_titles_that_only_look_like_chores(title):
    assert not is_release_chore(title) and not is_back_merge(title)


@pytest.mark.parametrize(
    ("message", "note"),
    [
        ("feat!: drop the old reader", ""),
        (
            "refactor: drop the old reader\n\nBREAKING CHANGE: call\nread() now.\nSigned-off-by: Sample",
            "call read() now.",
        ),
        ("[breaking] Drop the old reader", ""),
        ("chore: drop the old reader\n\nLabels: cleanup, breaking-change", ""),
    ],
)
def test_a_declared_break_comes_first_and_raises_the_major(project, message, note):
    project.work("feat: export to CSV")
    project.work(message)
    first = project.release().entries[0]
    assert (first.title, first.breaking, first.breaking_note) == ("Drop the old reader", True, note)
    assert project.next_version() == "v2.0.0"


def test_a_break_declared_inside_a_pull_request_counts(project):
    project.pull(1, "feat: new reader", "feat: add it", "refactor!: drop the old one")
    assert project.next_version() == "v2.0.0"


@pytest.mark.parametrize("body", ["BREAKING CHANGE: none", "This is not a breaking change.", "Labels: non-breaking"])
def test_talk_of_breaking_declares_nothing(project, body):
    project.work(f"fix: stop breaking long lines\n\n{body}")
    assert project.next_version() == "v1.0.1"


def test_a_removed_public_name_is_flagged_and_raises_nothing(project):
    project.commit("feat: tables", {"src/table.py": PARSER + EXPORT + "\n\ndef _helper():\n    pass\n"})
    project.git("tag", "v1.1.0")
    project.commit("refactor: slim the module (#1)", {"src/table.py": "", "src/parse.py": PARSER})
    (entry,) = project.release().entries
    assert (entry.removed, entry.breaking) == (("export_csv",), False)
    assert "<!-- check: removes public export_csv -->" in project.text()
    assert project.next_version() == "v1.1.1"


def test_a_direct_commit_that_removes_a_public_name_is_never_minor(project):
    project.commit("feat: tables", {"src/table.py": PARSER + EXPORT})
    project.git("tag", "v1.1.0")
    project.work("fix: keep empty cells (#1)")
    project.commit("chore: remove the export", {"src/table.py": PARSER})
    assert [each.section for each in project.release().entries] == ["fixes", "removed"]


def test_by_default_the_latest_release_stands_in_for_nothing(project):
    assert [each.version for each in project.notes()] == ["v1.0.0"]
    assert project.notes(unreleased=True) == []
    project.work("Prepare for next development iteration")
    assert [each.version for each in project.notes()] == ["v1.0.0"]
    project.work("fix: keep empty cells")
    assert [each.version for each in project.notes()] == [None]
    assert project.release(latest=True).version == project.release(tag="v1.0.0").version == "v1.0.0"
    assert project.release(tag="v1.5.0").version == "v1.5.0"
    assert project.release(bump=True).version == "v1.0.1"
    assert [each.version for each in project.notes("HEAD")] == [None, "v1.0.0"]


def test_a_monorepo_package_has_its_own_tags_and_paths(project):
    project.work("feat: add a core", "core/a.py")
    project.git("tag", "core-v0.3.0")
    project.work("feat: add a page", "web/core/a.py")
    project.work("fix: mend the core", "core/a.py")
    scope = {"tag_pattern": "^core-", "include_paths": ["./core/"]}
    assert (project.titles(**scope), project.reasons(**scope)) == (["Mend the core"], ["other paths"])
    assert project.next_version(**scope) == "core-v0.3.1"
    assert project.release().previous == "v1.0.0"


def test_tags_that_name_no_version_are_no_releases(project):
    project.work("fix: keep empty cells")
    project.git("tag", "nightly")
    assert project.release().version is None
    assert project.notes("v1.0.0..nightly")[0].version == "nightly"


@pytest.mark.parametrize(
    ("tag", "message", "expected"),
    [
        ("v1.4", "fix: a cell", "v1.4.1"),
        ("0.4.2", "feat!: a cell", "0.5.0"),
        ("v2.0.0-rc.1", "feat!: a cell", "v2.0.0"),
        ("v2.0.1rc1", "feat: a cell", "v2.1.0"),
        ("REL1_9_0", "feat: a cell", "REL1_10_0"),
        (None, "feat: a cell", "0.1.0"),
    ],
)
def test_the_next_version_keeps_the_spelling_of_the_last(project, tag, message, expected):
    project.git("tag", "-d", "v1.0.0")
    if tag:
        project.git("tag", tag)
    project.work(message)
    assert project.next_version() == expected


def test_a_shallow_clone_is_an_error_unless_it_holds_the_whole_release(project, tmp_path):
    project.work("fix: keep empty cells")
    project.git("tag", "v1.0.1")
    project.work("fix: keep empty rows")
    project.work("fix: keep empty tables")
    for depth in (1, 3):
        project.git("clone", "-q", f"--depth={depth}", project.path.as_uri(), tmp_path / str(depth))
    for options in ({}, {"latest": True}):
        with pytest.raises(difflore.DiffloreError, match="git fetch --unshallow"):
            difflore.notes(repo=tmp_path / "1", **options)
    assert len(difflore.notes(repo=tmp_path / "3")[0].entries) == 2


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"revisions": "v9..HEAD"}, "unknown revision 'v9'"),
        ({"revisions": "HEAD..v1.0.0"}, "older revision comes first"),
        ({"tag_pattern": "*-x"}, "not a regular expression"),
        ({"tag_pattern": "^x", "latest": True}, "no release yet"),
        ({"latest": True, "unreleased": True}, "cannot go with"),
        ({"tag": "v1.0.0", "unreleased": True}, "already names another commit"),
    ],
)
def test_bad_requests_name_their_cause(project, options, complaint):
    project.work("fix: keep empty cells")
    with pytest.raises(difflore.DiffloreError, match=complaint):
        project.notes(**options)


@pytest.mark.parametrize("seed", range(3))
def test_every_change_is_listed_or_omitted_exactly_once(project, seed):
    rng = random.Random(seed)
    titles = ["feat: add {}", "fix: mend {}", "Bump lib{} from 1.0.0 to 1.1.0", "Release 1.{}.0", "fixup! {}"]
    made = []
    for number in range(1, 16):
        title, move = rng.choice(titles).format(f"{number}x"), rng.random()
        if move < 0.2:
            made.append(project.pull(number, f"feat: pull in part{number}", "one", "two"))
        elif move < 0.35:
            made.append(project.work(title))
            project.git("revert", "--no-edit", "HEAD")
            made.append(project.git("rev-parse", "HEAD"))
        else:
            made.append(project.work(title))
        if rng.random() < 0.2:
            project.git("tag", f"v1.{number}.0")
    told = [each.id for release in project.notes("v1.0.0..") for each in (*release.entries, *release.omitted)]
    assert sorted(told) == sorted(made)


def test_the_awkward_repository_has_notes(awkward):
    releases = difflore.notes("HEAD", repo=awkward.path, cache=False, keep_minor=True)
    assert all(entry.title for release in releases for entry in release.entries)
    assert difflore.render_notes(releases).startswith("## ")


def test_a_second_run_reads_no_diff_and_a_damaged_cache_is_rebuilt(project, monkeypatch):
    project.commit("Add support for exporting to CSV", {"src/export.py": EXPORT})
    first = project.notes()
    (project.path / ".git/difflore" / FILE_NAME).write_bytes(b"not a database" * 99)
    assert project.notes() == first
    monkeypatch.delattr(reading, "with_diffs")
    assert project.notes() == first


def test_a_long_history_is_skimmed_and_says_so(project, monkeypatch):
    monkeypatch.setattr(reading, "LONG_HISTORY", 2)
    monkeypatch.setattr(reading, "NEWEST_READ", 1)
    for name in ("rows", "cells", "tables"):
        project.work(f"Fix crash on empty {name}")
    skimmed, thorough = project.release(), project.release(thorough=True)
    assert [each.source for each in skimmed.entries] == ["text", "text", "model"]
    assert "--thorough" in skimmed.warnings[0]
    assert ({each.source for each in thorough.entries}, thorough.warnings) == ({"model"}, ())


def test_ignored_files_are_not_read(project):
    project.commit("chore: settings", {"difflore.toml": 'ignore = ["secret/"]\n', "secret/a.py": EXPORT})
    project.git("tag", "v1.0.1")
    project.commit("refactor: slim the module (#1)", {"secret/a.py": "", "src/a.py": "x = 1\n"})
    assert project.release().entries[0].removed == ()


def test_an_empty_repository_is_an_error(tmp_path):
    with pytest.raises(difflore.DiffloreError, match="no commits yet"):
        difflore.notes(repo=Repo.create(tmp_path / "empty").path)
