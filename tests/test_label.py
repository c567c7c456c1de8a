"""The shipped classifier's answers on clear changes, written for this test."""

from dataclasses import replace

import pytest

import difflore
from difflore import Change
from difflore.cli.main import main
from difflore.diffs.patch import parse_diff
from difflore.models.classifier import Classifier
from difflore.models.classifier_input import build_input


def change(title, path, hunk):
    lines = hunk.split("\n")
    old, new = (sum(not line.startswith(other) for line in lines) for other in "+-")
    diff = parse_diff(f"--- a/{path}\n+++ b/{path}\n@@ -1,{old} +1,{new} @@\n{hunk}")
    return Change(title=title, files=diff.files)


EXAMPLES = {
    "fix": change(
        "Fix a crash when the cart is empty",
        "shop/cart.py",
        " def average_price(items):\n+    if not items:\n+        return 0\n     return total(items) / len(items)",
    ),
    "feat": change(
        "Add support for exporting orders as CSV",
        "shop/export.py",
        " import csv\n+\n+class CsvExporter:\n+    def __init__(self, stream, delimiter=','):\n"
        "+        self.writer = csv.writer(stream, delimiter=delimiter)\n+\n+    def export(self, orders):\n"
        "+        for order in orders:\n+            self.writer.writerow(order.fields())\n+\n"
        "+def export_csv(orders, stream):\n+    CsvExporter(stream).export(orders)",
    ),
    "docs": change(
        "Explain installation in the README",
        "README.md",
        " # Shop\n+\n+## Installation\n+\n+Install the package with pip, then start the server.",
    ),
    "test": change(
        "Add unit tests for the cart",
        "tests/test_cart.py",
        " import shop\n+\n+def test_total_of_two_items():\n+    assert shop.total([1, 2]) == 3",
    ),
    "ci": change(
        "Cache pip downloads in the GitHub Actions workflow",
        ".github/workflows/test.yml",
        "       - uses: actions/setup-python@v5\n+        with:\n+          cache: pip",
    ),
    "build": change("Bump requests from 2.31.0 to 2.32.0", "requirements.txt", "-requests==2.31.0\n+requests==2.32.0"),
    "refactor": change(
        "Rename a private helper for clarity",
        "shop/cart.py",
        "-def _calc(items):\n+def _subtotal(items):\n     return sum(items)\n"
        " def total(items):\n-    return _calc(items)\n+    return _subtotal(items)",
    ),
}
VIEWS = {"text and diff": {}, "text alone": {"files": ()}, "diff alone": {"title": ""}}


@pytest.mark.parametrize("view", VIEWS)
def test_clear_changes(view):
    labels = difflore.label(*(replace(each, **VIEWS[view]) for each in EXAMPLES.values()))
    assert [each.type for each in labels] == list(EXAMPLES)
    for each in labels:
        assert each.source == "model"
        assert each.confidence == each.probabilities[each.category] > (0.8 if view == "text and diff" else 0.4)
        assert sum(each.probabilities.values()) == pytest.approx(1, abs=1e-4)


def test_prefix_wins_unless_ignored(repo, cli):
    repo.commit("feat: explain installation in the README", {"README.md": "Install the package with pip.\n"})
    (declared,) = difflore.label(repo=repo.path)
    assert (declared.category, declared.source, declared.confidence) == ("new-features", "author", 1)
    (judged,) = cli("label", "-C", repo.path, "--ignore-prefix", "--json").json
    assert (judged["category"], judged["source"]) == ("documentation", "model")


def test_ignored_prefix_does_not_reach_the_model():
    plain = EXAMPLES["refactor"]
    changes = [replace(plain, title=prefix + plain.title) for prefix in ("", "fix: ", "ENH: ", "📝 ")]
    first, *others = difflore.label(*changes, ignore_prefix=True)
    assert all(each.probabilities == first.probabilities for each in others)


def test_nothing_to_read_is_not_a_confident_answer():
    assert difflore.label(Change())[0].confidence == pytest.approx(0.25)


def test_long_streams_keep_their_order():
    changes = [replace(each, id=f"{number} {type_}") for number in range(40) for type_, each in EXAMPLES.items()]
    assert [(each.id, each.type) for each in difflore.label(*changes)] == [
        (each.id, each.id.split()[1]) for each in changes
    ]


def test_every_awkward_commit_gets_a_label(awkward):
    tags = awkward.git("tag").split()
    assert [each.id for each in difflore.label(*tags, repo=awkward.path)] == awkward.git("rev-parse", *tags).split()


def test_a_set_of_one_type_is_scored_by_category_alone(tmp_path, capsys):
    (tmp_path / "set.csv").write_text("title,type\nExplain the cache in the README,fix\n")
    assert [each.level for each in difflore.evaluate(tmp_path / "set.csv")] == ["category"]
    assert main(["evaluate", str(tmp_path / "set.csv")]) == 0
    assert ["new-features", "n/a", "n/a", "n/a"] in [line.split()[:4] for line in capsys.readouterr().out.splitlines()]


def test_the_transformer_loads_only_for_a_change_that_the_linear_model_is_unsure_of(monkeypatch):
    classifier, read = Classifier(), []
    encoded = classifier.members.encoded
    monkeypatch.setattr(classifier.members, "encoded", lambda inputs: read.append(inputs) or encoded(inputs))
    sure, unsure = build_input(EXAMPLES["docs"]), build_input(Change(title="Rework the cart"))
    alone = classifier.predict([sure])
    assert not read
    together = classifier.predict([sure, unsure])
    assert read == [[unsure]]
    assert together[0] == pytest.approx(alone[0])
    assert together[1] != pytest.approx(classifier.predict([unsure], quick=True)[0])
