"""What the first release stored must open whole in every later one.

The files in `released/stores` were written by commit 4fe21283 on the history below. Never write them again.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from histories import import_history

import difflore
from difflore.tasks.annotations.exchange import export_text, import_file
from difflore.tasks.annotations.queue import Queue
from difflore.tasks.annotations.sources import HistorySource
from difflore.tasks.search import update

STORES = Path(__file__).parent / "released" / "stores"
HISTORY = [
    ("Round refunds down (#7)", "shop/money/invoice.py", "refund = floor(amount)\n"),
    ("feat: wait longer\n\nFixes #12", "shop/wire/socket.py", "timeout = retry(packet)\n"),
    ("=Färbe den Knopf", "shop/paint/button.py", "colour = theme(margin)\n"),
]


def restore(dump, path):
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as database:
        database.executescript((STORES / dump).read_text("utf-8"))


def rows(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture
def shop(tmp_path):
    return import_history(tmp_path / "shop", HISTORY)


def test_annotations(shop):
    restore("annotations.sql", shop.path / ".git/difflore/annotations.sqlite")
    queue = Queue(HistorySource(shop.path))
    assert rows(export_text(queue.store)) == rows((STORES / "export.jsonl").read_text("utf-8"))
    (label,) = difflore.label("HEAD~1", repo=shop.path)
    assert (label.type, label.source, label.labels) == ("fix", "correction", ["network", "área, b|c"])
    assert queue.undo("annotator-a").action == "reject"
    assert queue.card(shop.git("rev-parse", "HEAD"), "annotator-a", blind=True).choice.type == "style"


@pytest.mark.parametrize("name", ["export.jsonl", "export.csv"])
def test_exports(shop, name):
    queue = Queue(HistorySource(shop.path))
    import_file(queue.source, STORES / name)
    assert rows(export_text(queue.store)) == rows((STORES / "export.jsonl").read_text("utf-8"))


def test_learned_labels(shop):
    (shop.path / ".difflore").mkdir()
    shutil.copy(STORES / "labels.json", shop.path / ".difflore")
    found = difflore.label("HEAD~2", "HEAD~1", "HEAD", repo=shop.path)
    assert [each.labels for each in found] == [["billing"], ["network"], ["screens"]]


def test_search_index(shop, tmp_path, monkeypatch):
    """A release with another embedder or index format builds the index again, and must then drop the patch."""
    restore("search.sql", shop.path / ".git/difflore/search.sqlite")
    queries = ("refund", "#12", "colour of the button")
    fresh = [difflore.search(query, repo=shop.path, index=tmp_path) for query in queries]
    with monkeypatch.context() as patch:
        patch.setattr(update, "add_entries", None)
        assert [difflore.search(query, repo=shop.path) for query in queries] == fresh
    assert all(fresh)
    added = shop.commit("Feed the zebra")
    assert difflore.search("zebra", repo=shop.path)[0].id == added
