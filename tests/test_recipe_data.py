"""A run trains and scores on what was named, and says what it passes over."""

import json
from dataclasses import replace

import pytest
from histories import import_history

import difflore
from difflore import Change, DiffloreError
from difflore.cli.main import main
from difflore.models.bundle import SHIPPED
from difflore.training import dataset
from difflore.training.recipe import read_recipe
from difflore.training.recipe_keys import idle_keys


@pytest.fixture(autouse=True)
def clones(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "both.csv").write_text("repo\none\ntwo\n")
    (tmp_path / "one.csv").write_text("repo\none\n")
    return [
        import_history(tmp_path / name, ((f"{('fix', 'feat')[n % 2]}: step", name, f"{n}\n") for n in range(40)))
        for name in ("one", "two")
    ]


@pytest.fixture
def train(tmp_path):
    def run(text, **options):
        """Return how many changes were learned from, the warnings and the card."""
        (tmp_path / "a.toml").write_text(f'task = "fasttext"\n{text}')
        warnings = []
        bundle = difflore.train("a.toml", warn=warnings.append, **options or {"clones": "."})
        examples = json.loads((bundle / "bundle.json").read_text())["examples"]
        return sum(examples.values()), " ".join(warnings), (bundle / "README.md").read_text()

    return run


def test_recipes_share_only_the_same_data(train, clones, tmp_path):
    both, one = 'data.repositories = "both.csv"', 'data.repositories = "one.csv"\ndata.limit = 25'
    assert [train(text)[:2] for text in (both, one, f"seed = 1\n{both}")] == [(80, ""), (25, ""), (80, "")]
    assert sorted(path.name for path in tmp_path.glob("work/mined*")) == ["mined", "mined-2"]
    clones[0].commit("fix: newer", {"new": "1\n"})
    assert train(one)[0] == 25


@pytest.mark.parametrize("recipe_first", [False, True])
def test_a_folder_mined_otherwise_is_kept_and_not_trained_on(train, tmp_path, recipe_first):
    if recipe_first:
        train('data.repositories = "one.csv"')
    difflore.mine(repositories="both.csv", output="work/mined", jobs=1)
    assert train('data.repositories = "one.csv"')[0] == 40
    count, warnings, _ = train('data.repositories = "one.csv"\ndata.limit = 30', data="work/mined")
    assert count == 80
    assert all(f"a.toml: 'data.{key}' has no effect with --data" in warnings for key in ("repositories", "limit"))


def test_whose_labels_count(train, tmp_path):
    rows = []
    for number in range(100):
        source, type_ = ("author", "file", "forge", None)[number // 25], ("fix", "docs")[number % 2]
        row = dataset.Example(Change(f"{number:040}", type_), "r", "train", type=source and type_, label_source=source)
        rows.append(replace(row, author_type=type_) if source == "author" else row)
    dataset.write_part(dataset.to_table(rows), tmp_path / "data/part-1.parquet")
    dataset.write_part(dataset.to_table(rows[25:]), tmp_path / "given/part-1.parquet")
    (tmp_path / "own.csv").write_text(f"sha,type\n{99:040},feat\n")
    (tmp_path / "other.csv").write_text(f"sha,type\n{'f' * 40},feat\n")

    count, warnings, card = train("", data="data")
    assert (count, "50 labels from a file or a forge are not used" in warnings) == (25, True)
    assert "against authors' prefixes" in card
    assert train('source = "authors"', data="data")[:2] == (25, "")
    count, warnings, card = train('source = "given"', data="data")
    assert (count, warnings, "against given labels," in card) == (50, "", True)
    assert train('data.labels = "own.csv"', data="data")[:2] == (76, "")
    assert "holds none of its commits" in train('data.labels = "other.csv"', data="data")[1]
    with pytest.raises(DiffloreError, match=r'prefixes, has 0 labelled changes.*50 labels.*source = "given"'):
        train("", data="given")
    with pytest.raises(DiffloreError, match="examples = 5 draws has 5"):
        train("examples = 5", data="data")


STAGED = """base = { name = "a", licence = "b", vocabulary = 9 }
stages = { source = "given", epochs = 1, learning_rate = 1 }"""


@pytest.mark.parametrize(
    ("task", "text", "idle"),
    [
        ("summariser", 'data.labels = "a"', ["data.labels"]),
        ("fasttext", 'source = "authors"\ndata = { labels = "a", grades = "a" }', ["data.grades", "data.labels"]),
        ("classifier", f'{STAGED}\ndata.subjects = "a"', ["data.subjects", "base.vocabulary"]),
        ("writer", f'{STAGED}\ndata.subjects = "a"\nclassifier.balance = 1', ["classifier"]),
    ],
)
def test_keys_that_a_task_does_not_read(tmp_path, task, text, idle):
    (tmp_path / "a.toml").write_text(f'task = "{task}"\n{text}')
    assert list(idle_keys(read_recipe(tmp_path / "a.toml"), mines=True)) == idle


@pytest.mark.parametrize("key", ["repositories", "labels", "exclude"])
def test_a_missing_table_is_named_with_its_key_and_recipe(train, tmp_path, key):
    with pytest.raises(DiffloreError, match=rf"a\.toml: 'data\.{key}' names .*gone\.tsv, which is no file"):
        train(f'data.{key} = "../gone.tsv"', data="data")
    assert not (tmp_path / "work").exists()


def test_mine_says_what_it_passes_over(capsys):
    assert main(["mine", "--repositories", "both.csv", "-o", "data", "--active", "6", "--dev-share", "0.5"]) == 0
    err = capsys.readouterr().err
    assert all(text in err for text in ("left out one: ", "left out two: ", "--dev-share has no effect on both.csv"))


def test_evaluate_warns_of_training_rows_and_keeps_each_models_plots(train, tmp_path, capsys):
    train('data.repositories = "one.csv"')
    for model in ([], ["--model", "work/a"]):
        assert main(["evaluate", "work/mined", "--plots", "plots", *model]) == 0
        assert "40 of the 40 rows of work" in capsys.readouterr().err
    assert {"mined-category.png", "work-a-mined-category.png"} <= {plot.name for plot in tmp_path.glob("plots/*")}
    with pytest.raises(DiffloreError, match="has no dev split"):
        difflore.evaluate("work/mined", split="dev")


def test_a_writer_is_scored_on_any_set_of_commits(clones, tmp_path):
    difflore.mine("one", output="data", limit=2, jobs=1)
    (tmp_path / "set.csv").write_text(f"repo,sha,type\none,{clones[0].git('rev-parse', 'HEAD')},feat\n")
    results = difflore.evaluate("data", "set.csv", model=SHIPPED / "writer", clones=".")
    assert [[draft.reference for draft in each.drafts] for each in results] == [["step"] * 2, ["step"]]
