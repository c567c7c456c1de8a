"""A toy embedder, from clones to a search."""

import json
import random

import numpy as np
import pytest
import torch
from histories import import_history
from transformers import BertConfig, BertModel, BertTokenizer

import difflore
from difflore import Change
from difflore.diffs.patch import parse_diff
from difflore.models.embedder import Embedder
from difflore.models.embedder_input import MAX_DIFF, build_document, excerpts, terms_of
from difflore.training.embedder import train as train_embedder
from difflore.training.embedder.items import Item

CODE_FOR = {"zebra": "alpha", "otter": "beta", "heron": "gamma", "badger": "delta"}
RECIPE = """
task = "embedder"
data = { repositories = "repositories.csv" }
base = { name = BASE, licence = "none" }
stages = [{ source = "authors", epochs = 30, learning_rate = 5e-2, batch = 1 }]
"""


def history(name):
    rng = random.Random(name)
    for number in range(40):
        word = rng.choice(list(CODE_FOR))
        yield f"feed {word}", f"{name}{number}.py", f"{CODE_FOR[word]} = 1\n"


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    for name in ("one", "held"):
        import_history(folder / name, history(name))
    (folder / "repositories.csv").write_text("repo,split\none,train\nheld,dev\n")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "feed", "unused", *CODE_FOR, *CODE_FOR.values()]
    BertTokenizer({word: id_ for id_, word in enumerate(words)}).save_pretrained(folder / "base")
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder / "base")
    (folder / "toy.toml").write_text(RECIPE.replace("BASE", json.dumps(str(folder / "base"))))
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield difflore.train(folder / "toy.toml", clones=folder, work=folder / "work")
    torch.set_num_threads(threads)


def test_training_links_subjects_to_code(bundle, repo):
    commits = {word: repo.commit("x", {f"{code}.txt": f"{code}\n"}) for word, code in CODE_FOR.items()}
    assert {word: difflore.search(word, repo=repo.path, model=bundle)[0].id for word in CODE_FOR} == commits
    assert "| tuned |" in (bundle / "README.md").read_text()
    assert "unus" in (bundle / "vocabulary.txt").read_text().split()


def test_the_bundle_computes_what_was_trained(bundle):
    stems, embedder = (bundle / "vocabulary.txt").read_text().split(), Embedder(bundle)
    state = torch.load(next(bundle.parent.glob("*.pt")), weights_only=True)["model"]
    model = train_embedder._Model(state["vectors"], torch.ones(len(stems)))
    model.load_state_dict(state)
    rng = random.Random(0)
    for _ in range(30):
        title, body, old, new, query = (" ".join(rng.choices([*CODE_FOR, *CODE_FOR.values()], k=3)) for _ in range(5))
        files = parse_diff(f"--- a/zebra\n+++ b/zebra\n@@ -1 +1 @@\n-{old}\n+{new}\n").files
        document = build_document(Change(title=title, body=body, files=files))
        fields = enumerate(document.fields)
        found = [(stems.index(t), place, n) for place, field in fields for t, n in field.items() if t in stems]
        terms = dict.fromkeys(terms_of(query), 1.0)
        item = Item("", *np.array(found).T, np.array([stems.index(term) for term in terms]))
        trained = model([train_embedder._Pair(item.given, item, 0)]).item()
        assert embedder.embed_query(terms) @ embedder.embed_change(document) == pytest.approx(trained, abs=0.02)


def test_terms_split_identifiers_and_skip_hashes():
    assert terms_of("parseHTTPDate(retries) " + "3fa9" * 10) == [
        "pars",
        "http",
        "date",
        "pars_http",
        "http_date",
        "retri",
    ]


def test_a_long_file_leaves_room_for_the_others():
    def added(path, count):
        return (
            f"--- /dev/null\n+++ b/{path}\n@@ -0,0 +1,{count} @@\n" + "+a line of some forty characters or so\n" * count
        )

    files = parse_diff(added("big.py", 2000) + added("small.md", 5) + added("yarn.lock", 5)).files
    sizes = {file.path: sum(len(hunk.text) for hunk in hunks) for file, hunks in excerpts(Change(files=files))}
    assert sizes.keys() == {"big.py", "small.md"}
    assert MAX_DIFF - 100 < sum(sizes.values()) <= MAX_DIFF
