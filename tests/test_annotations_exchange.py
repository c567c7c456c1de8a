"""Export and import of annotations, and the commands that read an export."""

import csv
import io
import json
import random

import pytest

import difflore
from difflore import DiffloreError
from difflore.conventions import TYPES
from difflore.sources.tables import read_rows
from difflore.tasks.annotations.exchange import Imported, export_file, export_text, import_file
from difflore.tasks.annotations.queue import Queue
from difflore.tasks.annotations.rows import settled
from difflore.tasks.annotations.sources import HistorySource, RecordsSource
from difflore.training import dataset
from difflore.training.corpus import read_labels
from difflore.training.dataset_source import DatasetSource
from difflore.training.scoring.sets import changes_of, read_set

A, B = "annotator-a", "annotator-b"
DIFF = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-a = 1\n+a = 2\n"
FORMATS = pytest.mark.parametrize("suffix", [".jsonl", ".csv"])


def records_queue(path, records=({"id": "r1", "title": "One"}, {"id": "r2", "title": "Two"})):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return Queue(RecordsSource(path))


@pytest.fixture
def queue(tmp_path):
    return records_queue(tmp_path / "changes.jsonl")


def imported(queue, text, encoding="utf-8", **options):
    path = queue.store.path.with_name("import.csv")
    path.write_text(text, encoding=encoding, newline="")
    return import_file(queue.source, path, **options)


@FORMATS
def test_a_round_trip_loses_nothing_and_runs_no_formula(tmp_path, suffix):
    rng = random.Random(0)

    def text():
        return "".join(rng.choices([*"=+-@'\",;|[]é\uff1d\u2028 a1", "id"], k=rng.randint(1, 5))).strip() or "x"

    records = [
        {"id": f"{text()}{n}", "title": text(), "body": f"{text()}\n{text()}", "commits": [text()], "diff": DIFF}
        for n in range(20)
    ]
    first, second = (records_queue(tmp_path / name, records) for name in ("first.jsonl", "second.jsonl"))
    for record in rng.choices(records, k=40):
        action, mode = (
            rng.choice(["label", "label", "skip", "reject"]),
            rng.choice(["annotation", "blind", "correction"]),
        )
        type_, labels = rng.choice(TYPES) if action == "label" else None, rng.choice([None, [], [text(), text()]])
        first.choose(record["id"], rng.choice([A, text()]), action, type=type_, labels=labels, mode=mode)
    export_file(first.store, path := tmp_path / f"export{suffix}")
    count = len(first.store.choices())
    assert import_file(second.source, path) == Imported(count, 0)
    assert import_file(second.source, path) == Imported(0, count)
    assert export_text(second.store) == export_text(first.store)
    cells = [cell for row in csv.reader(io.StringIO(export_text(first.store, "csv"))) for cell in row]
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@\uff1d"))]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("ID;Type;Labels\r\nr1;FIX;bug, área\r\n;;\r\n", "utf-8-sig"),
        ("id\tcategory\tlabels\r\nr1\tfix-bugs\tbug; área\r\n", "utf-16"),
        ('sep=,\r\nid,type,labels\r\nr1,bugfix,"[""bug"", ""área""]"\r\n', "utf-8"),
        ("id,type,labels\nr1,fix,bug | área\n", "utf-8"),
        ("id,type,labels\nr1,fix,\"['bug', 'área']\"\n", "utf-8"),
        ("Sheet 1, edited\n\ntype;id;labels\nfix;r1;bug,área\n", "utf-8"),
    ],
)
def test_csv_as_spreadsheets_save_it(queue, text, encoding):
    assert imported(queue, text, encoding, annotator=A) == Imported(1, 0)
    assert imported(queue, text, encoding, annotator=A) == Imported(0, 1)
    assert [(c.id, c.type, c.labels, c.mode) for c in queue.store.choices()] == [
        ("r1", "fix", ("bug", "área"), "annotation")
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1.23457E+39,fix,,a", "spreadsheet turned the id into the number 1.23457E"),
        ("r9,fix,,a", "no change with the id 'r9'"),
        ("r2,mend,,a", "the type 'mend' is none of"),
        ("r2,feat,fix-bugs,a", "not in the category"),
        ("r2,,non-functional,a", "'type' is missing"),
        ("r2,fix,,", "'annotator' is missing"),
        ("r2,fix,,a,01/02/2026", "the time '01/02/2026'"),
        ("r2,fix,,a,,2", "export format 2"),
        ('r2,fix,,a,,,"[""bug"","', "'labels' must be a list"),
    ],
)
def test_one_wrong_row_imports_nothing(queue, row, message):
    with pytest.raises(DiffloreError, match=f"sent.csv, line 3: .*{message}"):
        imported(queue, f"id,type,category,annotator,time,format,labels\nr1,fix,,a\n{row}\n", name="sent.csv")
    assert queue.store.choices() == []


def test_an_edited_export_updates_and_an_old_one_does_not(queue):
    queue.choose("r1", A, type="ci")
    old = export_text(queue.store, "csv")
    assert imported(queue, old.replace('"ci"', '"test"')) == Imported(1, 0)
    assert queue.store.choices()[0].type == "test"
    queue.choose("r1", A, type="fix")
    assert imported(queue, old) == Imported(0, 1, outdated=1)
    assert queue.store.choices()[0].type == "fix"


def test_commits_that_the_clone_lacks_are_kept_unless_all_are_foreign(repo):
    id_, queue = repo.commit("Start"), Queue(HistorySource(repo.path))
    queue.store.path.parent.mkdir()
    foreign = f"id,type,annotator\n{'a' * 40},fix,{A}\n"
    with pytest.raises(DiffloreError, match="of this repository"):
        imported(queue, foreign)
    assert imported(queue, f"{foreign}{id_.upper()},ci,{A}\n") == Imported(2, 0, absent=1)


def test_commits_outside_the_range_are_named_by_their_own_titles(repo):
    ids = [repo.commit(f"Step {n}", {"a.py": str(n)}) for n in range(3)]
    queue, blob = Queue(HistorySource(repo.path, "HEAD~1..")), repo.git("rev-parse", "HEAD:a.py")
    queue.store.path.parent.mkdir()
    text = "id,type\n" + "".join(f"{id_},fix\n" for id_ in (*ids, blob))
    assert imported(queue, text, annotator=A) == Imported(4, 0, absent=1)
    assert [queue.store.subjects()[id_].title for id_ in ids] == ["Step 0", "Step 1", "Step 2"]


@FORMATS
def test_train_and_evaluate_read_an_export_of_history(repo, tmp_path, monkeypatch, suffix):
    fix, docs, skipped, rejected = (repo.commit(f"Change {n}", {f"{n}.py": "a = 1\n"}) for n in range(4))
    queue = Queue(HistorySource(repo.path))
    queue.choose(fix, A, type="fix", mode="correction")
    queue.choose(fix, B, type="ci")
    queue.choose(docs, A, type="docs", mode="blind")
    queue.choose(skipped, A, "skip")
    queue.choose(rejected, A, type="ci")
    queue.choose(rejected, A, "reject")
    export_file(queue.store, path := tmp_path / f"export{suffix}")
    assert {id_: each.type for id_, each in read_labels([path]).items()} == {fix: "fix", docs: "docs"}
    monkeypatch.chdir(repo.path)
    assert {change.files[0].path for change in changes_of(read_set(path, None), None)} == {"0.py", "1.py"}
    assert difflore.evaluate(path)[0].scores.rows == 2


@FORMATS
def test_an_export_of_records_holds_its_changes(tmp_path, suffix):
    record = {"id": "r1", "title": "-1 is fine", "body": "= why", "commits": ["One", "Two\n\nmore"], "diff": DIFF}
    queue = records_queue(tmp_path / "changes.jsonl", [record])
    queue.choose("r1", A, type="fix")
    export_file(queue.store, path := tmp_path / f"export{suffix}")
    assert list(changes_of(read_set(path, None), None)) == list(queue.source.read(["r1"]))


def test_a_mined_data_set_is_annotated_and_evaluated(repo, tmp_path):
    ids = [repo.commit(f"Change {n}", {f"{n}.py": "a = 1\n"}) for n in range(3)]
    changes = list(HistorySource(repo.path).read(ids))
    for number, part in enumerate((changes[:2], changes[1:])):
        table = dataset.to_table([dataset.Example(change, "repo", "train") for change in part])
        dataset.write_part(table, tmp_path / "mined" / f"part-{number:06}.parquet")
    queue = Queue(DatasetSource(tmp_path / "mined"))
    assert (queue.progress(A).total, list(queue.source.read(ids[::-1]))) == (3, changes[::-1])
    queue.choose(ids[2], A, type="fix")
    export_file(queue.store, path := tmp_path / "export.csv")
    assert list(changes_of(read_set(path, None), tmp_path)) == changes[2:]


@FORMATS
def test_a_choice_that_judged_no_labels_hides_nobody_elses(queue, tmp_path, suffix):
    queue.choose("r1", A, type="fix", labels=["parser"])
    queue.choose("r1", B, type="ci")
    queue.choose("r2", A, type="fix", labels=["parser"])
    queue.choose("r2", B, type="ci", labels=[])
    export_file(queue.store, path := tmp_path / f"export{suffix}")
    found = [(row.fields["type"], row.fields["labels"]) for row in settled(read_rows(path))]
    assert found == [("ci", ["parser"]), ("ci", [])]


def test_an_export_holds_the_record_as_it_was_last_judged(queue, tmp_path):
    queue.choose("r1", A, type="fix")
    edited = records_queue(tmp_path / "changes.jsonl", [{"id": "r1", "title": "Edited", "diff": DIFF}])
    edited.choose("r1", A, type="ci")
    row = json.loads(export_text(edited.store))
    assert (row["type"], row["title"], row["diff"]) == ("ci", "Edited", DIFF)


def test_editing_the_mode_makes_and_withdraws_a_correction(queue):
    queue.choose("r1", A, type="ci")
    plain = export_text(queue.store, "csv")
    assert imported(queue, plain.replace('"annotation"', '"correction"')) == Imported(1, 0)
    for harmless in (export_text(queue.store, "csv"), plain.replace('"mode"', '"remark"')):
        assert (imported(queue, harmless).added, list(queue.store.corrections())) == (0, ["r1"])
    assert [imported(queue, plain) for _ in range(2)] == [Imported(1, 0), Imported(0, 1)]
    assert queue.store.corrections() == {}
    queue.choose("r1", A, type="fix", mode="correction")
    assert (imported(queue, plain).added, list(queue.store.corrections())) == (0, ["r1"])
    queue.choose("r1", A, type="docs")
    assert imported(queue, export_text(queue.store, "csv").replace('"correction"', '"annotation"')) == Imported(1, 1)
    assert [(each.type, each.mode) for each in queue.store.choices()] == [("docs", "annotation")]


def test_an_upload_in_a_legacy_encoding_is_refused_under_its_own_name(queue):
    with pytest.raises(DiffloreError, match=r"^sent\.csv is not Unicode"):
        imported(queue, "id,type,labels\nr1,fix,área\n", "cp1252", annotator=A, name="sent.csv")
