import random

import pytest
from edited import account

from difflore.diffs.languages import language_of
from difflore.diffs.symbols import find_definition
from difflore.models.writer_input import PLACEHOLDERS, build_input

# For each language: a function with NAME and PARAMS, one parameter, a second one, and a line that defines nothing.
LANGUAGES = {
    "py": ("def NAME(PARAMS):\n    return 1", "url", "timeout", "result = load(url)"),
    "rb": ("def NAME(PARAMS)\n  1\nend", "url", "timeout", "result = load(url)"),
    "java": ("public int NAME(PARAMS) {\n  return 1;\n}", "String url", "int timeout", "return load(url);"),
    "js": ("export function NAME(PARAMS) {\n  return 1\n}", "url", "timeout", "if (ready(url)) {"),
    "R": ("NAME <- function(PARAMS) {\n  1\n}", "url", "timeout", "result <- load(url)"),
    "scala": ("def NAME(PARAMS): Int =\n  1", "url: String", "timeout: Int", "val result = load(url)"),
    "cs": ("public int NAME(PARAMS)\n{\n  return 1;\n}", "string url", "int timeout", "await Load(url);"),
    "ts": ("async NAME(PARAMS): Promise<number> {\n  return 1\n}", "url: string", "timeout: number", "while (x) {"),
    "go": ("func (c *Client) NAME(PARAMS) int {\n\treturn 1\n}", "url string", "timeout int", "go load(url)"),
    "rs": ("pub fn NAME(PARAMS) -> u8 {\n    1\n}", "url: &str", "timeout: u8", "let result = load(url);"),
    "c": ("static int NAME(PARAMS) {\n  return 1;\n}", "char *url", "int timeout", "return load(url);"),
    "cpp": ("int Client::NAME(PARAMS) {\n  return 1;\n}", "Url& url", "int timeout", "std::string text(url);"),
    "php": ("public function NAME(PARAMS): int\n{\n  return 1;\n}", "$url", "$timeout", "$this->load($url);"),
    "kt": ("suspend fun NAME(PARAMS): Int {\n  return 1\n}", "url: String", "timeout: Int", "val r = load(url)"),
    "swift": ("public func NAME(PARAMS) -> Int {\n  return 1\n}", "url: URL", "timeout: Int", "try load(url)"),
}


def facts(*edits):
    return [(e.fact.kind, e.fact.old, e.fact.new) for e in account(*edits).entries]


@pytest.mark.parametrize("extension", LANGUAGES)
def test_definitions_in_each_language(extension):
    template, first, second, call = LANGUAGES[extension]
    path = f"src/client.{extension}"

    def function(name, *parameters):
        return template.replace("NAME", name).replace("PARAMS", ", ".join(parameters))

    fetch = function("fetchPage", first)
    assert ("define", "", "fetchPage") in facts((path, "x\n", f"x\n{fetch}"))
    assert ("undefine", "fetchPage", "") in facts((path, f"x\n{fetch}", "x\n"))
    assert facts((path, fetch, function("loadPage", first))) == [("rename", "fetchPage", "loadPage")]
    kinds, lost, gained = zip(*facts((path, fetch, function("fetchPage", first, second))), strict=True)
    assert (set(kinds), set(lost)) == ({"signature"}, {""})
    assert "timeout" in " ".join(gained)
    assert find_definition(call, language_of(path)) is None


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("package.json", '    "left-pad": "^V",'),
        ("requirements.txt", "left-pad==V"),
        ("pyproject.toml", '  "left-pad>=V",'),
        ("Cargo.toml", 'left-pad = { version = "V" }'),
        ("go.mod", "\texample.com/left-pad vV"),
        ("Gemfile", "gem 'left-pad', '~> V'"),
        ("build.gradle", "  implementation 'org.sample:left-pad:V'"),
        ("app.csproj", '  <PackageReference Include="left-pad" Version="V" />'),
        ("pom.xml", "  <artifactId>left-pad</artifactId>\n  <version>V</version>"),
        (".github/workflows/ci.yml", "  - uses: sample/left-pad@vV"),
    ],
)
def test_dependency_versions(path, line):
    head, _, tail = line.rpartition("V")
    (entry,) = account((path, f"{head}1.2.3{tail}", f"{head}1.10.0{tail}")).entries
    assert (entry.fact.kind, entry.fact.new.lstrip("v")) == ("version", "1.10.0")
    assert "left-pad" in entry.fact.subject


def test_changed_values_and_guards_name_their_function():
    old = "def connect(host):\n    delay = 5\n    return open_socket(host)\n"
    new = (
        "def connect(host):\n    if not host:\n        raise ValueError\n    delay = 30\n    return open_socket(host)\n"
    )
    text = account(("net.py", old, new)).text
    assert text == "source net.py: in connect: delay = ( - 5 + 30 ); + if not host; + raise ValueError"


def test_the_authors_own_words_outrank_code():
    found = account(
        ("src/pool.js", "a()\n", "a()\n" + "".join(f"step{i}(value)\n" for i in range(90))),
        ("CHANGELOG.md", "# Changes\n", "# Changes\n- Close idle sockets after a minute (#7) by @someone\n"),
        ("test/pool.test.js", "x\n", "x\nit('closes idle sockets', () => {\n})\n"),
    )
    assert "says Close idle sockets after a minute" in found.text
    assert "new test closes idle sockets" in found.text
    assert "someone" not in found.text


def test_formatting_and_moves_are_not_edits():
    assert account(("a.js", "f('x',  1)\n", 'f(\n  "x",\n  1,\n);\n')).text == "reformatted source a.js"
    helper = "def tidy_up(x):\n    return x\n"
    moved = facts(("a.py", f"one\n{helper}", "one\n"), ("b.py", "two\n", f"two\n{helper}"))
    assert {kind for kind, _, _ in moved}.isdisjoint({"define", "undefine"})


def test_lock_and_generated_files_do_not_drown_the_change():
    bulk = "".join(f"entry {i}\n" for i in range(20_000))
    found = account(("yarn.lock", None, bulk), ("dist/app.min.js", None, bulk), ("app.js", "x\n", "x\nretry(3)\n"))
    assert found.text.startswith("source app.js: + retry 3")
    assert "entry" not in found.text


def test_an_account_stays_short_however_large_the_change():
    edits = [(f"src/m{i}.py", None, "".join(f"def work_{i}_{j}():\n    pass\n" for j in range(200))) for i in range(60)]
    assert len(account(*edits).text.split()) < 100


@pytest.mark.parametrize("seed", range(25))
def test_masking_names_loses_nothing(seed):
    rng = random.Random(seed)
    pool = ["add", "to", "README", "parse_url", "HttpClient", "v1.2.3", "2.0.0-rc.1", "utf8", "説明", "a.py", "x/y_z"]
    words = [rng.choice([*pool, f"name_{rng.randrange(40)}"]) for _ in range(rng.randrange(1, 20))]
    source = build_input(" ".join(words))
    subject = " ".join(rng.choices(words, k=4))
    assert source.unmask(source.mask(subject)) == subject
    assert all(character.isascii() or character in PLACEHOLDERS for character in source.text)
    assert source.unmask(f"add {PLACEHOLDERS[-1]}") is None
