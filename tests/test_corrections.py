"""An explicit correction wins in `label`, `notes` and `search`; no other annotation changes anything."""

import subprocess
import sys

import pytest
from histories import import_history

import difflore
from difflore.tasks.annotations.queue import Queue
from difflore.tasks.annotations.sources import HistorySource
from difflore.tasks.learn.run import learn

A = "annotator-a"


@pytest.fixture
def ids(repo):
    ids = {
        "prefixed": repo.commit("feat: add the cart", {"cart.py": "def total():\n    pass\n"}),
        "squashed": repo.commit("Add a coupon to the cart (#2)", {"coupon.py": "def coupon():\n    pass\n"}),
    }
    repo.git("checkout", "-q", "-b", "topic")
    ids["inner"] = repo.commit("Add tax to the cart", {"tax.py": "def tax():\n    pass\n"})
    repo.git("checkout", "-q", "main")
    return ids | {"merge": repo.merge("topic", "Merge pull request #3 from someone/topic\n\nAdd tax to the cart")}


def choose(repo, id_, mode="correction", **options):
    queue = Queue(HistorySource(repo.path))
    queue.choose(id_, A, type="fix", mode=mode, **options)
    return queue


def answers(repo, id_):
    """What each of the three commands says of a change."""
    label = next(each for each in difflore.label("HEAD", "HEAD~1", "HEAD~2", repo=repo.path) if each.id == id_)
    entry = next(each for each in difflore.notes(repo=repo.path)[0].entries if each.id == id_)
    found = id_ in [hit.id for hit in difflore.search("cart", repo=repo.path, category="fix-bugs")]
    return (label.type, label.source), (entry.type, entry.source), found


@pytest.mark.parametrize(
    ("corrected", "asked"), [("prefixed", "prefixed"), ("squashed", "squashed"), ("merge", "merge"), ("inner", "merge")]
)
def test_a_correction_wins_over_warm_caches_until_it_is_undone(repo, ids, corrected, asked):
    before = answers(repo, ids[asked])
    assert (before[0][0], before[1][0], before[2]) == ("feat", "feat", False)
    queue = choose(repo, ids[corrected])
    assert answers(repo, ids[asked]) == (("fix", "correction"), ("fix", "correction"), True)
    queue.undo(A)
    assert answers(repo, ids[asked]) == before


@pytest.mark.parametrize("mode", ["blind", "annotation"])
def test_other_annotations_change_nothing(repo, ids, mode):
    before = answers(repo, ids["squashed"])
    choose(repo, ids["squashed"], mode)
    assert answers(repo, ids["squashed"]) == before


def test_a_correction_on_the_command_line_with_its_labels(repo, ids, cli):
    choose(repo, ids["merge"], labels=["billing"])
    (result,) = cli("-C", repo.path, "label", "--json", "--ignore-prefix").json
    assert (result["category"], result["source"], result["labels"]) == ("fix-bugs", "correction", ["billing"])
    assert result["confidence"] == 1


def test_the_model_is_compared_without_corrections(repo, ids):
    (disagreement,) = choose(repo, ids["squashed"]).agreement(A).disagreements
    assert (disagreement.first, disagreement.second) == ("fix", "feat")


def test_without_a_store_label_loads_no_sqlite(repo):
    repo.commit("fix: something")
    code = "import difflore, sys; difflore.label(repo=sys.argv[1]); sys.exit('sqlite3' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, repo.path]).returncode == 0


def test_notes_bear_learned_labels_and_corrected_ones(tmp_path):
    areas = [("billing", "money/invoice.py"), ("guide", "docs/guide.md")] * 20
    commits = [(f"fix({area}): adjust step {n}", path, f"step = {n}") for n, (area, path) in enumerate(areas)]
    repo = import_history(tmp_path / "scoped", commits)

    def labels():
        return {entry.id: list(entry.labels) for entry in difflore.notes(repo=repo.path)[0].entries}

    assert not any(labels().values())
    learn(repo=repo.path)
    head, parent = repo.git("rev-list", "-2", "HEAD").split()
    assert (labels()[head], labels()[parent]) == (["guide"], ["billing"])
    choose(repo, head, labels=["billing"])
    assert labels()[head] == ["billing"]


@pytest.mark.parametrize(
    ("title", "path"),
    [("Run it twice", "tests/test_a.py"), ("Fix typo", "a.py"), ("Bump left from 1.0 to 1.1", "requirements.txt")],
)
def test_a_change_corrected_to_a_fix_is_no_longer_left_out_of_the_notes(repo, ids, title, path):
    id_ = repo.commit(title, {path: "left==1.1\n"})
    assert (id_, "fix") not in [(each.id, each.type) for each in difflore.notes(repo=repo.path)[0].entries]
    choose(repo, id_)
    assert (id_, "fix") in [(each.id, each.type) for each in difflore.notes(repo=repo.path)[0].entries]


def test_an_explanation_says_that_a_correction_decided(repo, ids, cli):
    choose(repo, ids["merge"])
    assert "from a correction; the model alone says new-features" in cli("-C", repo.path, "label", "--explain").out
    (result,) = cli("-C", repo.path, "label", "--explain", "--json").json
    assert (result["type"], result["explanation"]["type"]) == ("fix", "feat")


def test_a_card_shows_the_correction_on_its_only_commit(repo, ids):
    assert choose(repo, ids["inner"]).card(ids["merge"], A).correction.id == ids["inner"]
