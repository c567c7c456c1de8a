"""Mining, training, scoring and applying labels while the machine lets them down."""

# ruff: noqa: F401, F811 (fixtures)
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import torch
from conftest import Repo
from fake_forges import github
from faults import capped, killed_writing, on_full_disk, read_only
from histories import import_history
from safetensors.torch import save_file

import difflore
from difflore import DiffloreError
from difflore.cli import action
from difflore.training import dataset, loop
from difflore.training.new_bundle import new_bundle, seal
from difflore.training.recipe import Stage, read_recipe
from difflore.training.scoring.plots import plot_curves
from difflore.training.scoring.sets import changes_of, read_set
from difflore.training.thesis import baseline

ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
DAMAGE = {
    "empty": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "garbage": lambda data: random.Random(0).randbytes(len(data)),
    "folder": None,
}


def damage(path, kind):
    if change := DAMAGE[kind]:
        path.write_bytes(change(path.read_bytes()))
    else:
        path.unlink()
        path.mkdir()


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def ids(folder):
    return [row["id"] for row in dataset.read_columns(folder, "id")]


@contextmanager
def room_for(size):
    """A full disk for this process, since a child would spend seconds importing PyTorch."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """Its first part is small, and its second is larger than the ledger."""
    rng = random.Random(0)
    steps = ((f"fix: step {n}", f"{n}.py", rng.randbytes(20_000 if n < 10 else 4).hex("\n", 50)) for n in range(260))
    return import_history(tmp_path_factory.mktemp("faults") / "repo", steps)


@pytest.fixture(scope="module")
def mined(history):
    difflore.mine(history.path, output=history.path.with_name("data"), jobs=1)
    return history.path.with_name("data")


@pytest.fixture
def data(mined, tmp_path):
    return shutil.copytree(mined, tmp_path / "data")


@pytest.mark.parametrize("fault", [on_full_disk, killed_writing])
@pytest.mark.parametrize("room", [5_000, 30_000, 150_000], ids=["new ledger", "ledger", "part"])
def test_mining_goes_on_after_a_failed_write(history, mined, tmp_path, fault, room):
    result = fault(room, "mine", history.path, "-o", tmp_path, "-j", 1)
    assert result.code == (3 if fault is on_full_disk else -signal.SIGXFSZ)
    assert fault is killed_writing or f"error: {tmp_path}" in result.err.splitlines()[-1]
    assert difflore.mine(history.path, output=tmp_path, jobs=1).rows == 260
    assert ids(tmp_path) == ids(mined)
    assert not list(tmp_path.glob("*.tmp"))


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_ledger_costs_no_part(history, data, kind):
    damage(data / "_ledger.sqlite", kind)
    with pytest.raises(DiffloreError, match=r"_ledger\.sqlite"):
        difflore.mine(history.path, output=data)
    assert len(ids(data)) == 260


def test_a_ledger_and_parts_that_disagree(history, data):
    shutil.copy(data / "part-000001.parquet", data / "part-000004.parquet")
    with pytest.raises(DiffloreError, match="older than its parts"):
        difflore.mine(history.path, output=data)
    (data / "part-000004.parquet").unlink()
    (data / "part-000001.parquet").unlink()
    with pytest.raises(DiffloreError, match=r"part-000001\.parquet is missing"):
        difflore.mine(history.path, output=data)


@pytest.mark.parametrize("kind", [*DAMAGE, "one bit"])
def test_a_damaged_part_is_named(data, kind):
    part = data / "part-000002.parquet"
    if kind == "one bit":
        flipped = bytearray(part.read_bytes())
        flipped[len(flipped) // 2] ^= 1
        part.write_bytes(flipped)
    else:
        damage(part, kind)
    with pytest.raises(DiffloreError, match=r"^[^\n]*part-000002\.parquet is damaged[^\n]*$"):
        list(changes_of(read_set(data, None), None))


def test_read_only_clone_and_output(history, data, tmp_path):
    (report,) = read_only(history.path, "mine", history.path, "-o", tmp_path / "new", "--limit", 2, "--json").json
    assert report["rows"] == 2
    result = read_only(data, "mine", history.path, "-o", data)
    assert (result.code, result.err.count("\n"), "_ledger.sqlite" in result.err) == (3, 1, True)


# A starting worker sends it to the whole job, as soon as the parent listens.
INTERRUPT = """
import os, pathlib, signal, sys, time
if "popen_loky" in " ".join(sys.orig_argv):
    status = pathlib.Path(f"/proc/{os.getppid()}/status")
    while int(status.read_text().partition("SigIgn:")[2].split()[0], 16) & signal.SIGINT:
        time.sleep(0.01)
    os.killpg(0, signal.SIGINT)
"""


@pytest.fixture
def ctrl_c():
    """A shell starts its background jobs deaf to it."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, handler)


def test_ctrl_c_while_workers_start(history, tmp_path, ctrl_c):
    """A terminal signals every process of the job, and a new worker is still importing."""
    (tmp_path / "sitecustomize.py").write_text(INTERRUPT)
    command = [sys.executable, "-m", "difflore", "mine", history.path, "-o", tmp_path / "data", "-j", "1"]
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(command, capture_output=True, env=env, start_new_session=True, timeout=100)
    assert (done.returncode, done.stderr) == (130, b"")
    assert difflore.mine(history.path, output=tmp_path / "data", jobs=1).rows == 260


def test_unusual_clones_and_names_in_an_ascii_locale(history, tmp_path, cli):
    modern = Repo(tmp_path / "café/größe")
    modern.path.mkdir(parents=True)
    modern.git("init", "-q", "--object-format=sha256")
    head = modern.commit("fix: naïve", {"é.py": "é = 1\n"})
    history.git("clone", "-q", "--bare", "--depth=2", history.path.as_uri(), tmp_path / "café/shallow.git")
    output = tmp_path / "données"
    (report,) = cli("mine", modern.path, tmp_path / "café/shallow.git", "-o", output, "-j1", "--json", env=ASCII).json
    assert (report["rows"], report["incomplete"]) == (3, 1)
    assert [(each.repo, each.change.title) for each in dataset.read_examples(output, [head])] == [
        ("café/größe", "fix: naïve")
    ]
    (tmp_path / "list.csv").write_text("repo\ncafé/größe\n", encoding="utf-8")
    listed = ("--repositories", tmp_path / "list.csv", "--clones", tmp_path, "-o", tmp_path / "listed", "-j1")
    assert cli("mine", *listed, "--json", env=ASCII).json[0]["rows"] == 1


def test_limits_of_mining(history, tmp_path):
    command = ("mine", history.path, "-o", tmp_path, "--limit")
    assert capped(*command, 10**20).code == 2
    assert capped(*command, 1, "-j", 100_000, "--json", cpu_seconds=20).json[0]["rows"] == 1


@pytest.mark.parametrize(
    ("name", "saved"),
    [("projects.csv", text) for text in (b"1,2\r\n", b"1;2\n", "1,2\n".encode("utf-16"))]
    + [("projects.csv.gz", b"1,2")],
)
def test_a_dump_that_another_program_saved_is_refused(tmp_path, name, saved):
    (tmp_path / name).write_bytes(saved)
    with pytest.raises(DiffloreError, match=f"{name}( is not as MySQL dumps it|: Not a gzipped file)"):
        difflore.list_ghtorrent(tmp_path, output=tmp_path / "lists", spark="local")


def fit(checkpoint, rate=0.1):
    torch.manual_seed(0)
    model, lines = torch.nn.Linear(50, 50), []
    loop.fit(
        model,
        lambda batch, device: model(torch.ones(50)).float().square().mean(),
        [[loop.Sample([1], 0)] * 3],
        Stage("given", 1, rate, batch=1),
        checkpoint=checkpoint,
        seed=0,
        device=torch.device("cpu"),
        report=lines.append,
    )
    return model.weight.tolist(), "\n".join(lines)


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_checkpoint_is_trained_again(tmp_path, kind):
    weights, _ = fit(tmp_path / "a.pt")
    damage(tmp_path / "a.pt", kind)
    again, said = fit(tmp_path / "a.pt")
    assert (again, "starts again" in said) == (weights, True)


def test_a_checkpoint_that_cannot_be_written_does_not_cost_the_weights(tmp_path):
    weights, _ = fit(tmp_path / "a.pt")
    with room_for(12_000):
        again, said = fit(tmp_path / "b.pt")
    assert (again, "b.pt (File too large)" in said) == (weights, True)
    assert [path.name for path in tmp_path.iterdir()] == ["a.pt"]


def test_training_that_diverges_is_an_error(tmp_path):
    with pytest.raises(DiffloreError, match="lower the stage's learning_rate"):
        fit(tmp_path / "a.pt", 1e30)


def write_bundle(output, write=lambda folder: (folder / "weights").write_text("1")):
    with new_bundle(output) as folder:
        write(folder)
        seal(folder, {"task": "toy", "input_version": 1, "settings": {}})
    return output


def test_a_bundle_outlives_a_full_disk_a_second_run_and_a_kill(tmp_path, ctrl_c):
    output = write_bundle(tmp_path / "model")
    before = contents(output)
    with pytest.raises(DiffloreError, match="File too large"), room_for(1_000):
        write_bundle(output, lambda folder: save_file({"a": torch.ones(1_000)}, folder / "weights"))
    with pytest.raises(DiffloreError, match="another run is training"):
        write_bundle(output, lambda folder: write_bundle(output))
    output.rename(tmp_path / ".model.old")  # as a kill between the two renames leaves it
    with pytest.raises(KeyboardInterrupt):
        write_bundle(output, lambda folder: signal.raise_signal(signal.SIGINT))
    assert contents(output) == before


def test_fasttext_does_not_seal_half_a_file(tmp_path):
    (tmp_path / "lines").write_text("__label__a one\n__label__b two\n")
    model = baseline.fit(tmp_path / "lines", epoch=1)
    baseline.save(model, tmp_path)
    with pytest.raises(DiffloreError, match="is the disk full"), room_for(1_000):
        baseline.save(model, tmp_path)


def test_a_bundle_replaces_no_file_of_the_users(tmp_path):
    output = write_bundle(tmp_path / "model")
    with pytest.raises(DiffloreError, match=r"would delete .*notes\.txt"):
        write_bundle(output, lambda folder: (output / "notes.txt").write_text("mine"))
    (output / "bundle.json").write_text('{"name": "some other tool"}')
    with pytest.raises(DiffloreError, match="is not a model bundle"):
        write_bundle(output)
    assert (output / "notes.txt").read_text() == "mine"
    (tmp_path / "a.toml").write_text('task = "fasttext"')
    with pytest.raises(DiffloreError, match="work folder must be outside"):
        difflore.train(tmp_path / "a.toml", tmp_path / "work", data=tmp_path, work=tmp_path / "work")


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_plot_with_any_name_replaces_the_last_only_when_whole(tmp_path):
    curves = {"集 \udcc3\udca9": [{"validation loss": 1.0}]}
    plot_curves(curves, tmp_path / "a.png")
    before = contents(tmp_path)
    with pytest.raises(OSError, match="File too large"), room_for(1_000):
        plot_curves(curves, tmp_path / "a.png")
    assert contents(tmp_path) == before


STAGED = 'task = "classifier"\nbase = {name = "a", licence = "b"}\nstages = [{source = "given", learning_rate = 1, '


@pytest.mark.parametrize(
    ("recipe", "problem"),
    [
        (STAGED + "epochs = 1_000_000_000}]", "epochs must be 10,000 at most"),
        (STAGED + "epochs = 1}]\nclassifier.drop_text = 0.95", "add up to 1 at most"),
        (STAGED + "epochs = 1}]\nclassifier.linear_c = 0", "linear_c must be above 0"),
        ('task = "summariser"\nmodel.size = 1_000_000', "model.size must be 8,192 at most"),
        ('task = "summariser"\nseed = 1_000_000_000_000_000', "seed must be 4,294,967,295 at most"),
        ('task = "fasttext"\nepochs = [5, 20_000]', "epochs must be 10,000 at most"),
    ],
)
def test_limits_of_recipes(tmp_path, recipe, problem):
    (tmp_path / "a.toml").write_text(recipe)
    with pytest.raises(DiffloreError, match=problem):
        read_recipe(tmp_path / "a.toml")


@pytest.mark.parametrize("kind", DAMAGE)
def test_without_its_record_a_label_is_a_persons(github, tmp_path, monkeypatch, kind):
    monkeypatch.chdir(tmp_path)
    pull = github.add(title="fix: guard the cart")
    difflore.apply_label(github.url(pull))
    (record,) = Path(os.environ["XDG_STATE_HOME"]).rglob("*.json")
    damage(record, kind)
    pull.title = "feat: guard the cart"
    (result,) = difflore.apply_label(github.url(pull))
    assert (pull.labels, result.notes) == (["bug"], ["it already has 'bug', and that stands"])


def test_a_record_that_cannot_be_written_does_not_cost_the_label(github, tmp_path):
    pull = github.add(title="fix: guard the cart")
    (result,) = on_full_disk(10, "label", "-C", tmp_path, github.url(pull), "--apply", "--json").json
    assert (pull.labels, "a later run will take these" in result["notes"][0]) == (["bug"], True)


@pytest.mark.parametrize(("event", "code", "said"), [("{", 2, "holds no event"), ("{}", 3, "cannot write")])
def test_the_action_without_its_files(github, tmp_path, monkeypatch, capfd, event, code, said):
    (tmp_path / "event").write_text(event)
    names = {"EVENT_PATH": tmp_path / "event", "OUTPUT": tmp_path, "STEP_SUMMARY": tmp_path / "summary"}
    names |= {"REPOSITORY": github.path, "EVENT_NAME": "push", "SHA": "0", "WORKSPACE": tmp_path}
    for name, value in names.items():
        monkeypatch.setenv(f"GITHUB_{name}", str(value))
    monkeypatch.setenv("INPUT_TASKS", "label")
    monkeypatch.setenv("PATH", os.environ["PATH"])
    assert action.main() == code
    assert said in capfd.readouterr().out.splitlines()[-1]
