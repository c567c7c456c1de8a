"""The shipped writer on changes written for the purpose, and a toy writer from clones to scores."""

import json
import random
import string

import pytest
import torch
from edited import account, diff_of
from histories import import_history
from transformers import T5Config, T5ForConditionalGeneration, T5Tokenizer

import difflore
from difflore.models.writer import Writer
from difflore.tasks.writing.checker import Checker
from difflore.tasks.writing.plain import plain_subjects
from difflore.tasks.writing.subjects import draft_subjects
from difflore.training.scoring.subjects import b_norm

FETCH = "def fetch_page(url):\n    return get(url)\n"


@pytest.mark.parametrize(
    ("edit", "start", "names"),
    [
        (("requirements.txt", "flask==2.0.1\n", "flask==3.0.0\n"), "bump", ["flask", "3.0.0"]),
        (("package.json", '"@eslint/js": "^8.2.0"\n', '"@eslint/js": "^9.1.0"\n'), "bump", ["@eslint/js", "9.1.0"]),
        (("web.py", FETCH, FETCH.replace("fetch_page", "load_page")), "rename", ["fetch_page to load_page"]),
        (("web.py", FETCH, FETCH.replace("url", "url, timeout", 1)), "add", ["timeout", "fetch_page"]),
        (("web.py", FETCH, f"{FETCH}\ndef parse_page(text):\n    return text\n"), "add", ["parse_page"]),
        (("web.py", f"{FETCH}\ndef parse_page(text):\n    return text\n", FETCH), "remove", ["parse_page"]),
        (("README.md", "Set the the path.\n", "Set the path.\n"), "fix", ["README"]),
    ],
)
def test_shipped_drafts(edit, start, names):
    (subject,) = draft_subjects(account(edit))
    assert subject.split()[0] == start
    assert all(name in subject for name in names), subject


def test_candidates_differ_and_fit():
    subjects = draft_subjects(account(("web.py", FETCH, FETCH.replace("get(", "post("))), n=3, max_length=30)
    assert len(set(subjects)) == len(subjects) > 1
    assert max(map(len, subjects)) <= 30


def test_a_hint_is_not_lost():
    edit = ("web.py", FETCH, FETCH.replace("get(", "post("))
    (subject,) = draft_subjects(account(edit), hint="Stop leaking tokens into proxy logs.")
    assert "tokens" in subject and "proxy" in subject


def test_b_norm():
    assert b_norm("Add retry_count", "add retry _ count") == pytest.approx(100)
    assert b_norm("remove this", "add that") == 0
    # Precisions 2/3, 2/3, 1/2 and 1; the brevity penalty is exp(1 - 5/4).
    assert b_norm("add a flag", "add a new option") == pytest.approx(53.472, abs=0.001)


RECIPE = """
task = "writer"
data = { repositories = "repositories.csv", subjects = "subjects.csv" }
base = { name = BASE, licence = "none", max_tokens = 32, vocabulary = 150, decoder_layers = [0] }
stages = [{ source = "given", epochs = 8, learning_rate = 1e-2, batch = 8 }]
"""


def test_a_toy_writer_learns_to_copy_names(tmp_path):
    rng = random.Random(0)
    names = [f"{rng.choice(['load', 'save'])}_{number}x" for number in range(96)]
    commits = [(f"add {name}", f"m{index}.py", f"def {name}():\n") for index, name in enumerate(names)]
    log = import_history(tmp_path / "toy", commits).git("log", "--format=%H,%s")
    (tmp_path / "subjects.csv").write_text(f"sha,subject\n{log}\n")
    (tmp_path / "repositories.csv").write_text("repo\ntoy\n")
    words = [f"\u2581{word}" for word in ("", "add", "new", "source", "function", "load", "save")]
    pieces = ["<pad>", "</s>", "<unk>", *words, *string.ascii_letters, *string.digits, *".:"]
    sentinels = [f"<extra_id_{index}>" for index in reversed(range(24))]
    tokenizer = T5Tokenizer([(piece, -3.0) for piece in pieces + sentinels], extra_ids=24)
    tokenizer.save_pretrained(tmp_path / "base")
    torch.manual_seed(0)
    sizes = {"d_model": 32, "d_kv": 16, "d_ff": 32, "num_layers": 2, "num_heads": 2, "decoder_start_token_id": 0}
    T5ForConditionalGeneration(T5Config(vocab_size=len(tokenizer), **sizes)).save_pretrained(tmp_path / "base")
    (tmp_path / "toy.toml").write_text(RECIPE.replace("BASE", json.dumps(str(tmp_path / "base"))))

    bundle = difflore.train(tmp_path / "toy.toml", clones=tmp_path, work=tmp_path / "work", device="cpu")

    edit = ("m7.py", None, "def save_500x():\n")
    assert Writer(bundle).propose(account(edit).text, 2)[0].text == "add save_500x"
    row = {"diff": diff_of(*edit), "reference": "Add save_500x", "outputs": {"other": "tidy up"}}
    (tmp_path / "set.jsonl").write_text(json.dumps(row))
    (result,) = difflore.evaluate(tmp_path / "set.jsonl", model=bundle)
    assert result.b_norm == {"difflore": pytest.approx(100), "other": 0}
    assert result.bleu.keys() == {"python"}


def test_tokenised_diffs_are_read_as_diffs(tmp_path):
    diff = "mmm a / lib / web . py <nl> ppp b / lib / web . py <nl> - def fetch_page ( url ) : <nl> "
    diff += "+ def load_page ( url ) : <nl> return get ( url ) <nl>\n"
    (tmp_path / "set.jsonl").write_text(json.dumps({"diff": diff, "reference": "rename it"}))
    (result,) = difflore.evaluate(tmp_path / "set.jsonl")
    assert result.drafts[0].subject.startswith("rename fetch_page to load_page")


def test_a_number_is_said_to_move_the_way_that_it_did():
    checker = Checker(account(("a.js", "const maxDistance = 3;\n", "const maxDistance = 2;\n")), {"increas", "reduc"})
    assert checker.objection("increase maxDistance")
    assert checker.objection("reduce maxDistance") is None


def test_an_export_is_no_change_of_signature():
    edit = "a.js", "function paint(text) {\n}\n", "export function paint(text) {\n}\n"
    assert next(plain_subjects(account(edit))) == "export paint"


def test_a_draft_for_one_file_says_more_than_its_kind():
    edit = "mean.py", "def mean(xs):\n    log(xs)\n    return xs\n", "def mean(xs):\n    # log(xs)\n    return xs\n"
    assert draft_subjects(account(edit)) != ["update source files"]
