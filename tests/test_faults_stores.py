"""The search index, learned labels and annotations while the machine lets them down."""

import json
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import pytest
from conftest import Repo
from faults import capped, killed_writing, on_full_disk, read_only
from histories import import_history
from search_project import fill, ids
from serving import Server
from test_learn import FILE, change, labels, records, save

import difflore
from difflore import DiffloreError
from difflore.tasks.annotations.choice import Choice, Subject
from difflore.tasks.annotations.database import StoreError, verify
from difflore.tasks.annotations.exchange import export_text
from difflore.tasks.annotations.queue import Queue
from difflore.tasks.annotations.sources import HistorySource
from difflore.tasks.annotations.store import Store
from difflore.tasks.search import update

A = "annotator-a"
INDEX = ".git/difflore/search.sqlite"
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

# For each copy of a store, one write in a process that can write no byte past the offset that the copy is named for.
CUT_WRITES = """
import os, resource, signal, sys
from pathlib import Path
from difflore.tasks.annotations.choice import Choice
from difflore.tasks.annotations.store import Store
from difflore.tasks.annotations.database import StoreError

def new(id_):
    return Choice(id_, "annotator-a", type="ci", time="2999-01-01T00:00:00.000000Z")

write, fault, *paths = sys.argv[1:]
for store in map(Store, paths):
    if not os.fork():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(store.path.name),) * 2)
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if fault == "kill" else signal.SIG_IGN)
        try:
            eval(write)
        except StoreError:
            os._exit(3)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "annotations.sqlite")
    choices = [Choice(str(n), A, type="fix", labels=("ui",), mode="correction") for n in range(120)]
    store.merge(choices, {each.id: Subject("A title") for each in choices})
    return store


@pytest.mark.parametrize(("fault", "status"), [("kill", -signal.SIGXFSZ), ("full", 3)])
@pytest.mark.parametrize(
    ("write", "first"),
    [
        ("store.add(new('7'))", True),
        ("store.add(new('7'))", False),
        ("store.merge(map(new, map(str, range(100, 200))), {})", False),
        ("store.undo('annotator-a')", False),
        ("store.withdraw('7')", False),
    ],
)
def test_a_write_cut_anywhere_is_stored_whole_or_refused_whole(store, tmp_path, write, first, fault, status):
    copies = [Store(tmp_path / str(offset)) for offset in (*range(0, 90_000, 3_001), 10**7)]
    for copy in () if first else copies:
        shutil.copy(store.path, copy.path)
    before = export_text(copies[0])
    command = [sys.executable, "-c", CUT_WRITES, write, fault, *(copy.path for copy in copies)]
    statuses = list(map(int, subprocess.run(command, capture_output=True, check=True).stdout.split()))
    after = export_text(copies[-1])
    assert (set(statuses), before == after) == ({status, 0}, False)
    for copy, failed in zip(copies, statuses, strict=True):
        assert export_text(copy) == (before if failed else after)
        verify(copy.path)


def test_damaged_annotations_are_refused_and_never_read_in_part(store):
    sound, whole, refused = store.path.read_bytes(), export_text(store), 0
    cut = [sound[:end] for end in (*range(100, len(sound), 2048), len(sound) - 1)]
    blanked = [sound[:at] + bytes(512) + sound[at + 512 :] for at in range(0, len(sound), 1024)]
    for data in (*cut, *blanked, b"garbage" * 999):
        store.path.write_bytes(data)
        try:
            verify(store.path)
            assert export_text(store) == whole
        except StoreError:
            refused += 1
        assert store.path.read_bytes() == data
    assert refused > len(cut)


def test_a_folder_in_place_of_the_annotations_stops_label(repo):
    repo.commit("fix: a")
    (repo.path / ".git/difflore/annotations.sqlite").mkdir(parents=True)
    with pytest.raises(DiffloreError, match="cannot use the annotations"):
        difflore.label(repo=repo.path)


def test_a_server_on_a_full_disk_acknowledges_nothing_and_takes_the_second_try(repo):
    choice = {"id": repo.commit("Mend the cart"), "annotator": A, "type": "fix"}
    with Server(repo.path) as server:
        _, most = usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, most))
        assert server.get("/api/app/upcoming", annotator=A)["error"] is None
        assert server.get("/api/search", q="cart")[0]["id"] == choice["id"]
        assert server.client.post("/api/app/choose", json=choice).status_code == 503
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, usual)
        server.post("/api/app/choose", **choice, again=True)
        assert server.get("/api/app/annotators") == {A: 1}


def test_a_correction_is_read_in_a_read_only_git_directory(repo):
    id_ = repo.commit("fix: a")
    Queue(HistorySource(repo.path)).choose(id_, A, type="docs", mode="correction")
    assert read_only(repo.path / ".git", "-C", repo.path, "label", "--json").json[0]["type"] == "docs"


def test_corrections_are_read_once_and_never_stale(store, tmp_path):
    first = store.corrections()
    assert Store(store.path).corrections() is first
    twin = Store(shutil.copy(store.path, tmp_path / "twin"))
    for each, type_ in ((store, "ci"), (twin, "docs")):
        each.add(Choice("7", A, type=type_, mode="correction"))
    assert store.corrections()["7"].type == "ci"
    twin.path.replace(store.path)
    assert store.corrections()["7"].type == "docs"
    store.path.unlink()
    assert store.corrections() == {}


def test_the_queue_follows_a_restored_copy(repo, tmp_path):
    old, new = repo.commit("fix: a"), repo.commit("fix: b")
    queue = Queue(HistorySource(repo.path))
    queue.choose(old, A, type="fix")
    copy = shutil.copy(queue.store.path, tmp_path / "copy")
    queue.choose(new, A, type="fix")
    assert queue.upcoming(A) == []
    shutil.copy(copy, queue.store.path)
    assert queue.upcoming(A) == [new]


def test_search_answers_on_a_full_disk_and_after_a_kill(repo):
    named, args = fill(repo), ("-C", repo.path, "search", "retry", "--json")
    for room in (0, 170_000):
        result = on_full_disk(room, *args)
        assert result.json[0]["id"] == named["retry"]
        assert "indexing in memory" in result.err
    assert killed_writing(170_000, *args).code == -signal.SIGXFSZ
    warnings = []
    assert (ids(repo, "retry", warn=warnings.append)[0], warnings) == (named["retry"], [])


def test_search_answers_in_a_read_only_git_directory(repo):
    named = fill(repo)

    def search(*words):
        return read_only(repo.path / ".git", "-C", repo.path, "search", "--json", *words)

    unindexed = search("retry")
    assert (unindexed.json[0]["id"], unindexed.err.count("\n")) == (named["retry"], 1)
    ids(repo, "retry")
    assert search("retry").err == ""
    added = repo.commit("zebra")
    assert search("zebra").json[0]["id"] == added
    purge = search("zebra", "--rebuild")
    assert (purge.code, "cannot use the search index" in purge.err) == (3, True)
    with closing(sqlite3.connect(repo.path / INDEX)) as database, database:
        database.execute("UPDATE details SET record = x'00'")
    assert search("retry").json[0]["id"] == named["retry"]


@pytest.mark.parametrize("folder", [".", "file", "file/below"])
def test_an_index_that_cannot_be_opened_is_built_once_a_process(repo, tmp_path, monkeypatch, folder):
    named, warnings = fill(repo), []
    (tmp_path / "search.sqlite").mkdir()
    (tmp_path / "file").touch()
    assert ids(repo, "retry", index=tmp_path / folder, warn=warnings.append)[0] == named["retry"]
    assert [each.startswith("cannot use the search index") for each in warnings] == [True]
    monkeypatch.setattr(update, "add_entries", None)
    assert ids(repo, "purple", index=tmp_path / folder)[0] == named["theme"]


@pytest.mark.parametrize(
    "damage",
    [
        "DROP TABLE postings",
        "DELETE FROM details",
        "UPDATE vectors SET rows = x'0102'",
        "UPDATE postings SET list = x'ffff01'",
        "UPDATE facts SET value = x'01' WHERE name = 'placements'",
    ],
)
def test_an_index_with_sound_pages_and_damaged_values_is_built_again(repo, damage):
    fill(repo)
    before, warnings = ids(repo, "retry"), []
    with closing(sqlite3.connect(repo.path / INDEX)) as database, database:
        database.execute(damage)
    assert [ids(repo, "retry", warn=warnings.append) for _ in range(2)] == [before] * 2
    assert warnings == ["the search index was damaged; building it again"]


def test_an_interrupted_build_goes_on(repo, monkeypatch):
    named, add = fill(repo), update.add_entries

    def interrupted(*args):
        add(*args)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
        patch.setattr(update, "add_entries", interrupted)
        ids(repo, "retry")
    assert ids(repo, "retry")[0] == named["retry"]


def test_learn_keeps_the_old_file_until_the_new_one_is_whole(repo):
    difflore.learn(save(repo.path / "examples.jsonl", records()), repo=repo.path)
    before = (repo.path / FILE).read_bytes()
    args = ("-C", repo.path, "learn", save(repo.path / "more.jsonl", records(70)))
    for result in (on_full_disk(500, *args), read_only(repo.path, *args)):
        assert (result.code, "cannot write" in result.err.splitlines()[-1]) == (3, True)
    assert killed_writing(500, *args).code == -signal.SIGXFSZ
    assert (repo.path / FILE).read_bytes() == before
    assert labels(repo.path, change("billing")) == [["billing"]]
    (repo.path / FILE).write_bytes(before.replace(b"billing", b"charges"))  # the same size, at once
    assert labels(repo.path, change("billing")) == [["charges"]]


def test_too_many_rows_are_refused(repo):
    (repo.path / "many.csv").write_text("title,labels\n" + "a,b\n" * 5_000_000)
    result = capped("-C", repo.path, "learn", "many.csv", mebibytes=500, cpu_seconds=20)
    assert (result.code, "over the limit of 200,000 rows" in result.err) == (3, True)


def test_a_bare_sha256_repository(tmp_path):
    work = Repo(tmp_path / "work")
    subprocess.run(["git", "init", "-q", "--object-format=sha256", work.path], check=True)
    named = fill(work)
    work.git("clone", "-q", "--bare", ".", bare := tmp_path / "bare")
    assert ids(Repo(bare), "retry")[0] == named["retry"]
    Queue(HistorySource(bare, "HEAD~1..")).choose(named["retry"], A, type="perf", mode="correction")
    assert difflore.label(named["retry"], repo=bare)[0].type == "perf"


def test_names_outside_ascii_in_an_ascii_locale(tmp_path, cli):
    edits = [("Ändere die Größe", "größe.py", "a = 1\n"), ("Other", "b.py", "b = 1\n")]
    repo = import_history(tmp_path / "café", edits)
    repo.git("reset", "-q", "--hard")
    repo.git("commit", "--allow-empty", "-qm", "Größe", "--author", "Éditeur <one@example.com>")
    first = repo.git("rev-parse", "HEAD~2")
    for option, value, title in (("--path", "größe.py", "Ändere die Größe"), ("--author", "éditeur", "Größe")):
        found = cli("-C", repo.path, "search", "größe", option, value, "--json", env=ASCII_LOCALE).json
        assert [each["title"] for each in found] == [title]
    with Server(repo.path, env=ASCII_LOCALE) as server:
        assert server.get("/api/app/session")["name"] == "café"
        server.post("/api/app/choose", id=first, annotator="rédacteur", type="fix")
        exported = json.loads(server.client.get("/api/app/export").text)
        assert (exported["annotator"], exported["title"]) == ("rédacteur", "Ändere die Größe")
