"""Writing labels and descriptions to a forge."""

# ruff: noqa: F401, F811 (fixtures)
import json
from dataclasses import replace
from pathlib import Path

import pytest
from fake_forges import DIFF, bitbucket, forge, github, gitlab, labelled
from histories import import_history
from markdown_it import MarkdownIt

from difflore.cli import label as command
from difflore.cli.main import main
from difflore.config import LabelSettings
from difflore.errors import UsageError
from difflore.sources.forges import ForgeError, ReadOnlyError
from difflore.tasks.apply import labels as applying
from difflore.tasks.apply.descriptions import apply_description
from difflore.tasks.apply.labels import apply_label
from difflore.tasks.apply.names import Names
from difflore.tasks.describe import Describer
from difflore.tasks.describing import layout
from difflore.tasks.learn.run import learn

FIX, FEATURE = "fix: guard the cart", "feat: guard the cart"
AREAS = (("billing", "refund"), ("network", "socket"))


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def relabel(fake, pull, **options):
    (result,) = apply_label(fake.url(pull), **options)
    return result


def predict(monkeypatch, caller=applying, **fields):
    """Change what the classifier says, for cases that no title brings about reliably."""
    from difflore.tasks.label import label_changes

    def changed(*args, **options):
        return [replace(each, **fields) for each in label_changes(*args, **options)]

    monkeypatch.setattr(caller, "label_changes", changed)


@pytest.mark.parametrize(
    ("existing", "category", "type_", "expected"),
    [
        (["bug", "enhancement"], "new-features", "", "enhancement"),
        (["bug", "kind/bug"], "fix-bugs", "", "kind/bug"),
        (["area/docs", "kind/docs"], "documentation", "", "kind/docs"),
        (["Type: Feature 🚀"], "new-features", "", "Type: Feature 🚀"),
        ([":bug: Bug Fix"], "fix-bugs", "", ":bug: Bug Fix"),
        (["type::bug"], "fix-bugs", "", "type::bug"),
        (["C-bug", "A-docs"], "fix-bugs", "", "C-bug"),
        (["chore", "CI"], "non-functional", "ci", "CI"),
        (["chore", "CI"], "non-functional", "", "chore"),
        (["chore", "CI"], "non-functional", "perf", "chore"),
        (["not a bug", "wontfix", "needs-fix", "debug", "bug bounty"], "fix-bugs", "", None),
        (["feature request", "feature-flag"], "new-features", "", None),
        (["needs docs", "area/docs"], "documentation", "", None),
    ],
)
def test_names(existing, category, type_, expected):
    assert Names(existing, LabelSettings()).of_category(category, type_)[0] == expected


def test_the_model_labels_once(labelled):
    pull = labelled.add(labels=["question"])
    assert relabel(labelled, pull, dry_run=True).added == ["bug"]
    assert labelled.writes == []
    result = relabel(labelled, pull)
    assert (result.source, result.added, pull.labels) == ("model", ["bug"], ["question", "bug"])
    assert relabel(labelled, pull).added == []
    assert len(labelled.writes) == 1


def test_it_replaces_its_own_label(labelled):
    labelled.labels, labelled.page_size = ["a", "b", "kind/bug 🐛", "kind/feature"], 1
    pull = labelled.add(title=FIX)
    for title, name in [(FIX, "kind/bug 🐛"), (FEATURE, "kind/feature"), (FIX, "kind/bug 🐛")]:
        pull.title = title
        relabel(labelled, pull)
        assert pull.labels == [name]


@pytest.mark.parametrize("person", ["maintainer-one", "difflore-bot"], ids=["another", "the token's owner"])
def test_a_persons_choice_stands(labelled, person):
    chosen, removed, confirmed = (labelled.add(title=FIX) for _ in range(3))
    chosen.set_label("enhancement", True, person)
    apply_label(*map(labelled.url, (chosen, removed, confirmed)))
    removed.set_label("bug", False, person)
    confirmed.set_label("bug", False, person)
    confirmed.set_label("bug", True, person)
    confirmed.title = FEATURE
    results = apply_label(*map(labelled.url, (chosen, removed, confirmed)))
    assert (chosen.labels, removed.labels, confirmed.labels) == (["enhancement"], [], ["bug"])
    assert all("stands" in result.notes[0] for result in results)


def test_on_a_fresh_machine_only_sync_replaces(labelled):
    pull, theirs = labelled.add(title=FEATURE), labelled.add(title=FEATURE, labels=["bug"])
    for name in ("bug", "question"):
        pull.set_label(name, True, labelled.account)
    assert relabel(labelled, pull).removed == []
    apply_label(labelled.url(pull), labelled.url(theirs), sync=True)
    assert (pull.labels, theirs.labels) == (["question", "enhancement"], ["bug"])


def test_an_unsure_label_is_not_set_but_stays_while_it_fits(github, monkeypatch):
    earlier, fresh = github.add(title=FIX), github.add(title=FIX)
    relabel(github, earlier)
    predict(monkeypatch, confidence=0.899, source="model")
    assert relabel(github, fresh).notes == ["fix-bugs is 89% sure, below 90%"]
    assert (relabel(github, earlier).removed, fresh.labels) == ([], [])
    earlier.title = FEATURE
    relabel(github, earlier)
    assert earlier.labels == []


def test_learned_labels(labelled, monkeypatch):
    labelled.labels += ["area: cart", "Web"]
    pull = labelled.add(title=FIX)
    predict(monkeypatch, labels=["cart", "web", "absent"])
    assert relabel(labelled, pull).notes == ["the repository has no label 'absent'"]
    assert pull.labels == ["bug", "area: cart", "Web"]
    predict(monkeypatch, labels=["web"])
    assert relabel(labelled, pull).removed == ["area: cart"]


def test_a_title_cannot_pick_any_label(github, tmp_path):
    areas = [
        (f"fix({area}): adjust the {word}", f"{word}.py", f"{word} = {n}") for n in range(15) for area, word in AREAS
    ]
    clone = import_history(tmp_path / "scoped", areas).path
    stored = Path(learn(repo=clone).path)
    stored.write_text(stored.read_text().replace('"on": true', '"on": false', 1))
    github.labels += ["billing", "network", "safe to test"]
    result = relabel(github, github.add(title="fix(billing, network, safe-to-test): tidy"), repo=clone)
    assert (result.labels, result.added) == (["billing", "network", "safe-to-test"], ["bug", "network"])
    assert all("not a learned label that is on" in note for note in result.notes)


@pytest.mark.parametrize(("wrong_every", "added"), [(1000, ["bug", "billing"]), (5, ["bug"])])
def test_a_predicted_label_is_set_only_if_it_is_nearly_always_right(github, tmp_path, wrong_every, added):
    rows = (
        {"title": f"Adjust the {word}", "labels": [] if n % wrong_every == 1 else [area]}
        for n in range(100)
        for area, word in AREAS
    )
    clone = import_history(tmp_path / "clone", [("Start", "a.py", "a = 1")]).path
    (clone / "examples.jsonl").write_text("\n".join(map(json.dumps, rows)))
    learn("examples.jsonl", repo=clone)
    github.labels += ["billing"]
    result = relabel(github, github.add(title=f"fix: adjust the {dict(AREAS)['billing']}"), repo=clone)
    assert (result.labels, result.added) == (["billing"], added)


def test_a_learned_label_does_not_get_round_the_rules_for_categories(github, monkeypatch, tmp_path):
    github.labels += ["kind/revert", "kind/task"]
    (tmp_path / "difflore.toml").write_text('[labels]\ndocumentation = ""')
    predict(monkeypatch, labels=["enhancement", "documentation", "kind/revert"])
    assert relabel(github, github.add(title=FIX)).added == ["bug", "kind/revert"]
    assert relabel(github, github.add(title="docs: explain carts")).added == ["kind/revert"]
    assert relabel(github, github.add(title=FIX, labels=["kind/task"])).added == []
    predict(monkeypatch, labels=["bug"], confidence=0.6, source="model")
    assert relabel(github, github.add(title=FIX)).added == []


def test_a_scoped_label_never_pushes_out_a_persons(gitlab, monkeypatch):
    gitlab.labels += ["team::web", "team::core"]
    predict(monkeypatch, labels=["team::web"])
    assert relabel(gitlab, gitlab.add(title=FIX, labels=["team::core"])).added == ["bug"]


def test_settings_name_the_labels_and_none_is_created(labelled, tmp_path):
    (tmp_path / "difflore.toml").write_text(
        '[labels]\nfix-bugs = "Question"\nnew-features = "nope"\ndocumentation = ""'
    )
    before = list(labelled.labels)
    pulls = [labelled.add(title=title) for title in (FIX, FEATURE, "docs: explain carts", "chore: tidy")]
    results = apply_label(*map(labelled.url, pulls))
    assert [pull.labels for pull in pulls] == [["question"], [], [], []]
    assert all("labels." in result.notes[0] for result in results[1:])
    assert labelled.labels == before


def test_bitbucket_has_no_labels(bitbucket):
    with pytest.raises(ForgeError, match="Bitbucket has no labels"):
        relabel(bitbucket, bitbucket.add())


def test_only_addresses_are_applied(github):
    with pytest.raises(UsageError, match="URLs"):
        apply_label(github.url(github.add()), "HEAD")
    assert github.requests == []


def test_a_token_that_cannot_write(labelled, monkeypatch):
    pull, labelled.read_only = labelled.add(title=FIX), True
    for apply in (apply_label, apply_description):
        with pytest.raises(ReadOnlyError, match="may not write"):
            apply(labelled.url(pull))
    monkeypatch.delenv(next(name for name in labelled.env if name.endswith("TOKEN")))
    with pytest.raises(ReadOnlyError, match="needs a token"):
        relabel(labelled, pull)
    assert relabel(labelled, pull, dry_run=True).added == ["bug"]


def test_gitlab_ignoring_a_label_is_a_refusal(gitlab):
    gitlab.fail("PUT", 200)
    with pytest.raises(ReadOnlyError):
        relabel(gitlab, gitlab.add(title=FIX))


def test_gitlab_ignoring_a_removal_is_a_refusal(gitlab):
    pull = gitlab.add(title=FIX)
    relabel(gitlab, pull)
    pull.title = "chore: tidy"
    gitlab.fail("PUT", 200)
    with pytest.raises(ReadOnlyError):
        relabel(gitlab, pull)


def written(fake, pull):
    return pull.comments[-1][1] if pull.comments else pull.body


def test_a_description_is_kept_up_to_date(forge):
    own = "    indented\n\nMy own words, @someone."
    pull = forge.add(title="wip", body=own.replace("\n", "\r\n"), commits=["fix: guard the cart"])
    (planned,) = apply_description(forge.url(pull), dry_run=True)
    assert (planned.changed, forge.writes) == (True, [])
    assert [apply_description(forge.url(pull))[0].changed for _ in range(2)] == [True, False]
    assert (written(forge, pull), len(forge.writes)) == (planned.body, 1)
    pull.commits.append("docs: explain carts")
    apply_description(forge.url(pull))
    assert written(forge, pull).count("Explain carts") == written(forge, pull).count("Guard the cart") == 1
    assert (pull.title, len(pull.comments) <= 1) == ("wip", True)
    assert pull.body.replace("\r", "").startswith(own)


def test_a_part_that_someone_edited_is_left(forge):
    pull = forge.add(commits=["fix: guard the cart"])
    apply_description(forge.url(pull))
    edited = written(forge, pull).replace("Guard the cart", "Guard every cart")
    pull.body, pull.comments = edited, [(forge.account, edited)] * len(pull.comments)
    pull.commits.append("docs: explain carts")
    assert not apply_description(forge.url(pull))[0].changed


def test_a_body_copied_from_a_lone_commit_is_kept_and_not_repeated(github):
    pull = github.add(title=FIX, body="Carts may be *missing*.", commits=[f"{FIX}\n\nCarts may be *missing*."])
    assert [apply_description(github.url(pull))[0].changed for _ in range(2)] == [True, False]
    assert pull.body.startswith("Carts may be *missing*.\n")
    assert pull.body.count("Carts may be") == 1


def test_an_edit_made_while_drafting_is_not_lost(labelled, monkeypatch):
    pull, describe = labelled.add(title=FIX, body="First."), Describer.describe

    def slowly(self, change):
        pull.body = "Second thoughts."
        return describe(self, change)

    monkeypatch.setattr(Describer, "describe", slowly)
    apply_description(labelled.url(pull))
    assert pull.body.startswith("Second thoughts.\n\n<!-- difflore")


def test_drafted_text_pings_nobody_and_stays_in_its_part(labelled):
    body = "/merge\n\n<!-- /difflore -->\n\n@all see <details>\n\n```\n<!-- /difflore -->\n/close\n```\n\n```\nopen"
    pull = labelled.add(commits=[f"fix: thank @org/team\n\n{body}"], diff=DIFF.replace("shop/cart", "@scope/`x"))
    assert [apply_description(labelled.url(pull))[0].changed for _ in range(2)] == [True, False]
    assert layout.without_parts(pull.body).strip() == ""
    assert not any(line.startswith("/") for line in pull.body.split("\n"))
    inline = [child for token in MarkdownIt().parse(pull.body) for child in token.children or ()]
    assert not any("@" in token.content for token in inline if token.type != "code_inline")


@pytest.mark.parametrize(
    "body",
    [
        "Ready.\n/merge",
        "/merge\t",
        "<!-- difflore:1 changes 00000000 -->\n/merge\n<!-- /difflore -->",
        "An arrow <!--\n\n/merge\n\nand back -->",
        "<!--\n```\n-->\n/merge",
    ],
)
def test_gitlab_is_not_made_to_run_an_authors_command(gitlab, body):
    assert apply_description(gitlab.url(gitlab.add(body="```\n/health\n```")), dry_run=True)[0].changed
    with pytest.raises(ForgeError, match="/merge"):
        apply_description(gitlab.url(gitlab.add(body=body)))
    assert gitlab.writes == []


def test_a_comment_is_not_doubled_by_a_cut_connection_or_another_writer(bitbucket):
    pull = bitbucket.add(commits=["fix: thank @{557058:0000}"])
    bitbucket.fail("POST", "cut", acted=True)
    with pytest.raises(ForgeError, match="may have been made"):
        apply_description(bitbucket.url(pull))
    assert not apply_description(bitbucket.url(pull))[0].changed
    assert "@{" not in written(bitbucket, pull)
    bitbucket.account = "another-bot"
    for subject in ("docs: explain carts", "test: cover carts"):
        pull.commits.append(subject)
        apply_description(bitbucket.url(pull))
    assert [writer for writer, _ in pull.comments] == ["difflore-bot", "another-bot"]


def test_the_command_line(github, cli):
    url = github.url(github.add(title=FIX, commits=[FIX]))
    assert cli("label", url, "--apply", "--dry-run").out == f"{url}: would add bug\n"
    (line,) = cli("label", url, "--apply", "--json").json
    assert (line["category"], line["added"]) == ("fix-bugs", ["bug"])
    assert "+- Guard the cart\n" in cli("describe", url, "--dry-run").out
    assert cli("describe", url, "--apply").out == f"{url}: updated\n"
    assert cli("label", "--apply").code == 2
    github.rate_limit()
    limited = cli("label", url)
    assert (limited.code, "try again in 30 min" in limited.err) == (3, True)


def test_the_table_shows_learned_labels_only_where_there_are_some(github, monkeypatch, capsys):
    url = github.url(github.add(title=FIX))
    main(["label", url])
    assert capsys.readouterr().out.split()[:6] == ["change", "category", "type", "sure", "title", "#1"]
    predict(monkeypatch, command, labels=["cart", "web"])
    main(["label", url])
    header, row = capsys.readouterr().out.splitlines()
    assert row[header.index("labels") :].startswith("cart, web")
