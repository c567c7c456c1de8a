"""A toy classifier, from clones to scores."""

import json
import random
import shutil

import numpy as np
import pytest
import torch
from histories import import_history
from sklearn import metrics
from transformers import BertConfig, BertModel, BertTokenizer

import difflore
from difflore import Change, DiffloreError
from difflore.cli.main import main
from difflore.conventions import CATEGORIES
from difflore.training import dataset, loop
from difflore.training.scoring.metrics import label_scores

KINDS = {
    "fix": ("mend crash in", "src/{}.py"),
    "feat": ("add option for", "src/{}.py"),
    "docs": ("explain usage of", "docs/{}.md"),
    "test": ("cover cases of", "tests/{}.py"),
}
THINGS = ["parser", "cache", "server", "queue", "login", "export"]
RECIPE = """
task = "classifier"
seed = 1
data = { repositories = "repositories.csv", labels = "labels.csv" }
base = { name = BASE, licence = "none", max_tokens = 24 }
stages = [
    { source = "authors", epochs = 1, learning_rate = 3e-3, batch = 16 },
    { source = "given", epochs = 3, learning_rate = 3e-3, batch = 16 },
]
"""


def toy_history(name):
    rng = random.Random(name)
    for number in range(80):
        type_, thing = rng.choice(list(KINDS)), rng.choice(THINGS)
        words, path = KINDS[type_]
        yield f"{type_}: {words} {thing}", path.format(thing), f"{name}_{number} = 1\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Three clones, their lists, a random BERT and a recipe."""
    folder, labels = tmp_path_factory.mktemp("toy"), ["sha,type"]
    for name in ("one", "two", "held"):
        log = import_history(folder / name, toy_history(name)).git("log", "-40", "--format=%H,%s")
        labels += [line.partition(":")[0] for line in log.splitlines()]
    (folder / "labels.csv").write_text("\n".join(labels))
    (folder / "repositories.csv").write_text("repo,split\none,train\ntwo,train\nheld,dev\n")
    said = sorted({word for words, _ in KINDS.values() for word in words.split()})
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "source", "docs", "test", *said, *THINGS]
    BertTokenizer({word: id_ for id_, word in enumerate(words)}).save_pretrained(folder / "base")
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder / "base")
    (folder / "toy.toml").write_text(RECIPE.replace("BASE", json.dumps(str(folder / "base"))))
    return folder


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """Threads only wait for each other on a model this small."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def bundle(folder):
    return difflore.train(folder / "toy.toml", clones=folder, work=folder / "work", device="cpu")


def manifest(bundle):
    return json.loads((bundle / "bundle.json").read_text())


def test_toy_labels_changes_it_never_saw(bundle):
    changes = [Change(title=f"{words} printer") for words, _ in KINDS.values()]
    assert [each.type for each in difflore.label(*changes, model=bundle)] == list(KINDS)
    assert manifest(bundle)["examples"]["dev"] == 40
    assert manifest(bundle)["scores"]["transformer member"]["accuracy"] > 0.5
    assert "| text and diff |" in (bundle / "README.md").read_text()


def test_interrupted_run_resumes_to_the_same_weights(folder, bundle, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    options = {"data": folder / "work/mined", "work": tmp_path, "device": "cpu"}

    def interrupt(line):
        if "stage2" in line and ": step 4 of" in line:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        difflore.train(folder / "toy.toml", progress=interrupt, **options)
    assert not (tmp_path / "toy").exists()
    lines = []
    resumed = difflore.train(folder / "toy.toml", progress=lines.append, **options)
    assert any("stage2" in line and "resuming at step 4 " in line for line in lines)
    assert manifest(resumed) == manifest(bundle)


def test_training_keeps_a_folder_that_is_no_bundle(folder):
    with pytest.raises(DiffloreError, match="exists and is not a model bundle"):
        difflore.train(folder / "toy.toml", folder / "one", clones=folder)
    assert (folder / "one/.git").is_dir()


def test_evaluate_as_table_json_and_plots(folder, bundle, tmp_path, capsys):
    command = ["evaluate", str(folder / "work/mined"), "--split", "dev", "--model", str(bundle)]
    assert main([*command, "--plots", str(tmp_path)]) == 0
    assert "macro F1 1.000 (95%: 1.000 to 1.000)" in capsys.readouterr().out
    assert {plot.name: plot.read_bytes()[:4] for plot in tmp_path.iterdir()} == {
        "work-toy-mined-dev-category.png": b"\x89PNG",
        "work-toy-mined-dev-type.png": b"\x89PNG",
    }
    assert main([*command, "--json"]) == 0
    by_category, by_type = map(json.loads, capsys.readouterr().out.splitlines())
    types = [each.type for each in dataset.read_examples(folder / "work/mined") if each.split == "dev"]
    assert by_category["classes"] == list(CATEGORIES)
    assert by_type["scores"]["support"] == [types.count(each) for each in by_type["classes"]]


def test_evaluate_does_not_read_the_answer_in_a_prefix(bundle, tmp_path):
    (tmp_path / "set.csv").write_text("title,type\ndocs: mend crash in cache,docs\nfix: explain usage of cache,fix\n")
    assert [each.scores.accuracy for each in difflore.evaluate(tmp_path / "set.csv", model=bundle)] == [0, 0]


@pytest.mark.parametrize("seed", range(3))
def test_scores_are_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    truth = rng.integers(4 - seed % 2, size=400)  # with an odd seed, one class is never true
    probabilities = np.array([rng.dirichlet(0.3 + np.eye(4)[each]) for each in truth], np.float32)
    predicted, scores = probabilities.argmax(axis=1), label_scores(truth, probabilities)
    by_class = metrics.precision_recall_fscore_support(truth, predicted, zero_division=0)
    np.testing.assert_allclose([scores.precision, scores.recall, scores.f1, scores.support], by_class)
    assert scores.accuracy == metrics.accuracy_score(truth, predicted)
    assert scores.macro_f1 == pytest.approx(
        metrics.f1_score(truth, predicted, labels=np.unique(truth), average="macro")
    )
    half_width = 1.96 * np.sqrt(scores.accuracy * (1 - scores.accuracy) / len(truth))
    assert scores.accuracy_interval == pytest.approx(
        [scores.accuracy - half_width, scores.accuracy + half_width], abs=0.01
    )
    assert scores.macro_f1_interval[0] < scores.macro_f1 < scores.macro_f1_interval[1]


def test_calibration_error():
    scores = label_scores(np.array([0, 0, 0, 1, 0]), np.array([[0.95, 0.05]] * 4 + [[0.65, 0.35]], np.float32))
    assert (scores.sure_share, scores.sure_accuracy) == (0.8, 0.75)
    assert scores.calibration_error == pytest.approx(0.8 * 0.2 + 0.2 * 0.35)


def with_field(name, value):
    return lambda data: json.dumps(json.loads(data) | {name: value}).encode()


@pytest.mark.parametrize(
    ("name", "damage", "problem"),
    [
        ("encoder/model.bin", lambda data: data[:-1], "model.bin is missing or damaged"),
        ("heads.npz", lambda data: data[::-1], "heads.npz is missing or damaged"),
        ("bundle.json", lambda data: data[:50], "bundle.json is damaged"),
        ("bundle.json", lambda data: b"[]", "bundle.json is damaged"),
        ("bundle.json", with_field("format", 99), "bundle format 99"),
        ("bundle.json", with_field("input_version", 0), "retrain it"),
        ("bundle.json", with_field("task", "writer"), "holds a writer"),
    ],
)
def test_damaged_bundle(bundle, tmp_path, name, damage, problem):
    copy = shutil.copytree(bundle, tmp_path / "copy")
    (copy / name).write_bytes(damage((copy / name).read_bytes()))
    with pytest.raises(DiffloreError, match=problem):
        difflore.label(Change(title="mend crash"), model=copy)
