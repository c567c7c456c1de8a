"""Explanations of labels and drafts."""

import json
from dataclasses import replace

import numpy as np
import pytest

import difflore
from difflore import Change
from difflore.change import FileDiff, Hunk
from difflore.cli.explanation import print_explanation
from difflore.errors import UsageError
from difflore.models.classifier import Classifier
from difflore.sources.git import Repository
from difflore.sources.history import read_commits
from difflore.tasks.explain import explain_draft, explain_label
from difflore.tasks.explain.occlusion import without


def file(path, *lines):
    added, removed = (sum(line[0] == sign for line in lines) for sign in "+-")
    return FileDiff(path, added=added, removed=removed, hunks=(Hunk(10, 20, "", "\n".join(lines)),))


GUARD = file(
    "shop/cart.py", " def total(items):", "+    if items is None:", "+        return 0", "     return sum(items)"
)
CHANGE = Change("1", "Fix crash in the cart", "It broke on an empty order.", files=(GUARD, file("README.md", "+Hi")))


def label(change):
    return difflore.label(change, ignore_prefix=True)[0]


def test_every_figure_is_what_the_model_says_without_that_evidence():
    explanation = explain_label(CHANGE)
    assert explanation.probabilities == label(CHANGE).probabilities
    assert {each.kind for each in explanation.evidence} == {"word", "file", "line"}
    for each in explanation.evidence:
        assert label(without(CHANGE, each)).probabilities["fix-bugs"] == pytest.approx(each.without, abs=0.02)


def test_taking_out_the_top_evidence_moves_the_answer():
    change = replace(CHANGE, title="fix(cart): Document the cart totals", body="", files=())
    explanation = explain_label(change)
    top = explanation.evidence[0]
    assert (explanation.category, top.text) == ("documentation", "Document")
    assert label(replace(change, title="the cart totals")).category == top.instead != "documentation"


def test_lines_have_their_numbers():
    lines = {(each.line.number, each.text) for each in explain_label(Change(files=(GUARD,))).evidence if each.line}
    assert (21, "if items is None:") in lines


def test_a_huge_change_costs_few_passes(monkeypatch):
    files = tuple(file(f"src/m{n}.py", *(f"+value_{n}_{i} = {i}" for i in range(100))) for n in range(300))
    passes, predict = {True: 0, False: 0}, Classifier.predict

    def counted(self, inputs, *, quick=False):
        passes[quick] += len(inputs)
        return predict(self, inputs, quick=quick)

    monkeypatch.setattr(Classifier, "predict", counted)
    explain_label(Change("1", "Add values", " ".join(f"w{n}" for n in range(50_000)), files=files))
    assert 0 < passes[False] <= 50
    assert passes[True] <= 120


def test_the_terminal_form(capsys):
    change = replace(CHANGE, title="chore: Fix crash \x1b[2J in the cart")
    print_explanation(difflore.label(change)[0], explain_label(change))
    out = capsys.readouterr().out
    assert "from the author's prefix; the model alone says fix-bugs" in out
    assert "without  word Fix" in out
    assert "\x1b" not in out


def test_the_heat_map_leads_back_to_names_files_and_lines():
    files = (
        file("api/client.py", " x = 1", "+def fetch_user_list(page):", "+    return get(page)"),
        file("web/client.py", "-timeout = old_limit", "+timeout = new_limit"),
    )
    heat = explain_draft(Change(files=files), "feat: add  fetch_user_list and use new_limit")
    assert heat.words == ["add", "fetch_user_list", "and", "use", "new_limit"]
    assert np.sum(heat.weights, axis=1) == pytest.approx(1, abs=0.01)
    places = {w.text.strip(";:)"): (w.path, w.line.sign, w.line.number) for w in heat.source if w.line}
    assert places["fetch_user_list"] == ("api/client.py", "+", 21)
    assert (places["old_limit"], places["new_limit"]) == (("web/client.py", "-", 10), ("web/client.py", "+", 20))
    assert "user" not in places
    assert heat.source[np.argmax(heat.weights[1])].text.startswith("fetch_user_list")


def test_odd_changes_and_subjects(awkward):
    assert (explain_label(Change()).evidence, explain_draft(Change(), "a b").weights) == ([], [[], []])
    with pytest.raises(UsageError, match="at most"):
        explain_draft(CHANGE, "a" * 201)
    assert explain_draft(CHANGE).words
    ids = awkward.git("rev-list", "--all").split()[::3]
    for change in read_commits(Repository(awkward.path), ids):
        heat = explain_draft(change, "修正 \ue000 | a_b 😀\ud800")
        assert np.shape(heat.weights) == (len(heat.words), len(heat.source))
        assert {word.path for word in heat.source} <= {None, *(each.path for each in change.files)}
        json.dumps(heat.weights, allow_nan=False)
        assert all(0 <= each.without <= 1 for each in explain_label(change).evidence)
