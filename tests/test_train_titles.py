import pytest
from conftest import Repo

from difflore import DiffloreError
from difflore.models.title_ranker import load_ranker
from difflore.sources.tables import Row
from difflore.tasks.describing.candidates import candidates_of
from difflore.tasks.describing.statements import statements_of
from difflore.training.corpus import Clone
from difflore.training.evaluate_titles import evaluate_titles, rouge_l
from difflore.training.titled_pulls import titled_pulls
from difflore.training.train_titles import train_titles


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
    manifests = [train_titles(tmp_path / "list.tsv", tmp_path / "clones", tmp_path / name) for name in "ab"]
    assert (tmp_path / "a/ranker.json").read_bytes() == (tmp_path / "b/ranker.json").read_bytes()
    assert manifests[0]["scores"]["commits and description"]["rows"] == 3
    statements = statements_of("", newest.commits)
    assert load_ranker(tmp_path / "a").best(candidates_of(statements), statements).text == "add a faster parser"
