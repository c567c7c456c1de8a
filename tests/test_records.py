import json
import re

import pytest

from difflore import DiffloreError
from difflore.sources.records import read_records
from difflore.training.corpus import GivenLabel, read_labels

A, B = "a" * 40, "b" * 64


def saved(tmp_path, text, name="rows.jsonl", encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return tmp_path / name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_records(tmp_path, encoding):
    rows = [
        {"id": 7, "Title": "Café\u2028menu", "body": None, "commits": ["One", "Two"], "other": []},
        {"message": "Title\r\n\r\nBody"},
        {"diff": "@@ -1 +1,2 @@\r\n a\r\n+b"},
    ]
    text = "\r\n\r\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    pull, message, hunk = read_records(saved(tmp_path, text, encoding=encoding))
    assert (pull.id, pull.title, pull.commits, pull.kind) == ("7", "Café\u2028menu", ("One", "Two"), "pull")
    assert (message.id, message.title, message.body) == ("3", "Title", "Body")
    assert hunk.files[0].hunks[0].lines == [" a", "+b"]


def test_json_array(tmp_path):
    changes = read_records(saved(tmp_path, json.dumps([{"title": "One"}, {"title": "Two"}], indent=1)))
    assert [(each.id, each.title) for each in changes] == [("1", "One"), ("2", "Two")]
    for text, problem in {"[{}]": "record 1: ", "[1]": "other than JSON objects", "[{": "nor a JSON array"}.items():
        with pytest.raises(DiffloreError, match=problem):
            list(read_records(saved(tmp_path, text)))


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("sha,type\n", "holds no labels"),
        (f"commit,type\n{A},fix", "'sha' is missing; the fields are 'commit', 'type'"),
        (f"sha,type,unsure\n{A},fix,maybe", "'unsure' must be 1 or 0"),
    ],
)
def test_bad_labels_file(tmp_path, text, problem):
    with pytest.raises(DiffloreError, match=problem):
        read_labels([saved(tmp_path, text, "a.csv")])


def test_half_a_surrogate_pair(tmp_path):
    (change,) = read_records(saved(tmp_path, r'{"title": "a\ud83d", "commits": ["b\ud83d"]}'))
    assert (change.title, change.commits) == ("a?", ("b?",))


def test_truncated_diff_is_named(tmp_path):
    (change,) = read_records(saved(tmp_path, json.dumps({"diff": "--- a/x\n+++ b/x\n@@ -1,5 +1,5 @@\n-a\n"})))
    assert change.incomplete == ("the diff of x is truncated or was edited",)


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("{", "not one JSON object a line"),
        ("[]", "not one JSON object a line"),
        pytest.param("[" * 100_000, "not one JSON object a line", id="deep"),
        ('{"subject": "x"}', "the record has none of title"),
        ('{"title": 3}', "'title' must be text"),
        ('{"commits": "x"}', "'commits' must be a list"),
        ('{"commits": [{}]}', "'commits' must be a list"),
        ('{"id": [], "title": "x"}', "'id' must be"),
        ('{"diff": "words"}', "'diff' is not a unified diff"),
    ],
)
def test_bad_record_is_named_by_line(tmp_path, line, problem):
    with pytest.raises(DiffloreError, match=re.escape(f"rows.jsonl, line 2: {problem}")):
        list(read_records(saved(tmp_path, f'{{"title": "Fine"}}\n{line}\n')))


def test_text_that_is_not_unicode(tmp_path):
    with pytest.raises(DiffloreError, match="save it as UTF-8"):
        list(read_records(saved(tmp_path, '{"title": "Café"}', encoding="latin-1")))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", f"sha\ttype\tunsure\n{A}\tfix\t0\n{B}\tfeat\t1\n"),
        ("a.CSV", f'\r\nSHA;Type;Unsure;;\r\n{A.upper()};"BUG";;;\r\n;;;;\r\n{B}; Feature ;TRUE;;'),
        ("a.csv", f"id,sha,type,unsure\n1,{A},docs,1\n2,{A},fix\n3,{B},feat,1.0\n"),
        ("a.jsonl", f'{{"id": "{A}", "type": "fix"}}\n{{"sha": "{B}", "type": "feat", "unsure": true}}'),
    ],
)
def test_labels_files(tmp_path, name, text):
    assert read_labels([saved(tmp_path, text, name)]) == {A: GivenLabel("fix"), B: GivenLabel("feat", True)}


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("abc123,fix", "not a whole commit id"),
        (f"{A},misc", "type 'misc' is none of"),
        (f"{A},", "'type' is missing"),
        (f"{A},fix,more", "more fields than the header"),
        (f'{A},"fix', "unexpected end of data"),
    ],
)
def test_bad_label_is_named_by_line(tmp_path, row, problem):
    with pytest.raises(DiffloreError, match=f"line 2: .*{problem}"):
        read_labels([saved(tmp_path, f"sha,type\n{row}", "a.csv")])
