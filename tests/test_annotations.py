"""The annotation store, the work queue and agreement."""

import json
import random
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from sklearn.metrics import cohen_kappa_score

import difflore
from difflore import DiffloreError
from difflore.conventions import CATEGORY_OF, TYPES
from difflore.errors import UsageError
from difflore.sources.git import Repository
from difflore.tasks.annotations import predictions
from difflore.tasks.annotations.agreement import compare
from difflore.tasks.annotations.choice import Choice, verdicts
from difflore.tasks.annotations.corrections import read_corrections, store_path
from difflore.tasks.annotations.queue import Queue
from difflore.tasks.annotations.sources import HistorySource, RecordsSource, UnknownChangeError
from difflore.tasks.annotations.store import Store

A, B = "annotator-a", "annotator-b"
TITLES = ["Fix crash on empty input", "Update things", "docs: more", "Add CSV export", "Handle the cache", "Fix typo"]
WRITER = """
import sys
from difflore.tasks.annotations.choice import Choice
from difflore.tasks.annotations.store import Store
for number in range(int(sys.argv[3])):
    print(Store(sys.argv[1]).add(Choice(str(number), sys.argv[2], type="fix")).id, flush=True)
"""


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "odd ?#% name" / "annotations.sqlite")


@pytest.fixture
def records(tmp_path):
    path = tmp_path / "changes.jsonl"
    path.write_text("".join(json.dumps({"id": f"r{n}", "title": title}) + "\n" for n, title in enumerate(TITLES)))
    return path


def scored(source):
    with Queue(source) as queue:
        queue.predictions.wait()
    return queue


def writer(store, name, count):
    command = [sys.executable, "-c", WRITER, store.path, name, str(count)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def test_reading_creates_nothing(store):
    assert (store.choices(), store.corrections(), store.annotators()) == ([], {}, {})
    assert not store.path.parent.exists()


def test_undo_walks_back_through_one_annotators_choices(store):
    first = store.add(Choice("1", A, type="fix", labels=("bug",)))
    second = store.add(Choice("1", A, "reject"))
    other = store.add(Choice("1", B, type="feat"))
    assert store.choices() == [second, other]
    assert store.undo(A) == second
    assert store.choices() == [first, other]
    assert (store.undo(A), store.undo(A), store.choices()) == (first, None, [other])


def test_a_new_choice_wins_though_the_clock_went_back(store):
    store.add(Choice("1", B, type="fix", mode="correction", time="2999-01-01T00:00:00.000000Z"))
    store.add(Choice("1", A, type="docs", mode="correction"))
    assert store.corrections()["1"].type == "docs"


def test_only_a_correction_corrects(store):
    store.add(Choice("1", A, type="fix", mode="correction"))
    for later in (Choice("1", A, type="ci", mode="blind"), Choice("1", B, type="ci"), Choice("2", A, type="ci")):
        store.add(later)
    store.add(Choice("1", A, "skip", mode="correction"))
    assert {id_: each.type for id_, each in store.corrections().items()} == {"1": "fix"}
    assert verdicts(store.choices())["1"].type == "fix"
    assert store.withdraw("1")
    assert (store.corrections(), store.withdraw("1"), verdicts(store.choices())["1"].type) == ({}, False, "ci")


@pytest.mark.parametrize(
    "fields",
    [
        {"type": "bug-ish"},
        {},
        {"action": "skip", "type": "fix"},
        {"type": "fix", "mode": "secret"},
        {"type": "fix", "annotator": "Model"},
        {"type": "fix", "annotator": "a\nb"},
        {"type": "fix", "annotator": "\ud800"},
        {"type": "fix", "labels": ("",)},
    ],
)
def test_a_choice_that_makes_no_sense_is_refused(fields):
    with pytest.raises(UsageError):
        Choice(**{"id": "1", "annotator": A} | fields)


@pytest.mark.parametrize(
    ("harm", "message"), [("newer", "format 2"), ("cut", "damaged"), ("foreign", "not a difflore")]
)
def test_a_store_that_cannot_be_read_is_left_as_it_is(store, harm, message):
    store.add(Choice("1", A, type="fix"))
    if harm == "cut":
        store.path.write_bytes(store.path.read_bytes()[:5000])
    else:
        with closing(sqlite3.connect(store.path)) as database:
            database.execute("PRAGMA user_version = 2" if harm == "newer" else "PRAGMA application_id = 0")
    before = store.path.read_bytes()
    for use in (store.corrections, lambda: store.add(Choice("2", A, "skip"))):
        with pytest.raises(DiffloreError, match=message):
            use()
    assert store.path.read_bytes() == before


def test_two_processes_write_at_once_and_a_kill_loses_nothing_acknowledged(store):
    with writer(store, A, 25) as steady, writer(store, B, 10**6) as doomed:
        acknowledged = [doomed.stdout.readline().strip() for _ in range(25)]
        doomed.kill()
        acknowledged += doomed.stdout.read().split()
        assert (len(steady.stdout.read().split()), steady.wait()) == (25, 0)
    assert store.annotators()[A] == 25
    assert set(acknowledged) <= {each.id for each in store.choices(annotator=B)}


def test_worktrees_share_corrections(repo, tmp_path):
    id_ = repo.commit("Start")
    repo.git("worktree", "add", "-q", tmp_path / "other")
    Queue(HistorySource(tmp_path / "other")).choose(id_, A, type="docs", mode="correction")
    assert store_path(Repository(repo.path)).is_file()
    assert read_corrections(Repository(repo.path))[id_].type == "docs"
    assert read_corrections(Repository(tmp_path)) == {}


def test_the_least_certain_come_first_and_declared_types_last(records):
    queue = scored(RecordsSource(records))
    labels = difflore.label(difflore.Records(records), repo=records.parent)
    assert queue.upcoming(A, 99) == [each.id for each in sorted(labels, key=lambda each: each.confidence)]


def test_the_first_offer_of_a_first_run_is_already_the_least_certain(records):
    with Queue(RecordsSource(records)) as queue:
        first = queue.upcoming(A, 99)
    assert first == scored(RecordsSource(records)).upcoming(A, 99) != [f"r{n}" for n in range(len(TITLES))]


def test_predictions_are_cached_until_a_record_changes(records, monkeypatch):
    order = scored(RecordsSource(records)).upcoming(A, 99)
    monkeypatch.setattr(predictions, "label_changes", None)
    assert Queue(RecordsSource(records)).next(A).change.id == order[0]
    records.write_text(records.read_text().replace("Fix typo", "Add a flag"))
    assert Queue(RecordsSource(records)).progress(A).scored == len(TITLES) - 1


def test_the_queue_follows_choices_made_anywhere(records):
    queue, elsewhere = scored(RecordsSource(records)), Queue(RecordsSource(records))
    one, two, three, four, *rest = queue.upcoming(A, 99)
    queue.choose(one, A, type="fix")
    elsewhere.choose(three, A, "skip")
    elsewhere.choose(two, A, "skip")
    elsewhere.choose(four, A, "reject")
    assert (queue.upcoming(A, 99), queue.upcoming(A, 99, skipped=True), queue.upcoming(B)) == (
        rest,
        [three, two],
        [one],
    )
    progress = queue.progress(A)
    assert (progress.remaining, progress.labelled, progress.skipped, progress.rejected) == (2, 1, 2, 1)
    elsewhere.undo(A)
    assert queue.next(A).change.id == four
    for id_ in (four, *rest):
        queue.choose(id_, A, type="ci")
    assert queue.next(A) is None


def test_a_blind_card_gives_nothing_away(records):
    queue = Queue(RecordsSource(records))
    queue.choose("r2", B, type="fix", mode="correction")
    seen, blind = queue.card("r2", A), queue.card("r2", A, blind=True)
    assert (seen.declared, seen.correction.type, seen.prediction.type in TYPES) == ("docs", "fix", True)
    assert (blind.declared, blind.correction, blind.prediction, blind.choice) == (None,) * 4


def test_a_record_without_an_id_keeps_its_name_when_lines_move(records):
    records.write_text('{"title": "One"}\n{"title": "Two"}\n')
    before = {each.title: each.id for each in RecordsSource(records).listing}
    records.write_text('{"title": "Two"}\n{"title": "Two"}\n{"title": "One"}\n')
    assert [each.id for each in RecordsSource(records).listing] == [before["Two"], before["One"]]
    records.write_text('{"id": 1, "title": "One"}\n{"id": 1, "title": "Two"}\n')
    with pytest.raises(DiffloreError, match="line 2: another record"):
        RecordsSource(records)


def test_history_is_listed_as_label_lists_it(repo):
    base = repo.commit("Start", {"a.py": "a = 1\n"})
    repo.git("checkout", "-q", "-b", "topic")
    inner = repo.commit("Add b", {"b.py": "b = 1\n"})
    repo.git("checkout", "-q", "main")
    merge = repo.merge("topic", "Merge pull request #3 from someone/topic\n\nAdd b")
    repo.commit("Change a", {"a.py": "a = 2\n"})
    source = HistorySource(repo.path, f"{base}..")
    assert [each.id for each in source.listing] == [each.id for each in difflore.label(f"{base}..", repo=repo.path)]
    assert [change.files[0].path for change in source.read([inner, merge])] == ["b.py", "b.py"]
    for id_ in ("HEAD", inner[:10], "--all", "0" * 40):
        with pytest.raises(UnknownChangeError):
            Queue(source).choose(id_, A, type="fix")


def test_kappa_is_scikit_learns():
    rng = random.Random(0)
    pairs = [(type_, rng.choice([type_, *TYPES[:4]])) for type_ in rng.choices(TYPES, k=300)]
    result = compare((A, B), dict(enumerate(pairs)), {})
    assert result.type.kappa == pytest.approx(cohen_kappa_score(*zip(*pairs, strict=True)))
    by_category = [[CATEGORY_OF[type_] for type_ in side] for side in zip(*pairs, strict=True)]
    assert result.category.kappa == pytest.approx(cohen_kappa_score(*by_category))
    assert compare((A, B), {"1": ("fix", "fix")}, {}).type.kappa is None
    assert compare((A, B), {}, {}).type.observed is None


def test_agreement_between_annotators_and_with_the_model(records):
    queue = Queue(RecordsSource(records))
    for id_, first, second in (("r0", "fix", "fix"), ("r1", "ci", "chore"), ("r3", "docs", "feat")):
        queue.choose(id_, A, type=first)
        queue.choose(id_, B, type=second, mode="blind")
    queue.choose("r4", A, "skip")
    queue.choose("r4", B, type="fix")
    result = queue.agreement(A, B)
    assert result.shared == 3
    assert [(each.title, each.same_category) for each in result.disagreements] == [
        (TITLES[3], False),
        (TITLES[1], True),
    ]
    against = {each.id: (each.first, each.second) for each in queue.agreement("model", A).disagreements}
    assert (against["r3"], "r0" in against) == (("feat", "docs"), False)
