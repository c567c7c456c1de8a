"""Learning a repository's own labels from scopes, files and pull requests."""

# ruff: noqa: F401, F811 (fixtures)
import json
import random
import subprocess
import sys
import zlib
from dataclasses import replace

import numpy as np
import pytest
from fake_forges import github, gitlab, labelled
from histories import import_history

import difflore
from difflore import Change, DiffloreError
from difflore.cli.main import main
from difflore.diffs.patch import parse_diff
from difflore.models import labeller_fit
from difflore.models.labeller_fit import HALVINGS, PENALTY, fit
from difflore.models.labeller_input import NAMED, Input, build_input, split_scopes
from difflore.tasks.learn.run import learn

# No label is named in its own paths or words, so each has to be learned.
AREAS = {
    "billing": ("shop/money/invoice.py", "tax refund amount currency"),
    "network": ("shop/wire/socket.py", "retry timeout packet buffer"),
    "screens": ("shop/paint/button.py", "colour layout margin theme"),
}
FILE = ".difflore/labels.json"


def edits(count=60, seed=1):
    """Yield an area, a title, a path and a line of code."""
    chance = random.Random(seed)
    for number in range(count):
        area = chance.choice(list(AREAS))
        first, second = chance.sample(AREAS[area][1].split(), 2)
        yield area, f"adjust the {first}", AREAS[area][0], f"{first} = {second}({number})"


def diff(*files):
    return "".join(f"diff --git a/{p} b/{p}\n--- a/{p}\n+++ b/{p}\n@@ -0,0 +1 @@\n+{line}\n" for p, line in files)


def change(area, title="fix: tweak it"):
    return Change(title=title, files=parse_diff(diff((AREAS[area][0], "x = 1"))).files)


def records(count=60):
    return [{"title": title, "diff": diff(file), "labels": [area]} for area, title, *file in edits(count)]


def save(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def labels(folder, *changes, **options):
    return [each.labels for each in difflore.label(*changes, repo=folder, **options)]


def switched_on(result):
    return {each.label for each in result.labels if each.on}


@pytest.fixture
def scoped(tmp_path):
    return import_history(tmp_path / "scoped", [(f"fix({area}): {title}", *file) for area, title, *file in edits()])


@pytest.fixture
def stored(repo):
    learn(save(repo.path / "examples.jsonl", records()), repo=repo.path)
    return repo.path / FILE


def test_scopes_are_learned_and_given_from_any_folder(scoped, cli):
    (inner := scoped.path / "inner").mkdir()
    assert labels(inner, change("billing")) == [[]]
    scores = cli("learn", "-C", inner, "--json").json
    assert {(each["label"], each["on"], each["precision"], each["recall"]) for each in scores} == {
        (area, True, 1, 1) for area in AREAS
    }
    assert sum(each["tested"] for each in scores) == 12
    assert (scoped.path / FILE).is_file()
    assert labels(inner, *map(change, AREAS)) == [[area] for area in AREAS]
    (given,) = cli("label", "-C", inner, "-", "--json", stdin=diff((AREAS["network"][0], "x = 1")).encode()).json
    assert (given["labels"], given["source"]) == (["network"], "model")


def test_an_authors_scope_wins_unless_ignored(scoped):
    learn(repo=scoped.path)
    titles = "fix(Screens): a", "fix(new, screens): a", "screens: a", "Note: a"
    changes = [change("billing", title) for title in titles]
    assert labels(scoped.path, *changes) == [["screens"], ["new", "screens"], ["screens"], ["billing"]]
    assert labels(scoped.path, *changes, ignore_prefix=True) == [["billing"]] * 4


def test_a_change_unlike_any_example_gets_no_label(stored):
    strange = Change(title="ci: rotate keys", files=parse_diff(diff(("deploy/keys.yml", "age: 3"))).files)
    assert labels(stored.parent.parent, strange, Change()) == [[], []]


@pytest.mark.parametrize(
    ("title", "scopes", "rest"),
    [
        ("feat(API)!: add it", ["api"], "add it"),
        ("✨ imp(a, b): add it", ["a", "b"], "add it"),
        ("net/http: add it", ["net/http"], "add it"),
        ("[Parser] fix: add it", ["parser"], "add it"),
        ("fix(*): add it", [], "add it"),
        ("WIP: add it", [], "add it"),
        ("docs: add it", [], "add it"),
        ("Add it: soon", [], "Add it: soon"),
    ],
)
def test_scopes_are_read(title, scopes, rest):
    assert split_scopes(title) == (scopes, rest)


def test_scopes_never_reach_the_model():
    def read(scope):
        message = f"fix({scope}): tweak it"
        body = f"* {message}\n* imp({scope}): more\n{scope}: again"
        return build_input(replace(change("billing", message), body=body, commits=(message,), branch=scope))

    first, second = read("network"), read("screens")
    assert all(map(np.array_equal, first.features, second.features))
    assert first.mentions == second.mentions


def test_a_forecast_owes_nothing_to_its_own_or_later_labels():
    inputs = [build_input(change(area, title)) for area, title, _, _ in edits(30)]
    truth = np.array([[area == each for each in AREAS] for area, *_ in edits(30)])
    flipped = np.concatenate([truth[:20], ~truth[20:]])
    before, after = (labeller_fit.fit(inputs, each, list(AREAS))[1] for each in (truth, flipped))
    assert np.allclose(before[:21], after[:21])
    assert not np.allclose(before[21:], after[21:])


def test_the_newest_commits_are_held_out_whatever_the_order_of_rows(scoped):
    ids = scoped.git("rev-list", "--reverse", "HEAD").split()
    areas = [area for area, *_ in edits()]
    swapped = {"billing": "network", "network": "billing"}
    areas[48:] = [swapped.get(area, area) for area in areas[48:]]
    rows = [{"id": id_[:10], "labels": area} for id_, area in zip(ids, areas, strict=True)]
    random.Random(1).shuffle(rows)
    result = learn(save(scoped.path / "examples.jsonl", rows), repo=scoped.path)
    assert {each.label: each.recall for each in result.labels} == {"billing": 0, "network": 0, "screens": 1}


@pytest.mark.parametrize("seed", range(3))
def test_several_labels_at_once_and_none_that_says_nothing(tmp_path, seed):
    chance, rows = random.Random(seed), []
    for area, title, *file in edits(200, seed):
        files, names = [file], [f"area/{area}"]
        if chance.random() < 0.3:
            files, names = [file, ("db/0001.sql", "alter table")], [*names, "migration"]
        names += [name for name, share in (("approved", 0.9), ("urgent", 0.3)) if chance.random() < share]
        rows.append({"title": title, "diff": diff(*files), "labels": names})
    result = learn(save(tmp_path / "examples.jsonl", rows), repo=tmp_path)
    assert switched_on(result) == {"migration", *(f"area/{area}" for area in AREAS)}
    both = Change(
        title="fix: it", files=parse_diff(diff((AREAS["network"][0], "retry"), ("db/0001.sql", "alter"))).files
    )
    given = labels(tmp_path, both, change("screens"), replace(both, title="fix(billing): it"))
    assert list(map(set, given)) == [{"area/network", "migration"}, {"area/screens"}, {"area/billing", "migration"}]


def test_nothing_is_written_when_nothing_is_predictable(stored):
    before, chance = stored.read_bytes(), random.Random(0)
    rows = [row | {"labels": chance.choice("abcd")} for row in records(200)]
    folder = stored.parent.parent
    result = learn(save(folder / "noise.jsonl", rows), repo=folder)
    assert (switched_on(result), result.path, stored.read_bytes()) == (set(), None, before)


def test_files_in_other_forms_give_the_same_bytes(stored):
    folder, expected = stored.parent.parent, stored.read_bytes()
    lines = [f'{row["title"]};"{row["diff"]}";" {row["labels"][0]} , "' for row in records()]
    lines = ["\n".join(lines).replace(" billing ", "\uff42\uff49LLING", 1)]
    (folder / "examples.csv").write_text("\r\n".join(["Title;Diff;Labels", *lines, ";;"]), "utf-16", newline="")
    stored.unlink()
    command = [sys.executable, "-X", "importtime", "-m", "difflore", "-C", folder, "learn", "examples.csv"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert stored.read_bytes() == expected
    assert not {"torch", "scipy", "sklearn", "httpx"} & set(imports.split())


def test_an_export_gives_one_example_a_judged_change(scoped):
    ids = scoped.git("rev-list", "--reverse", "HEAD").split()
    rows = [
        {"id": id_, "type": "fix", "labels": [area] if place > 9 else None, "annotator": name, "action": "label"}
        for place, (id_, (area, *_)) in enumerate(zip(ids, edits(), strict=True))
        for name in ("annotator-a", "annotator-b")
    ]
    result = learn(save(scoped.path / "export.jsonl", rows), repo=scoped.path)
    assert (result.examples, switched_on(result)) == (50, set(AREAS))


def test_the_file_holds_no_text_of_a_change(tmp_path):
    rows = records()
    rows[7]["diff"] = diff(("secrets.env", "swordfish"))
    learn(save(tmp_path / "examples.jsonl", rows), repo=tmp_path)
    text = (tmp_path / FILE).read_text()
    hashed = {word: f"{zlib.crc32(f'edited {word}'.encode()) % 2**24:06x}" for word in ("swordfish", "refund")}
    assert hashed["refund"] in text
    assert not any(word in text for word in ("swordfish", hashed["swordfish"], "refund", "invoice"))


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        ([], "found 0 examples"),
        (records(19), "found 19 examples"),
        ([{"title": "a", "label": "b"}], "'labels' is missing"),
        ([{"title": "a", "labels": [1]}], "line 1: 'labels' must be a list"),
        ([{"title": "a", "labels": ["\x1b[2J"]}], "one line"),
        ([{"id": "a" * 40, "labels": ["b"]}], "not the id of a commit"),
        ([{"title": "a", "labels": []}] * 20, "no label is used often enough"),
    ],
)
def test_bad_examples(repo, rows, problem):
    with pytest.raises(DiffloreError, match=problem):
        learn(save(repo.path / "examples.jsonl", rows), repo=repo.path)
    assert not (repo.path / FILE).exists()


def test_examples_that_share_nothing(tmp_path):
    rows = [{"title": "?", "labels": ["ab"[number % 2]]} for number in range(20)]
    assert learn(save(tmp_path / "examples.jsonl", rows), repo=tmp_path).path is None


def test_mistakes_on_the_command_line(staged, capsys, monkeypatch):
    monkeypatch.chdir(staged.path)
    assert main(["learn"]) == 3
    assert "found 0 commits with a scope" in capsys.readouterr().err
    assert main(["learn", "--pulls", "examples.csv"]) == 2


def first_label(**fields):
    return lambda content: content | {"labels": [content["labels"][0] | fields]}


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        (lambda content: "<<<<<<< HEAD", "not a file of learned labels .line 1"),
        (lambda content: "[" * 100_000, "not a file of learned labels"),
        (lambda content: " " * 2**22, "over the limit"),
        (lambda content: content | {"format": 2}, "another version"),
        (lambda content: content | {"input_version": 0}, "another version"),
        (lambda content: content | {"labels": content["labels"] * 2}, "different names"),
        (first_label(weights="00ff00+1 nan"), "weights are damaged"),
        (first_label(name="a\nb"), "one line"),
        (first_label(floor=float("nan")), "floor"),
        (first_label(on="yes"), "true or false"),
    ],
)
def test_a_damaged_file_is_a_clear_error(stored, damage, problem):
    content = damage(json.loads(stored.read_text()))
    stored.write_text(content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(DiffloreError, match=f"{problem}.*run difflore learn again"):
        labels(stored.parent.parent, change("billing"))


def test_a_label_can_be_turned_off_by_hand(stored):
    stored.write_text(stored.read_text().replace("true", "false", 1).replace("\n", "\r\n"), "utf-8-sig", newline="")
    assert labels(stored.parent.parent, change("billing"), change("network")) == [[], ["network"]]


def test_a_link_out_of_the_repository_is_not_written_through(scoped, tmp_path):
    (tmp_path / "outside").mkdir()
    (scoped.path / ".difflore").symlink_to(tmp_path / "outside")
    with pytest.raises(DiffloreError, match="leads out"):
        learn(repo=scoped.path)
    assert not list((tmp_path / "outside").iterdir())


def test_labelling_without_a_learned_file_loads_no_numpy(staged):
    code = "import sys, difflore; difflore.label(repo=sys.argv[1]); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, staged.path]).returncode == 0


def test_merged_pull_requests_with_labels(labelled, repo):
    labelled.page_size = 10
    for area, title, *file in edits(30):
        labelled.add(title=title, diff=diff(file), labels=[area, "lgtm"], state="merged")
    labelled.add(state="merged")
    labelled.add(labels=["billing"], state="closed")
    result = learn(labelled.repo_url, repo=repo.path)
    assert (result.examples, switched_on(result), labelled.writes) == (30, set(AREAS), [])
    assert labels(repo.path, change("network")) == [["network"]]
    before = (repo.path / FILE).read_bytes()
    labelled.rate_limit("/commits", skip=5)
    with pytest.raises(DiffloreError, match="rate limit"):
        learn(labelled.repo_url, repo=repo.path)
    assert (repo.path / FILE).read_bytes() == before


def test_squashes_in_the_clone_are_not_fetched(github, tmp_path):
    commits = [(f"{title} (#{number})", *file) for number, (_, title, *file) in enumerate(edits(30), 1)]
    commits[0] = ("The last commit of a rebase", *commits[0][1:])
    clone = import_history(tmp_path / "clone", commits)
    clone.git("remote", "add", "origin", github.repo_url)
    for id_, (area, title, *file) in zip(clone.git("rev-list", "--reverse", "HEAD").split(), edits(30), strict=True):
        github.add(title=title, diff=diff(file), labels=[area], state="merged", merge_commit=id_)
    assert switched_on(learn(repo=clone.path, pulls=True)) == set(AREAS)
    assert {each.path.partition("/pulls")[2] for each in github.requests} == {"", "/1", "/1/commits"}


@pytest.mark.parametrize("seed", range(3))
def test_forecasts_are_those_of_a_plain_ridge_regression_on_the_earlier_examples(seed: int) -> None:
    random, count = np.random.default_rng(seed), 150
    matrix = (random.random((count, 300)) < np.geomspace(0.005, 0.9, 300)) * random.random((count, 300), np.float32)
    inputs = [
        Input((row.nonzero()[0].astype(np.uint32), row[row > 0]), {field: {} for field in NAMED}) for row in matrix
    ]
    truth = random.random((count, 2)) < 0.4
    labeller, forecasts = fit(inputs, truth, ["one", "two"])

    uses = (matrix > 0).sum(axis=0)
    scaled = matrix[:, uses > 1] * 2 * (1 + np.log(count / uses[uses > 1])) / (1 + np.log(count))
    products = scaled @ scaled.T
    gram = products + np.diag(PENALTY * 2 ** np.linspace(HALVINGS, 0, count))
    for end in (1, 63, 64, 65, count - 1):
        assert forecasts[end] == pytest.approx(gram[end, :end] @ np.linalg.solve(gram[:end, :end], truth[:end]))
    assert labeller.scores(inputs) == pytest.approx(products @ np.linalg.solve(gram, truth), abs=0.02)
