"""The summarisation paper's preparation, and its model at a toy size."""

import itertools
import json
import math
import random
from dataclasses import replace
from pathlib import Path

import pytest
import torch

import difflore
from difflore import Change, DiffloreError
from difflore.change import FileDiff, Hunk
from difflore.cli.main import main
from difflore.sources.tables import read_rows
from difflore.training import dataset
from difflore.training.recipe import read_recipe
from difflore.training.summariser import inputs
from difflore.training.summariser.code import LANGUAGES, without_comments
from difflore.training.summariser.inputs import END, START, Vocabulary, pieces_of, words_of
from difflore.training.summariser.predict import Summariser
from difflore.training.summariser.recipe import Settings

RECIPES = Path(__file__).parents[1] / "recipes"
NAMES = ("cache", "queue", "socket")
VERBS = {"+": "add", "-": "drop"}
TOY = 'task = "summariser"\nepochs = 12\nlearning_rate = 0.02\nmin_count = 3\n[model]\nsize = 32\ndropout = 0.1\n'


def change(path, *lines, heading=""):
    return Change(files=(FileDiff(path, hunks=(Hunk(1, 1, heading, "\n".join(lines)),)),))


def prepared(*args, **options):
    return [" ".join(piece) for piece in pieces_of(change(*args, **options), 99)]


def examples(split, count):
    rng = random.Random(split)
    for number in range(count):
        sign, name = rng.choice("+-"), rng.choice(NAMES)
        code = change(rng.choice(["a.py", "a.rb"]), f"{sign}{name}.open({split}{number})")
        title = f"feat: {VERBS[sign]} the {name} at start-up"
        yield dataset.Example(replace(code, id=f"{split}{number}", title=title), split, split)


def train(folder, text, name="toy", data="mined"):
    (folder / f"{name}.toml").write_text(text)
    return difflore.train(folder / f"{name}.toml", data=folder / data, work=folder / "work", device="cpu")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, threads = tmp_path_factory.mktemp("summariser"), torch.get_num_threads()
    torch.set_num_threads(1)
    one = next(examples("train", 1))
    filtered = [
        replace(one, bot=True),
        replace(one, split="test"),
        replace(one, change=replace(one.change, title="feat: only nineteen chars")),
        replace(one, change=replace(one.change, id="e" * 40)),
        replace(one, change=replace(one.change, files=change("a.go", "+x := 1").files)),
        replace(one, change=replace(one.change, files=change("a.py", "+# a comment").files)),
    ]
    table = dataset.to_table([*examples("train", 200), *filtered, *examples("dev", 20)])
    dataset.write_part(table, folder / "mined/part-1.parquet")
    (folder / "excluded.tsv").write_text(f"sha\n{'e' * 40}\n")
    yield folder
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def bundle(folder):
    return train(folder, TOY + '[data]\nexclude = "excluded.tsv"\n')


@pytest.mark.parametrize("extension", ["py", "rb", "R", "java", "js", "scala", "cs"])
def test_changed_code_is_marked_and_loses_its_comments(extension):
    mark = "#" if extension in ("py", "rb", "R") else "//"
    lines = (" kept = 0;", f"-x = 1; {mark} old\r", f"+{mark} note", f'+x = f("{mark}") >= 2; {mark} new')
    assert prepared(f"a.{extension}", *lines) == [f'<DEL> x = 1 ; <ADD> x = f ( " {mark} " ) >= 2 ;']


@pytest.mark.parametrize(
    ("path", "lines"),
    [
        ("A.java", ["+  it's prose", "  */", "+go()", "+/* more", "+ prose"]),
        ("A.scala", ["  * prose", "+ * more", "+go()"]),
        ("a.js", ["+/** a", "+ b */ go()", "+/* c"]),
        ("a.py", ["+    it's prose.", '     """', "+    go()", " def f():", '+    """Prose', "+    more"]),
        ("a.py", [" def f():", '     """', "+    Prose.", '     """', "+    go()"]),
    ],
)
def test_a_hunk_may_start_or_end_inside_a_comment(path, lines):
    assert prepared(path, *lines) == ["<ADD> go ( )"]


def test_pieces_follow_functions_and_classes():
    lines = ("+    a", "-def f(x):", "-class C:", "+def f(y):", " def g():", "+    b")
    assert prepared("a.py", *lines, heading="def above():") == [
        "<ADD> a",
        "<DEL> def f ( x ) : <ADD> def f ( y ) :",
        "<DEL> class C :",
        "<ADD> b",
    ]


def test_long_code_is_cut_without_loss():
    rng = random.Random(0)
    rows = [[f"t{rng.randrange(99)}" for _ in range(rng.choice([1, 30, 99, 100, 250]))] for _ in range(40)]
    long = change("a.py", *(f"+{' '.join(row)}" for row in rows))
    pieces = pieces_of(long, 999)
    assert all(piece[0] == "<ADD>" and 1 < len(piece) <= 100 for piece in pieces)
    assert [token for piece in pieces for token in piece if token != "<ADD>"] == list(itertools.chain(*rows))
    assert pieces_of(long, 2) == pieces[:2]


def test_any_fragment_keeps_its_number_of_lines():
    rng = random.Random(0)
    parts = ["/*", "*/", "* ", "//", "#", '"""', "'", '"', "`", "=begin", "<<A", "A", "x", " ", "\\", "\r", "\f", "é"]
    for language in LANGUAGES:
        for _ in range(150):
            lines = ["".join(rng.choices(parts, k=rng.randrange(5))) for _ in range(rng.randint(1, 6))]
            assert len(without_comments(lines, language)) == len(lines), (language, lines)


def test_other_languages_and_generated_code_are_not_read():
    assert prepared("a.go", "+x := 1") == prepared("dist/a.js", "+x = 1") == []


def test_rare_tokens_are_unknown():
    vocabulary = Vocabulary.of([["a", "b", "b"], ["a"]], 2)
    assert [vocabulary.tokens[id_] for id_ in vocabulary.encode("abc")] == ["a", "<unk>", "<unk>"]
    assert words_of("Don't re-read a_b.c in 1.2") == ["don't", "re-read", "a_b", ".", "c", "in", "1.2"]


@pytest.mark.parametrize(("cell", "layers"), [("lstm", 1), ("lstm", 2), ("gru", 2)])
def test_a_wide_beam_finds_what_trying_every_subject_finds(cell, layers, monkeypatch):
    monkeypatch.setattr(inputs, "MAX_WORDS", 3)
    tokens, pieces = Vocabulary.of(["abc"], 1), [["a", "b"], ["c"]]
    subjects = [" ".join(words) for n in (1, 2, 3) for words in itertools.product("abc", repeat=n)]
    for seed in range(4):
        torch.manual_seed(seed)
        model = Summariser(Settings(cell, layers, 8, beams=40), tokens, tokens)
        for tensor in model.network.parameters():
            torch.nn.init.normal_(tensor)
        losses = {}
        for subject in subjects:
            ids = torch.tensor([[START, *tokens.encode(subject.split()), END]])
            losses[subject] = sum(model.network.losses(torch.tensor([tokens.encode(p)]), ids).mean() for p in pieces)
        assert model.summarise(pieces) == min(losses, key=losses.get)


def test_a_bundle_holds_filtered_counts_curves_and_a_card(bundle):
    manifest = json.loads((bundle / "bundle.json").read_text())
    assert manifest["examples"] == {"changes": 200, "pieces": 200, "validation": 20}
    assert set(manifest["checksums"]) == {"model.safetensors", "vocabularies.json"}
    first, *_, last = manifest["curves"]["summariser"]
    assert last["validation perplexity"] == math.exp(last["validation loss"]) < 1.1 < first["validation perplexity"]
    assert "| all | 20 | 100.0 |" in (bundle / "README.md").read_text()


def test_attention_rests_on_the_token_that_a_word_names(bundle):
    model = Summariser.load(bundle)
    pieces = model.pieces(change("a.py", "-queue.open(unseen)"))
    attention = model.attention(pieces, model.summarise(pieces))
    assert attention.words == ["drop", "the", "queue", "at", "start-up"]
    assert attention.tokens == ["<DEL>", "queue", ".", "open", "(", "<unk>", ")"]
    assert attention.weights[2][1] == max(attention.weights[2])
    assert [sum(row) for row in attention.weights] == pytest.approx([1] * 5)


def test_evaluate_scores_commits_and_draws(bundle, repo, tmp_path, capsys):
    files = [{"a.py": "cache.open(x)\n"}, {"b.py": "socket.open(y)\n"}, {"notes.txt": "No code.\n"}]
    ids = [repo.commit(f"Add the {name} at start-up", each) for name, each in zip(NAMES[::2] * 2, files, strict=False)]
    (tmp_path / "set.tsv").write_text("repo\tsha\n" + "".join(f"repo\t{id_}\n" for id_ in ids))
    options = ["--model", bundle, "--clones", tmp_path, "--curves", bundle, "--plots", tmp_path / "plots", "--json"]
    assert main(["evaluate", *map(str, [tmp_path / "set.tsv", *options])]) == 0
    result = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert result["rows"] == {"python": 2, "text": 1}
    assert result["bleu"]["python"] == pytest.approx(100)
    assert list(result["b_norm"]) == ["summariser"]
    assert sorted(path.name for path in (tmp_path / "plots").iterdir()) == ["curves.png", "work-toy-set-python.png"]


def test_evaluate_scores_a_mined_data_sets_subjects(folder, bundle, capsys):
    assert main(["evaluate", str(folder / "mined"), "--split", "dev", "--model", str(bundle), "--json"]) == 0
    out, err = capsys.readouterr()
    assert [draft["id"] for draft in json.loads(out)["drafts"]] == [f"dev{number}" for number in range(20)]
    assert json.loads(out)["b_norm"]["summariser"] > 90
    assert "warning" not in err


def test_a_deep_gru_trains_on_a_seeded_sample(folder):
    text = "examples = 50\n" + TOY.replace("epochs = 12", "epochs = 2") + 'cell = "GRU"\nlayers = 2\n'
    first, again = ((train(folder, text, "gru") / "bundle.json").read_text() for _ in range(2))
    assert first == again
    assert 48 < json.loads(first)["examples"]["changes"] <= 50
    cell = Summariser.load(folder / "work/gru").network.cell
    assert (type(cell), cell.num_layers) == (torch.nn.GRU, 2)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("batch = 0", "batch must be above 0"),
        ("model.dropout = 1", "model.dropout must be under 1"),
        ('model.cell = "rnn"', "must be one of lstm, gru"),
        ("min_count = 999", "no word is in 999 subjects"),
    ],
)
def test_a_bad_recipe_is_refused(folder, setting, message):
    with pytest.raises(DiffloreError, match=message):
        train(folder, f'task = "summariser"\n{setting}\n', "bad")


def test_data_without_a_dev_split_is_refused(folder):
    dataset.write_part(dataset.to_table(list(examples("train", 9))), folder / "no-dev/part-1.parquet")
    with pytest.raises(DiffloreError, match=r"has no dev split: its repositories are all in train; .*--dev-share"):
        train(folder, TOY, "bad", "no-dev")


def test_the_scored_commits_are_held_out():
    scored = RECIPES / "seven-languages.tsv"
    assert scored in read_recipe(RECIPES / "summariser.toml").data.exclude
    splits = {row.text("repo"): row.text("split") for row in read_rows(RECIPES / "repositories.tsv")}
    assert {splits[row.text("repo")] for row in read_rows(scored)} == {"dev"}
