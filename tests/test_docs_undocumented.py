"""New public names that no page mentions."""

import pytest

import difflore

EXPORT = "def export_json(rows):\n    pass\n"
PAGES = {
    "README.md": "# Tool\n\nIt keeps rows.\n",
    "docs/saving.md": "# Saving\n\nSome words.\n\nCall `export_json`.\n",
    "docs/command.md": "# Command\n\n`--verbose` says more.\n",
    "docs/proxies.md": "# Proxies\n\nA proxy is read from the system.\n",
}
FLAG = 'parser.add_argument("--verbose")\n'


@pytest.fixture
def project(repo):
    repo.commit("Start", {"lib/out.py": EXPORT, "lib/main.py": FLAG, **PAGES})
    return repo


def found(repo, target="HEAD"):
    return [(each.symbol, each.path, each.line) for each in difflore.docs(target, repo=repo.path)]


def test_each_name_goes_to_its_likeliest_page(project, cli):
    files = {
        "lib/out.py": f"{EXPORT}\n\ndef write_csv(rows):\n    pass\n",
        "lib/main.py": f'{FLAG}parser.add_argument("--colour")\n',
        "lib/net.py": "class ProxyPool:\n    def take(self):\n        pass\n",
        "CHANGELOG.md": "- Add `write_csv`\n",
    }
    project.commit("feat: add three things", files)
    assert found(project) == [
        ("--colour", "docs/command.md", 3),
        ("ProxyPool", "docs/proxies.md", 3),
        ("write_csv", "docs/saving.md", 5),
    ]
    result = cli("-C", project.path, "docs", "--github")
    assert (result.code, result.out.count("::notice file=docs/")) == (0, 3)


@pytest.mark.parametrize(
    ("title", "files"),
    [
        ("fix: close files", {"lib/b.py": "def write_csv(): ...\n"}),
        ("feat: csv", {"lib/b.py": "def _write_csv():\n    def inner(): ...\n"}),
        ("feat: csv", {"tests/test_b.py": "def write_csv(): ...\n", "lib/internal/b.py": "def write_tsv(): ...\n"}),
        ("feat: csv", {"lib/b.js": "function writeCsv() {\n}\n"}),
        ("feat: csv", {"lib/b.py": "def write_csv(): ...\n", "docs/csv.adoc": "Use `write_csv`.\n"}),
        ("feat: csv", {"lib/b.py": "def write_csv(): ...\n", "docs/api.rst": ".. automodule:: lib.b\n"}),
        ("feat: csv", {"lib/gen.py": "def write_csv(): ...\n", "docs/lib.gen.rst": ".. automodule:: lib.gen\n"}),
        ("feat: csv", {"lib/news.py": "def write_csv(): ...\n", "docs/news.md": "::: lib.news\n"}),
        ("feat: csv", {"lib/_compat.py": "def write_csv(): ...\n", "lib/__init__.py": "from .out import *\n"}),
        ("feat: csv", {"typings/index.test-d.ts": "program.option('--demo');\n"}),
    ],
)
def test_what_needs_no_page(project, title, files):
    project.commit(title, files)
    assert found(project) == []


def test_a_name_that_moved_or_went_again_is_not_new(project):
    start = project.commit("Add", {"lib/a.py": "def old_hand(): ...\n"})
    project.commit(
        "feat: csv", {"lib/a.py": "\n", "lib/b.py": "def old_hand(x): ...\ndef brief(): ...\ndef kept(): ...\n"}
    )
    project.commit("fix: drop one", {"lib/b.py": "def old_hand(x): ...\ndef kept(): ...\n"})
    assert [each[0] for each in found(project, f"{start}..HEAD")] == ["kept"]


def test_the_classifier_finds_features_without_a_prefix(project):
    code = 'def export_csv(rows, path):\n    """Write rows as CSV."""\n    csv.writer(path).writerows(rows)\n'
    project.commit("Add support for exporting rows as CSV", {"lib/out.py": f"{EXPORT}\n\n{code}"})
    assert found(project) == [("export_csv", "docs/saving.md", 5)]


def test_an_underscored_module_counts_if_its_package_imports_from_it(project):
    project.commit("feat: csv", {"lib/_csv.py": "def write_csv(): ...\n", "lib/__init__.py": "from ._csv import *\n"})
    assert [each[0] for each in found(project)] == ["write_csv"]


def test_a_name_never_belongs_in_the_table_of_contents(repo):
    page = "# Tool\n\n- [export_json()](#export_json)\n\n## export_json()\n\nIt saves.\n"
    repo.commit("Start", {"lib/out.py": EXPORT, "README.md": page})
    repo.commit("feat: csv", {"lib/out.py": f"{EXPORT}\n\ndef write_csv(rows):\n    pass\n"})
    assert found(repo) == [("write_csv", "README.md", 5)]


@pytest.mark.parametrize(
    ("path", "head", "local", "tail"),
    [
        ("lib/b.py", 'def outer(\n    rows,\n):\n    """Do\nit."""\n', "    def write_csv(): ...\n", ""),
        ("lib/b.py", "def _outer():\n", "    class WriteCsv:\n        def write_csv(self): ...\n", ""),
        ("lib/b.js", "export function outer() {\n", "  const writer = {\n    writeCsv() {\n    }\n  };\n", "}\n"),
    ],
)
def test_what_an_older_function_defines_is_local(project, path, head, local, tail):
    body = "".join(f"    step({n})\n" for n in range(9))
    table = {"lib/table.py": "class Table:\n    def add_row(self): ...\n", "docs/table.md": "Call `add_row`.\n"}
    project.commit("Prepare", {path: head + body + tail, **table})
    grown = table["lib/table.py"] + "    def drop_row(self): ...\n"
    project.commit("feat: csv", {path: head + body + local + tail, "lib/table.py": grown})
    assert [each[0] for each in found(project)] == ["drop_row"]


@pytest.mark.parametrize(
    ("manual", "expected"),
    [
        ("It has a Window.", []),
        ("`--verbose` says more.", ["--colour"]),
        ("Set `APP_HOME`.", ["APP_THEME"]),
        ("It starts in `ViewNo1`.", []),
        ("Use `ViewNo1`, `ViewNo2` and `ViewNo3`.", ["ExportView"]),
        ("Call `show_all`.", ["hide_all"]),
    ],
)
def test_a_name_is_left_out_only_where_the_docs_cover_its_like(repo, manual, expected):
    others = "".join(f'parser.add_argument("--flag-{n}")\nos.getenv("APP_NO{n}")\n' for n in range(9))
    members = "".join(f"    def show_no{n}(self): ...\n" for n in range(9))
    main = f'{FLAG}{others}os.getenv("APP_HOME")\nclass Window:\n{members}    def show_all(self): ...\n'
    views = {f"app/view{n}.py": f"class ViewNo{n}: ...\n" for n in range(20)}
    repo.commit("Start", {"app/main.py": main, "README.md": f"# App\n\n{manual}\n", **views})
    main += '    def hide_all(self): ...\nparser.add_argument("--colour")\nos.getenv("APP_THEME")\n'
    repo.commit("feat: export", {"app/main.py": main, "app/export.py": "class ExportView: ...\n"})
    assert [each[0] for each in found(repo)] == expected


def test_a_young_project_hears_of_its_first_names(repo):
    repo.commit("Start", {"lib/out.py": EXPORT, "README.md": "# Lib\n"})
    repo.commit("feat: csv", {"lib/csv.py": f"def write_csv(): ...\n{FLAG}"})
    assert {each[0] for each in found(repo)} == {"write_csv", "--verbose"}


def test_generated_pages_cover_their_modules_names(repo):
    repo.commit("Start", {"lib/out.py": EXPORT, "docs/api.rst": ".. automodule:: lib.out\n"})
    repo.commit("feat: csv", {"lib/csv.py": "def write_csv(): ...\n"})
    assert [each[0] for each in found(repo)] == ["write_csv"]
