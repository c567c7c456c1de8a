"""The thesis's recipes, on tiny random encoders of each architecture."""

import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from tokenizers.pre_tokenizers import ByteLevel

import difflore
from difflore import Change, DiffloreError
from difflore.change import FileDiff, Hunk
from difflore.cli.main import main
from difflore.training import dataset, loop
from difflore.training.recipe import read_recipe
from difflore.training.thesis.inputs import clean_title, texts_of
from difflore.training.thesis.network import Network
from difflore.training.thesis.rows import Rows

KINDS = {"fix": "mend", "feat": "add", "docs": "explain", "chore": "tidy"}
CPU = torch.device("cpu")
# CodeBERT and CodeBERTa are RoBERTas, and BERTOverflow is a BERT.
ARCHITECTURES = ("distilbert", "roberta", "bert", "modernbert")


def file(path, *lines):
    return FileDiff(path, hunks=(Hunk(1, 1, "def heading():", "\n".join(lines)),))


def examples(split, count):
    """The title tells fixes from features; only the diff tells docs from chores."""
    rng = random.Random(split)
    for number in range(count):
        type_ = rng.choices(list(KINDS), (3, 2, 2, 3))[0]
        titled = type_ in ("fix", "feat")
        title = f"{type_}: {KINDS[type_] if titled else 'touch'} {rng.choice(['cache', 'queue', 'cache queue'])}"
        files = tuple(file(path, f"+{'touch' if titled else KINDS[type_]}") for path in ("a.py", "b.py"))
        change = Change(f"{split}{number}", title, files=files[: rng.randint(1, 2)])
        yield dataset.Example(change, split, split, author_type=type_, type=type_, label_source="author")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, threads = tmp_path_factory.mktemp("thesis"), torch.get_num_threads()
    torch.set_num_threads(1)
    table = dataset.to_table([*examples("train", 150), *examples("dev", 40)])
    dataset.write_part(table, folder / "mined/part-1.parquet")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "touch", "cache", "queue", *KINDS.values()]
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet())]
    for name in ARCHITECTURES:
        if name == "roberta":
            tokenizer = transformers.RobertaTokenizer({piece: id_ for id_, piece in enumerate(pieces)}, [])
        else:
            tokenizer = transformers.BertTokenizer({word: id_ for id_, word in enumerate(words)})
        sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "max_position_embeddings": 64}
        sizes |= {"hidden_dim" if name == "distilbert" else "intermediate_size": 32, "initializer_range": 0.1}
        config = transformers.AutoConfig.for_model(
            name, vocab_size=len(tokenizer), pad_token_id=tokenizer.pad_token_id, **sizes
        )
        torch.manual_seed(0)
        transformers.AutoModel.from_config(config).save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    yield folder
    torch.set_num_threads(threads)


def member(folder, encoder, **settings):
    settings = {"encoder": str(folder / encoder), "licence": "none", "learning_rate": 0.02, "epochs": 6} | settings
    return "[[members]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items())


def train(folder, work, text, task="thesis", **options):
    work.mkdir(exist_ok=True)
    (work / "toy.toml").write_text(f'task = "{task}"\n{text}')
    bundle = difflore.train(work / "toy.toml", data=folder / "mined", work=work, device="cpu", **options)
    return bundle, json.loads((bundle / "bundle.json").read_text())


def scores(folder, bundle):
    (result,) = difflore.evaluate(folder / "mined", split="dev", model=bundle)
    assert result.level == "category"
    return result.scores


def test_inputs():
    files = (
        file("src/a.PY", " kept", "-old", "+new"),
        file("src/b.rs", "+unlisted"),
        file("go", "+no extension"),
        file("c.php5", "+wildcard"),
    )
    title = "fix(ui): Mend `Table` **crash**, see https://example.org/x by @author-one in 1a2b3c4d (#12)"
    change = Change(title=title, body="Why\r\n* feat: inner", commits=("docs: one\n\nmore", "two"), files=files)
    assert clean_title(change) == "mend table crash see by in"
    assert texts_of(change, "title") == [bare := title.removeprefix("fix(ui): ")]
    assert texts_of(change, "text") == [f"{bare}\nWhy\n* inner\none\n\nmore\ntwo"]
    assert texts_of(change, "files") == ["src/a.PY\n-old\n+new", "c.php5\n+wildcard"]
    assert texts_of(change, "diff") == ["src/a.PY\n-old\n+new\nc.php5\n+wildcard"]
    assert texts_of(Change(), "files") == texts_of(Change(), "diff") == [""]


def test_split_and_undersampling():
    rows = Rows([""] * 200, random.Random(0).choices(range(4), (5, 3, 1, 2), k=200))
    assert (len(rows.training()), len(rows.validation)) == (160, 40)
    assert sorted(rows.training() + rows.validation) == list(range(200))
    rarest = min(Counter(rows.truth[row] for row in rows.training()).values())
    assert Counter(rows.truth[row] for row in rows.training(undersample=True)) == dict.fromkeys(range(4), rarest)
    assert not set(rows.training(undersample=True)) & set(rows.validation)


def test_length_covers_95_percent_within_limits(folder):
    network = Network(str(folder / "bert"), 0, CPU)
    assert network.choose_length(["add"], 512) == 32
    assert network.choose_length(["add " * 38] * 97 + ["add " * 60] * 3, 512) == 40
    assert [network.choose_length(["add " * 500], most) for most in (48, 512)] == [48, 64]


@pytest.mark.parametrize("name", ARCHITECTURES)
@pytest.mark.parametrize("unfrozen", [1, 3])
def test_a_cut_encoder_is_the_whole_one_and_only_its_top_learns(folder, tmp_path, name, unfrozen):
    network = Network(str(folder / name), unfrozen, CPU)
    texts = ["mend cache", "", "add queue " * 99]
    batch = list(network.tokenise(texts, network.choose_length(texts, 512)))
    logits = network.logits(batch, network.freeze_once(batch, "", tmp_path, print))
    alone = [network.head(network.encoder(torch.tensor([ids])).last_hidden_state.mean(1)) for ids in batch]
    np.testing.assert_allclose(logits.detach(), torch.cat(alone).detach(), atol=0.02)
    logits.sum().backward()
    learned = [name for name, each in network.encoder.named_parameters() if each.grad is not None]
    assert {next(filter(str.isdigit, name.split("."))) for name in learned} == set("012"[-unfrozen:])


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_each_architecture_trains_and_is_scored(folder, tmp_path, name):
    bundle, manifest = train(folder, tmp_path, member(folder, name, input="title", unfrozen=1, learning_rate=0.01))
    assert manifest["examples"] == {"training": 120, "validation": 30}
    assert scores(folder, bundle).recall[:2] == [1, 1]
    assert {path.suffix for path in bundle.rglob("*.*")} <= {".json", ".md", ".safetensors", ".txt"}


@pytest.mark.parametrize(("rows", "diff"), [("training", "diff"), ("validation", "files")])
def test_the_stack_knows_what_neither_member_does(folder, tmp_path, rows, diff):
    text = member(folder, "distilbert", input="text", unfrozen=1)
    code = member(folder, "bert", input=diff, unfrozen=1, examples=100, batch=16)
    bundle, _ = train(folder, tmp_path, f'stack.rows = "{rows}"\n{text}{code}')
    assert scores(folder, bundle).accuracy == 1
    assert "| stack |" in (bundle / "README.md").read_text()
    lines = []
    bundle, _ = train(folder, tmp_path, text, progress=lines.append)
    assert scores(folder, bundle).accuracy < 0.9
    assert not any("frozen layers" in line or ": epoch" in line for line in lines)  # it is the member's run


def test_grid_keeps_the_lowest_validation_loss(folder, tmp_path, capsys):
    grid = member(folder, "bert", input="title", unfrozen=[0, 2], learning_rate=[0.01, 1e-6], undersample=True)
    bundle, manifest = train(folder, tmp_path, grid)
    (chosen,) = manifest["settings"]["members"]
    assert (chosen["unfrozen"], chosen["learning_rate"]) == (2, 0.01)
    assert chosen["training"] < 120
    assert scores(folder, bundle).recall[:2] == [1, 1]
    assert main(["evaluate", "--curves", str(bundle), "--plots", str(tmp_path), "--json"]) == 0
    runs = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [len(run["epochs"]) for run in runs] == [6] * 4
    assert runs[0]["epochs"][0].keys() == {
        f"{split} {measure}" for split in ("training", "validation") for measure in ("loss", "accuracy", "macro F1")
    }
    assert (tmp_path / "curves.png").read_bytes()[:4] == b"\x89PNG"


def test_interrupted_run_resumes_to_the_same_bundle(folder, tmp_path, monkeypatch):
    recipe = member(folder, "bert", input="title", unfrozen=1, epochs=3)
    _, whole = train(folder, tmp_path / "whole", recipe)
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)

    def interrupt(line):
        if ": step 6 of" in line:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(folder, tmp_path / "cut", recipe, progress=interrupt)
    assert train(folder, tmp_path / "cut", recipe)[1] == whole


def test_fasttext(folder, tmp_path):
    recipe = "learning_rate = [0.5, 0.0001]\nepochs = 30\nword_ngrams = 2"
    bundle, manifest = train(folder, tmp_path, recipe, "fasttext")
    assert manifest["settings"] == {"word_ngrams": 2, "learning_rate": 0.5, "epochs": 30}
    assert scores(folder, bundle).recall[:2] == [1, 1]
    assert train(folder, tmp_path, recipe, "fasttext")[1] == manifest


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"unfrozen": 4}, "does not have 4 separate layers"),
        ({"epochs": [1, 0]}, "epochs must be above 0"),
        ({"unfrozen": []}, "must not be empty"),
        ({"max_tokens": 8}, "32 or more"),
        ({"input": "body"}, "must be one of title, text, diff, files"),
        ({"examples": 5}, "examples = 5 draws has 5"),
    ],
)
def test_wrong_recipe(folder, tmp_path, settings, problem):
    with pytest.raises(DiffloreError, match=problem):
        train(folder, tmp_path, member(folder, "bert", **{"input": "title"} | settings))


def test_the_recipes_are_valid_and_the_ensemble_shares_its_members_runs():
    recipes = {path.stem: read_recipe(path) for path in Path(__file__).parents[1].glob("recipes/thesis/*.toml")}
    assert all(table.is_file() for recipe in recipes.values() for table in recipe.data.tables)
    assert recipes["ensemble"].members == recipes["text"].members + recipes["diff"].members
