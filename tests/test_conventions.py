import pytest

from difflore.conventions import Prefix, parse_prefix, strip_prefix
from difflore.diffs.roles import role_of


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("fix: x", Prefix("fix", "conventional", "x")),
        ("Feat(api/v2)!: x", Prefix("feat", "conventional", "x", "api/v2", breaking=True)),
        ("chore (deps) : x", Prefix("chore", "conventional", "x", "deps")),
        ("ENH: x", Prefix("feat", "numpy", "x")),
        ("DOC/TST: x", Prefix("docs", "numpy", "x")),
        ("MNT x", Prefix("chore", "numpy", "x")),
        ("[Bugfix] x", Prefix("fix", "bracket", "x")),
        ("♻\ufe0f x", Prefix("refactor", "gitmoji", "x")),
        (":bug: x", Prefix("fix", "gitmoji", "x")),
        ("✨ docs: x", Prefix("docs", "conventional", "x")),
    ],
)
def test_prefixes(title, expected):
    assert parse_prefix(title) == expected
    assert strip_prefix(title) == "x"


@pytest.mark.parametrize(
    "title",
    ["", "Fix the parser", "parser: fix x", "test::run is slow", "[docs](https://example.com)", 'Revert "fix: x"'],
)
def test_titles_without_a_prefix(title):
    assert parse_prefix(title) is None
    assert strip_prefix(title) == title


def test_stripping_keeps_a_bullet():
    assert strip_prefix("  * [BUGFIX] 🎉 fix(a): x") == "  * x"


ROLES = {
    "source": "src/app.py lib/contest.rb src/Latest.java",
    "test": "tests/app.py app_test.go src/app.spec.ts src/AppTests.cs",
    "docs": "README.md docs/conf.py LICENSE",
    "changelog": "CHANGELOG.md .changeset/calm.md",
    "build": "pyproject.toml requirements-dev.txt CMakeLists.txt app/build.gradle.kts",
    "ci": ".github/workflows/test.yml .gitlab-ci.yml",
    "config": ".editorconfig ruff.toml",
    "lock": "uv.lock package-lock.json go.sum",
    "generated": "vendor/a/b.go app.min.js api_pb2.py",
    "example": "examples/app.py",
    "asset": "docs/logo.png",
}


@pytest.mark.parametrize("role", ROLES)
def test_roles(role):
    assert {path: role_of(path) for path in ROLES[role].split()} == dict.fromkeys(ROLES[role].split(), role)
