"""Stale references, on real repositories."""

from urllib.parse import quote

import pytest
from conftest import Repo

import difflore

API = "def fetch_rows(url):\n    return url\n\n\ndef close():\n    pass\n"
RENAMED = API.replace("fetch_rows", "load_rows")
GUIDE = "# Guide\n\nCall `fetch_rows(url)` first.\n"


def stale(repo, target="HEAD"):
    found = difflore.docs(target, repo=repo.path, undocumented=False)
    return [(each.path, each.line, each.symbol, each.replacement) for each in found]


def rename(repo, files):
    repo.commit("Start", {"lib/api.py": API, **files})
    return repo.commit("Rename", {"lib/api.py": RENAMED})


@pytest.mark.parametrize(
    ("path", "before", "after", "use", "old", "new"),
    [
        ("a.py", "def fetch(url):", "def load(url):", "`fetch()`", "fetch", "load"),
        ("a.py", "class Pool:", "", "the `Pool` class", "Pool", None),
        ("a.py", "def go(max_wait=1):", "def go(max_delay=1):", "`max_wait`", "max_wait", "max_delay"),
        ("a.py", 'p.add_argument("--dry")', 'p.add_argument("--plan")', "Pass --dry.", "--dry", "--plan"),
        ("a.py", '@option(\n  "-n",\n  "--no-op",\n)', "", "`tool --no-op`", "--no-op", None),
        ("a.py", 'x = os.environ["APP_HOME"]', 'x = os.environ["APP_DIR"]', "`APP_HOME=/x`", "APP_HOME", "APP_DIR"),
        ("a.py", 'n = config.get("retry_limit")', "n = 3", "Set `retry_limit`.", "retry_limit", None),
        ("a.go", 'c.Flags().Bool("quiet", false, "")', "", "`--quiet`", "--quiet", None),
        ("a.rs", "    pub out_dir: PathBuf,", "    pub out_dirs: PathBuf,", "`--out-dir`", "--out-dir", "--out-dirs"),
        ("a.ts", "export function useRows() {", "", "Call useRows once.", "useRows", None),
        ("A.java", "public void setWait(int n) {", "public void setDelay(int n) {", "setWait", "setWait", "setDelay"),
        ("schema.json", '  "maxDepth": {', "", "`maxDepth`", "maxDepth", None),
    ],
)
def test_each_kind_of_name(repo, path, before, after, use, old, new):
    repo.commit("Start", {path: f"{before}\n", "README.md": f"# Tool\n\n{use}\n"})
    repo.commit("Change", {path: f"{after}\n"})
    assert stale(repo) == [("README.md", 3, old, new)]


def test_formats(repo):
    rename(
        repo,
        {
            "a.md": "```python\n# a comment, not a title\nfetch_rows(1)\n```\n<!-- fetch_rows\nfetch_rows -->\n",
            "b.rst": "API\n===\n\n.. autofunction:: api.fetch_rows\n\n.. fetch_rows\n\nUse::\n\n    fetch_rows(1)\n",
            "c.adoc": "= API\n\n// fetch_rows\n----\nfetch_rows(1)\n----\n////\nfetch_rows\n////\n",
        },
    )
    assert [each[:2] for each in stale(repo)] == [("a.md", 3), ("b.rst", 4), ("b.rst", 10), ("c.adoc", 5)]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n")])
def test_pages_as_users_save_them(repo, encoding, newline):
    page = "# Changelog\n\n`fetch_rows`\n\n# Café\n\n`fetch_rows`\n"
    (repo.path / "guide.md").write_text(page, encoding=encoding, newline=newline)
    rename(repo, {})
    assert stale(repo) == [("guide.md", 7, "fetch_rows", "load_rows")]


def test_history_rightly_names_old_things(repo):
    pages = ("CHANGELOG.md", "docs/migration-guide.md", "UPGRADING.md", "docs/blog/hi.md", "docs/v1.2/api.md")
    readme = (
        "# Tool\n\n`fetch_rows` was renamed.\n\n## Upgrading\n\n### Calls\n\n`fetch_rows`\n\n## Use\n\n"
        "In older versions:\n\n```\nfetch_rows()\n```\n\n<!-- difflore: ignore -->\n\n`fetch_rows`\n\n"
        "- `fetch_rows` <!-- difflore: ignore -->\n- `fetch_rows`\n"
    )
    rename(repo, dict.fromkeys(pages, GUIDE) | {"README.md": readme})
    assert stale(repo) == [("README.md", 24, "fetch_rows", "load_rows")]


@pytest.mark.parametrize(
    ("other", "alive"),
    [
        ("fetch_rows = load_rows\n", True),
        ("# fetch_rows is gone\n", False),
        ('def f():\n    """Like\n    fetch_rows."""\n', False),
        ("prefetch_rows = fetch_rows_2 = 1\n", False),
    ],
)
def test_a_name_lives_on_in_code_but_not_in_comments(repo, other, alive):
    rename(repo, {"README.md": GUIDE, "lib/other.py": other})
    assert bool(stale(repo)) != alive


def test_names_that_were_never_the_projects_own(repo):
    code = 'def close():\n    row_count = 1\n    run(["pip", "--no-cache"], {"Content-Type": 1})\ndef make_app(): ...\n'
    page = "We close it. `row_count`, `pip --no-cache`, `Content-Type`\n\n```\ndef make_app(): ...\nmake_app()\n```\n"
    repo.commit("Start", {"a.py": code, "README.md": page})
    repo.commit("Empty", {"a.py": "\n"})
    assert stale(repo) == []


def test_files_and_folders(repo):
    page = (
        "[Setup](setup.md#top)\n\nSee `lib/api.py`.\n\n[Demo](https://example.com/o/r/tree/main/examples/demo)\n\n"
        "Your `setup.py`, [a pinned copy](https://example.com/o/r/blob/v1/lib/api.py) and `other/lib/api.py`.\n"
    )
    files = {"docs/setup.md": "# Setup\n", "lib/api.py": API, "examples/demo/a.txt": "a\n", "setup.py": "setup()\n"}
    repo.commit("Start", {"docs/index.md": page, **files})
    repo.commit("Move", dict.fromkeys(files) | {"docs/install.md": "# Setup\n", "lib/core.py": API})
    assert stale(repo) == [
        ("docs/index.md", 1, "docs/setup.md", "docs/install.md"),
        ("docs/index.md", 3, "lib/api.py", "lib/core.py"),
        ("docs/index.md", 5, "examples/demo", None),
    ]


def test_angle_brackets_are_a_link_only_in_a_restructuredtext_link(repo):
    pages = {"README.md": "Write `<version>` there.\n", "guide.rst": "See `the number <version>`_.\n"}
    repo.commit("Start", {"version": "1\n", **pages})
    repo.commit("Drop the file", {"version": None})
    assert stale(repo) == [("guide.rst", 1, "version", None)]


def test_a_range_follows_renames_and_reads_the_docs_at_its_end(repo, tmp_path):
    start = repo.commit("Start", {"README.md": "# Guide\n"})
    rename(repo, {"README.md": GUIDE})
    end = repo.commit("Rename again", {"lib/api.py": API.replace("fetch_rows", "read_rows")})
    repo.commit("Mend the docs", {"README.md": GUIDE.replace("fetch", "read")})
    repo.git("clone", "-q", "--bare", ".", tmp_path / "bare")
    for each in (repo, Repo(tmp_path / "bare"), Repo(repo.path / "lib")):
        assert stale(each, f"{start}..{end}") == [("README.md", 3, "fetch_rows", "read_rows")]
        assert stale(each, f"{start}..") == []


def test_a_reversed_range_is_named(repo):
    rename(repo, {"README.md": GUIDE})
    warnings = []
    assert difflore.docs("HEAD..HEAD~1", repo=repo.path, warn=warnings.append) == []
    assert warnings == ["the range holds no changes; its older end goes first"]


def test_branches_and_merges(repo):
    repo.commit("Start", {"lib/api.py": API, "README.md": GUIDE})
    repo.git("switch", "-qc", "topic")
    repo.commit("Rename", {"lib/api.py": RENAMED})
    repo.git("switch", "-q", "main")
    repo.commit("Other", {"b.py": "b = 1\n"})
    expected = [("README.md", 3, "fetch_rows", "load_rows")]
    assert stale(repo, "main...topic") == expected
    repo.merge("topic", "Merge branch 'main' of example.com:o/r")
    assert stale(repo) == expected


def test_staged_reads_the_index(repo):
    repo.commit("Start", {"lib/api.py": API, "README.md": GUIDE})
    repo.stage({"lib/api.py": RENAMED})
    (repo.path / "README.md").write_text("Mended, but not staged.\n")
    assert stale(Repo(repo.path / "lib"), difflore.STAGED) == [("README.md", 3, "fetch_rows", "load_rows")]
    repo.stage({})
    assert stale(repo, difflore.STAGED) == []


def test_a_name_beyond_the_lines_that_a_diff_keeps(repo):
    repo.commit("Start", {"lib/api.py": "".join(f"x = {n}\n" for n in range(4000)) + API, "README.md": GUIDE})
    repo.commit("Remove", {"lib/api.py": None})
    assert stale(repo) == [("README.md", 3, "fetch_rows", None)]


@pytest.mark.parametrize(
    ("settings", "pages"),
    [
        ('[docs]\nskip = ["old/"]', ["README.md"]),
        ('[docs]\nallow = ["fetch_*"]', []),
        ('ignore = ["README.md"]', ["old/a.md"]),
        ('ignore = ["lib/"]', []),
    ],
)
def test_settings(repo, settings, pages):
    rename(repo, {"README.md": GUIDE, "old/a.md": GUIDE, "difflore.toml": settings})
    assert [each[0] for each in stale(repo)] == pages


def test_incomplete_clones_never_pass_in_silence(repo, tmp_path):
    rename(repo, {"README.md": GUIDE, "big.md": GUIDE * 200})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--depth=1", repo.path.as_uri(), tmp_path / "shallow")
    with pytest.raises(difflore.DiffloreError, match="git fetch --unshallow"):
        difflore.docs(repo=tmp_path / "shallow")
    repo.git("clone", "-q", "--bare", "--filter=blob:limit=1k", repo.path.as_uri(), tmp_path / "partial")
    warnings = []
    found = difflore.docs(repo=tmp_path / "partial", undocumented=False, warn=warnings.append)
    assert ([each.path for each in found], warnings) == (["README.md"], ["this clone lacks the contents of big.md"])


def test_command_line(repo, cli):
    commit = rename(repo, {"a,b: 5%\x1b.md": GUIDE})
    command = ("-C", repo.path, "docs", "--stale-only")
    plain = cli(*command)
    assert (plain.code, plain.out) == (1, "a,b: 5%�.md:3: stale: function fetch_rows is now load_rows\n")
    [row] = cli(*command, "--json").json
    assert (row["line"], row["symbol"], row["reason"], row["change"]) == (3, "fetch_rows", "stale", commit)
    assert cli(*command, "--github").out.startswith("::error file=a%2Cb%3A 5%25�.md,line=3,title=Stale reference::")
    assert [cli(*command, *more).code for more in (["HEAD~1"], ["HEAD", "--staged"], ["nowhere"])] == [0, 2, 3]


@pytest.mark.parametrize("name", ["first steps.md", "café.md", "术语表.md"])
def test_a_link_with_percent_escapes(repo, name):
    repo.commit("Start", {"README.md": f"100% [here](./docs/{quote(name)})\n", f"docs/{name}": "# Page\n"})
    repo.commit("Drop the page", {f"docs/{name}": None})
    assert stale(repo) == [("README.md", 1, f"docs/{name}", None)]


def test_pages_in_other_languages(repo):
    lines = ["fetch_rowsを呼びます。", "Вызовите `fetch_rows`.", "`fetch_rows` 已弃用。", "## 迁移", "`fetch_rows`"]
    rename(repo, {"README.md": "\n\n".join(lines)})
    assert stale(repo) == [("README.md", line, "fetch_rows", "load_rows") for line in (1, 3)]
