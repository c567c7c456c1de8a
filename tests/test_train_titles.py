import json

import pytest
from conftest import Repo

import difflore
from difflore import Change, DiffloreError
from difflore.cli.main import main
from difflore.models.bundle import SHIPPED, read_manifest
from difflore.sources.tables import Row
from difflore.training.card import write_card
from difflore.training.corpus import Clone
from difflore.training.scoring.titles import evaluate_titles, rouge_l
from difflore.training.titles.pulls import titled_pulls

RECIPE = 'task = "titles"\n[data]\nrepositories = "list.tsv"\n'


def test_rouge_l_stems_and_keeps_order():
    assert rouge_l("Removed caches", "remove cache") == 100
    assert rouge_l("a b c d", "a c") == pytest.approx(200 / 3)
    assert rouge_l("b a", "a b") == 50
    assert rouge_l("", "a") == 0


def test_evaluation_scores_each_system():
    fields = {
        "source": "<desc> jobs hang. </desc> <cmt> wip </cmt> <cmt> limit retries </cmt> <iss> hang </iss>",
        "reference": "limit retries",
        "outputs": {"other": "limit jobs"},
    }
    result = evaluate_titles([Row(fields, "set", 1)], "set")
    assert result.rouge_l == {"difflore": 100, "first commit": 0, "other": 50}
    assert result.titles == ["Limit retries"]
    for wrong in ({"source": "plain"}, {"outputs": ["a"]}, {"reference": ""}):
        with pytest.raises(DiffloreError, match="set, line 1"):
            evaluate_titles([Row(fields | wrong, "set", 1)], "set")


def test_a_ranker_is_fitted_from_squashed_pull_requests(tmp_path):
    repo = Repo.create(tmp_path / "clones" / "sample")
    repo.commit("Start")
    for number, thing in enumerate(("cache", "queue", "parser"), 1):
        repo.git("switch", "-q", "--detach")
        repo.commit("Sort imports")
        repo.git("update-ref", f"refs/pull/{number}/head", repo.commit(f"Add a faster {thing}"))
        repo.git("switch", "-q", "main")
        repo.commit(f"Add faster {thing} support (#{number})\n\nThe old {thing} was slow.")
    newest = next(titled_pulls(Clone("sample", repo.path, "train")))
    assert (newest.body, newest.commits) == ("The old parser was slow.", ("Sort imports", "Add a faster parser"))

    (tmp_path / "list.tsv").write_text("repo\tsplit\nsample\ttrain\nsample\tdev\n")
    (tmp_path / "toy.toml").write_text(RECIPE)
    a, b = (difflore.train(tmp_path / "toy.toml", tmp_path / name, clones=tmp_path / "clones") for name in "ab")
    assert (a / "ranker.json").read_bytes() == (b / "ranker.json").read_bytes()
    assert "| commits and description | 3 |" in (a / "README.md").read_text()
    pull = Change(commits=newest.commits, kind="pull")
    assert difflore.describe(pull, repo=tmp_path, model=a)[0].title == "Add a faster parser"
    (b / "ranker.json").write_text("{}")
    with pytest.raises(DiffloreError, match="missing or damaged"):
        difflore.describe(pull, repo=tmp_path, model=b)


@pytest.mark.parametrize(
    ("recipe", "source", "problem"),
    [
        (RECIPE, "data", "give --clones"),
        (f"{RECIPE}limit = 5", "clones", "unknown setting 'data.limit'"),
        (RECIPE.replace("titles", "title"), "clones", "one of classifier, embedder, .*titles"),
    ],
)
def test_wrong_recipes(tmp_path, recipe, source, problem):
    (tmp_path / "toy.toml").write_text(recipe)
    with pytest.raises(DiffloreError, match=problem):
        difflore.train(tmp_path / "toy.toml", work=tmp_path / "work", **{source: tmp_path})
    assert not (tmp_path / "work").exists()


def test_the_shipped_card_is_that_of_its_manifest():
    assert (SHIPPED / "titles/README.md").read_text() == write_card(read_manifest(SHIPPED / "titles"))


def test_the_command_scores_titles_without_reading_the_llm_setting(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("DIFFLORE_LLM_URL", "not an address")
    with pytest.raises(DiffloreError):
        difflore.describe(Change(title="Limit retries"), repo=tmp_path)
    (tmp_path / "set.jsonl").write_text(json.dumps({"source": "<cmt> limit retries </cmt>", "reference": "limit jobs"}))
    assert main(["evaluate", str(tmp_path / "set.jsonl")]) == 0
    assert ["difflore", "50.00"] in [line.split() for line in capsys.readouterr().out.splitlines()]
