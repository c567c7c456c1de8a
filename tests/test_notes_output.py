"""Release notes as text: formats, links, templates, GitHub's settings and the command line."""

import html
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt
from notes_project import project  # noqa: F401

import difflore

# ruff: noqa: F811

SETTINGS = """\
changelog:
  exclude:
    labels: [dependencies]
    authors: ["robot[bot]"]
  categories:
    - title: Mended 🐛
      labels: ["type: bug"]
    - title: New
      labels: [enhancement]
    - title: Mind your step
      labels: [semver/major]
    - title: The rest
      labels: ["*"]
      exclude:
        labels: [documentation]
"""


def test_keep_a_changelog_and_github_formats(project):
    project.git("remote", "add", "origin", "git@github.com:o/r.git")
    project.work("perf: cache widths (#3)")
    project.work("fix(csv): keep empty cells. (#2)\n\nCloses #9")
    project.work("feat: export to CSV (#1)")
    project.git("tag", "v1.1.0")
    url = "https://github.com/o/r"
    assert project.text() == (
        f"## [v1.1.0]({url}/compare/v1.0.0...v1.1.0) - 2025-06-15\n\n"
        f"### Added\n\n- Export to CSV ([#1]({url}/pull/1))\n\n"
        f"### Fixed\n\n- **csv:** Keep empty cells ([#2]({url}/pull/2), closes [#9]({url}/issues/9))\n\n"
        f"### Performance\n\n- Cache widths ([#3]({url}/pull/3))\n"
    )
    github = project.text(format="github")
    assert f"### Features\n\n- Export to CSV by Sample ([#1]({url}/pull/1))\n" in github
    assert github.endswith(f"**Full Changelog**: {url}/compare/v1.0.0...v1.1.0\n")


@pytest.mark.parametrize(
    ("remote", "reference"),
    [
        ("https://user:secret@github.com/o/r.git", "[#1](https://github.com/o/r/pull/1)"),
        ("ssh://git@gitlab.example.com:2222/a/b/r.git", "[!1](https://gitlab.example.com/a/b/r/-/merge_requests/1)"),
        ("git@bitbucket.org:o/r", "[#1](https://bitbucket.org/o/r/pull-requests/1)"),
        ("/srv/git/r.git", "#1"),
        ("../r.d/x", "#1"),
    ],
)
def test_links_follow_the_remote_and_hold_no_credentials(project, remote, reference):
    project.git("remote", "add", "origin", remote)
    project.work("feat: export to CSV (#1)")
    assert f"- Export to CSV ({reference})\n" in project.text()
    assert "secret" not in repr(project.notes())


@pytest.mark.parametrize("format", ["keepachangelog", "github"])
def test_titles_stay_text(project, format):
    title = "Keep <details> and __init__ in [a](b) *as typed* <!-- 表"
    project.work(f"fix(<b>)!: {title} for @someone\n\nBREAKING CHANGE: <script> goes")
    page = MarkdownIt().render(project.text(format=format))
    assert f"{html.escape(title)} for <code>@someone</code>" in page
    assert "<script>" not in page and "<b>" not in page


def test_an_unsure_placement_is_marked_in_a_comment(project):
    release = project.release(latest=True)
    unsure = replace(release.entries[0], confidence=0.48, maybe="fix-bugs")
    assert "<!-- check: unsure (48%), maybe fixes -->" in difflore.render_notes([replace(release, entries=(unsure,))])


def test_a_template_gets_escaped_text_and_the_raw(project, tmp_path):
    project.work("fix: keep __init__ (#2)")
    template = tmp_path / "notes.j2"
    template.write_text(
        "{{ version }} after {{ previous }}\n{% for s in sections %}{% for e in s.entries %}\n"
        "{{ s.title }}|{{ e.title }}|{{ e.raw.title }}|{{ e.number }}\n{% endfor %}{% endfor %}",
        encoding="utf-16",
    )
    assert project.text(template=template) == "None after v1.0.0\nBug fixes|Keep \\_\\_init\\_\\_|Keep __init__|2\n"


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("{{ version.__class__.__mro__ }}", "unsafe"),
        ("{% include 'notes.j2' %}", "no loader"),
        ("\n{% for %}", "line 2"),
        ("{{ verison }}", "'verison' is undefined"),
        ("{{ 1 / 0 }}", "division by zero"),
    ],
)
def test_a_template_is_sandboxed_and_its_faults_are_named(project, tmp_path, source, complaint):
    (tmp_path / "notes.j2").write_text(source)
    with pytest.raises(difflore.DiffloreError, match=complaint):
        project.text(template=tmp_path / "notes.j2")


def test_release_yml_gives_sections_and_exclusions(project, tmp_path):
    project.commit("ci: sort the notes (#1)", {".github/release.yml": "\ufeff" + SETTINGS.replace("\n", "\r\n")})
    for message in ("feat: export (#2)", "fix: mend cells (#3)", "fix!: drop rows (#4)", "docs: explain cells (#5)"):
        project.work(message)
    project.work("Bump zlib from 1.2.0 to 1.3.0 (#6)")
    project.work("fix: sweep the floor (#7)")
    project.git("commit", "-q", "--amend", "--no-edit", "--author=Robot <1+robot[bot]@users.noreply.github.com>")
    project.git("clone", "-q", "--bare", ".", tmp_path / "bare")
    for path in (project.path, tmp_path / "bare"):
        (release,) = difflore.notes(repo=path)
        found = [(each.section, each.number) for each in release.entries]
        assert found == [("Mind your step", 4), ("Mended 🐛", 3), ("New", 2), ("The rest", 1), ("other", 5)]
        assert [(each.number, each.reason) for each in release.omitted] == [(6, "excluded"), (7, "excluded")]


def test_hiding_a_change_from_the_notes_does_not_hide_it_from_the_version(project):
    project.commit("feat: export", {".github/release.yml": "changelog:\n  exclude:\n    labels: [enhancement]\n"})
    assert (project.titles(), project.next_version()) == ([], "v1.1.0")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [("a: [", "not valid YAML"), ("- a", "must be a mapping"), ("changelog: {categories: [{}]}", "needs a title")],
)
def test_a_broken_release_yml_is_named(project, text, complaint):
    project.stage({".github/release.yml": text})
    with pytest.raises(difflore.DiffloreError, match=rf"release\.yml.*{complaint}"):
        project.notes()


def test_the_command_line(project, cli):
    feature, chore = project.work("feat: export \x1b[31mto CSV (#1)"), project.work("Bump version")
    (release,) = cli("-C", project.path, "notes", "--json").json
    (entry,) = release["entries"]
    assert (release["version"], release["date"]) == (None, None)
    expected = {"id": feature, "number": 1, "category": "new-features", "type": "feat", "breaking": False}
    assert entry.items() >= expected.items()
    assert [(each["id"], each["reason"]) for each in release["omitted"]] == [(chore, "release chore")]
    text = cli("notes", "-C", project.path, "--explain")
    assert text.out == "## [Unreleased]\n\n### Added\n\n- Export to CSV (#1)\n"
    assert "(release chore): Bump version" in text.err and "1 listed" in text.err
    assert cli("-C", project.path, "notes", "--bumped-version").out == "v1.1.0\n"
    assert cli("-C", project.path, "notes", "--bump", "--prepend", "NEWS.md").out == ""
    assert "## [v1.1.0] - " in (project.path / "NEWS.md").read_text()
    assert cli("-C", project.path, "notes", "--json", "--prepend", "NEWS.md").code == 2
    assert cli("-C", project.path, "notes", "v7..").code == 3
