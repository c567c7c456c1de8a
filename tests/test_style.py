import random
import subprocess

import pytest
from commitlint import broken_rules

from difflore.change import Change, FileDiff
from difflore.config import MessageSettings
from difflore.conventions import TYPES
from difflore.sources.git import Repository
from difflore.tasks.styling.habits import Habits
from difflore.tasks.styling.style import Style, Ticket


def write_history(repo, commits):
    """Each commit is a message, or a message and a path, or those and an author. Oldest first."""
    script = ""
    for number, commit in enumerate(commits):
        given = (commit,) if isinstance(commit, str) else commit
        message, path, author = (*given, *("", "notes.txt", "Sample")[len(given) :])
        script += (
            f"commit refs/heads/main\ncommitter {author} <a@example.com> {1700000000 + number} +0000\n"
            f"data <<END\n{message}\nEND\nM 644 inline {path}\ndata <<END\n{number}\nEND\n"
        )
    subprocess.run(["git", "-C", repo.path, "fast-import", "--quiet"], input=script.encode(), check=True)


def style_of(repo, path="new/thing.py", branch="", **settings):
    git = Repository(repo.path)
    change = Change(files=(FileDiff(path, added=5),))
    return Habits(git, MessageSettings(**settings)).style_for(change, git.find("HEAD"), branch)


@pytest.mark.parametrize(
    ("history", "type_", "expected"),
    [
        ([], "feat", "Add a cache"),
        (["Tidy the parser", "Drop old flags"], "feat", "Add a cache"),
        (["tidy the parser", "drop old flags", "README typos"], "feat", "add a cache"),
        (["Tidy the parser.", "Drop old flags. (#7)"], "feat", "Add a cache."),
        (["fix: stop a leak", "chore: tidy"], "feat", "feat: add a cache"),
        (["docs: explain flags", "test: cover flags"], "feat", "feat: add a cache"),
        (["fix: Stop a leak", "chore: Tidy up"], "feat", "feat: Add a cache"),
        (["Fix: Stop a leak", "Chore: Tidy up"], "feat", "Feat: Add a cache"),
        (["feature: allow flags", "bugfix: stop a leak"], "feat", "feature: add a cache"),
        (["hotfix: stop a leak", "hotfix: stop a crash"], "fix", "fix: add a cache"),
        (["BUG: stop a leak", "DOC: explain flags"], "feat", "ENH: add a cache"),
        (["MNT tidy up", "FIX stop a leak", "DOC explain flags"], "fix", "FIX add a cache"),
        (["[BUGFIX] Stop a leak", "[TASK] Tidy up", "[TASK] Drop flags"], "fix", "[BUGFIX] Add a cache"),
        (["[BUGFIX] Stop a leak", "[TASK] Tidy up", "[TASK] Drop flags"], "ci", "[TASK] Add a cache"),
        (["🐛 Stop a leak", "💄 Polish the page"], "feat", "✨ Add a cache"),
        (["🐛 Stop a leak", "🔥 Drop flags"], "refactor", "♻\ufe0f Add a cache"),
        ([":bug: stop a leak", ":memo: explain flags"], "feat", ":sparkles: add a cache"),
        (["🐛 fix: stop a leak", "📝 docs: explain flags"], "feat", "✨ feat: add a cache"),
        (["fix: 🐛 stop a leak", "docs: 📝 explain flags"], "feat", "feat: ✨ add a cache"),
        (["fix: 修复解析器", "feat: 添加缓存"], "feat", "feat: add a cache"),
        (["Tidy up"] * 30 + ["fix: stop a leak"] * 20, "feat", "feat: add a cache"),
        (["Tidy up"] + [("chore(deps): bump it", "x.lock", "renovate[bot]")] * 70, "feat", "Add a cache"),
        (["fix: stop a leak", 'Revert "fix: stop a leak"', "1.2.0", "fixup! x"], "feat", "feat: add a cache"),
    ],
)
def test_follows_the_history(repo, history, type_, expected):
    write_history(repo, history)
    assert style_of(repo).subject("add a cache", type_) == expected


def test_a_name_keeps_its_case():
    assert Style().subject("load_config takes a path", "fix") == "load_config takes a path"
    assert Style(capital=False).subject("HttpClient takes a path", "fix") == "HttpClient takes a path"


SCOPED = [
    *[("fix(http): stop a leak", "src/net/client.py"), ("feat(ui): show flags", "web/page.js")] * 3,
    ("fix(zebra): count stripes", "tools/once.py"),
    ("fix(ABC-1): count spots", "tools/other.py"),
]


@pytest.mark.parametrize(
    ("path", "prefix"),
    [
        ("src/net/client.py", "fix(http)"),
        ("src/net/server.py", "fix(http)"),
        ("web/page.js", "fix(ui)"),
        ("elsewhere/new.py", "fix"),
        ("tools/once.py", "fix"),
        ("tools/other.py", "fix"),
    ],
)
def test_a_scope_comes_with_its_paths(repo, path, prefix):
    write_history(repo, SCOPED)
    assert style_of(repo, path).subject("add a cache", "fix") == f"{prefix}: add a cache"


@pytest.mark.parametrize("form", ["{}: ", "[{}] "])
def test_areas(repo, form):
    areas = [("unix", "src/unix/fs.c"), ("win", "src/win/fs.c"), ("doc", "doc/fs.rst")] * 2
    write_history(repo, [(f"{form.format(area)}close files", path) for area, path in areas])
    assert style_of(repo, "src/win/tcp.c").subject("add a cache", "feat") == f"{form.format('win')}add a cache"
    assert style_of(repo, "doc/fs.rst").subject("add a cache", "docs") == f"{form.format('doc')}add a cache"
    assert style_of(repo, "tools/x.c").subject("add a cache", "feat") == "add a cache"


@pytest.mark.parametrize(
    ("earlier", "branch", "subject", "body"),
    [
        ("ABC-1: Stop a leak", "feature/ABC-42-cache", "ABC-42: Add a cache", ""),
        ("[ABC-1] Stop a leak", "abc-42_cache", "[ABC-42] Add a cache", ""),
        ("ABC-1 fix: stop a leak", "OPS-7", "OPS-7 feat: add a cache", ""),
        ("fix(ABC-1): stop a leak", "ABC-42", "feat(ABC-42): add a cache", ""),
        ("fix: ABC-1 Stop a leak", "ABC-42", "feat: ABC-42 Add a cache", ""),
        ("Stop a leak (ABC-1) (#9)", "ABC-42", "Add a cache (ABC-42)", ""),
        ("Stop a leak\n\nJira: ABC-1", "ABC-42", "Add a cache", "Jira: ABC-42"),
        ("Stop a leak\n\nFixes #1", "fix/42-cache", "Add a cache", "Refs #42"),
        ("#1 Stop a leak", "issue-42", "#42 Add a cache", ""),
        ("ABC-1: Stop a leak", "main", "Add a cache", ""),
        ("ABC-1: Stop a leak", "node-20", "Add a cache", ""),
        ("ABC-1: Stop a leak", "use-UTF-8", "Add a cache", ""),
        ("#1 Stop a leak", "release/2.1", "Add a cache", ""),
        ("Stop a leak (#1)", "42-cache", "Add a cache", ""),
        ("Stop a leak\n\nPull-Request: #1", "42-cache", "Add a cache", ""),
        ("Stop a leak", "ABC-42", "Add a cache", ""),
    ],
)
def test_the_branch_ticket_goes_where_history_puts_it(repo, earlier, branch, subject, body):
    write_history(repo, [earlier] * 3)
    style = style_of(repo, branch=branch)
    assert (style.subject("add a cache", "feat"), style.body([], "feat")) == (subject, body)


@pytest.mark.parametrize(
    ("name", "text"),
    [(".commitlintrc.yml", ""), ("commitlint.config.mjs", ""), ("package.json", '{"commitlint": {"extends": []}}')],
)
def test_a_commitlint_config_means_conventional(repo, name, text):
    write_history(repo, ["ABC-1: Stop a leak."] * 3)
    (repo.path / name).write_text(text)
    assert style_of(repo, branch="ABC-2").subject("add a cache", "feat") == "feat: add a cache (ABC-2)"
    assert style_of(repo, style="plain").subject("add a cache", "feat") == "Add a cache."


@pytest.mark.parametrize(
    ("style", "expected"),
    [("plain", "Add it"), ("conventional", "feat: add it"), ("gitmoji", "✨ Add it"), ("numpy", "ENH: Add it")],
)
def test_the_setting_overrules_the_history(repo, style, expected):
    write_history(repo, ["Feature: Allow flags"] * 3)
    assert style_of(repo, style=style).subject("add it", "feat") == expected


def test_a_long_scope_and_ticket_give_way():
    style = Style("conventional", scope="s" * 30, ticket=Ticket("ABC-1", "end", " ({})"), capital=False, max_length=32)
    assert (style.subject("add a cache", "feat"), style.body([], "feat")) == ("feat: add a cache", "Refs: ABC-1")


def strict_messages(count):
    words = [
        "add",
        "Fix",
        "README",
        "HttpClient",
        "x" * 120,
        "v1.2.",
        "(a):",
        "é",
        "Éa",
        "解析",
        "`b`",
        "to",
        "\t",
        "it.",
    ]
    rng = random.Random(3)
    for _ in range(count):
        style = Style(
            "conventional",
            capital=False,
            strict=True,
            scope=rng.choice(["", "api", "a/very-long-scope-name-here"]),
            breaking=rng.random() < 0.2,
            ticket=rng.choice([None, Ticket("ABC-1", "end", " ({})"), Ticket("#1", "trailer", "Refs {}")]),
            max_length=rng.randint(30, 100),
        )
        texts = [" ".join([*rng.choices(words, k=rng.randint(0, 20)), "now."]) for _ in range(rng.randint(1, 3))]
        type_ = rng.choice(TYPES)
        yield style, f"{style.subject(texts[0], type_)}\n\n{style.body(texts[1:], type_)}".strip()


def test_any_text_passes_commitlint_within_the_length():
    for style, message in strict_messages(1000):
        assert broken_rules(message) == [], message
        assert len(message.partition("\n")[0]) <= style.max_length


@pytest.mark.parametrize(
    ("text", "type_", "subject"),
    [
        ("fix the age check", "fix", "fix: the age check"),
        ("fix and test the cache", "fix", "fix: fix and test the cache"),
        ("fix tests", "fix", "fix: fix tests"),
        ("fix a broken link", "docs", "docs: fix a broken link"),
    ],
)
def test_fix_is_not_said_twice(text, type_, subject):
    assert Style("conventional", capital=False).subject(text, type_) == subject
