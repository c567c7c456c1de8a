"""Changes into the index, and back out with the hunks that were read."""

import json
import zlib
from collections.abc import Sequence

from difflore.change import Change, FileDiff, Hunk
from difflore.models.embedder import Embedder
from difflore.models.embedder_input import build_document, excerpts
from difflore.tasks.search import lexical, vectors
from difflore.tasks.search.references import mentions_in
from difflore.tasks.search.store import Store

_KEPT = ("id", "title", "kind", "number", "author", "date")


def add_entries(store: Store, changes: Sequence[Change], embedder: Embedder) -> None:
    first = store.entry_count()
    documents = [build_document(change) for change in changes]
    lexical.add(store, first, documents)
    vectors.add(store, first, [embedder.embed_change(document) for document in documents])
    for entry, change in enumerate(changes, first):
        row = entry, change.id, change.number, change.author.casefold(), change.date[:10]
        store.execute("INSERT INTO entries VALUES (?, ?, ?, ?, ?)", row)
        store.execute("INSERT INTO details VALUES (?, ?)", (entry, _pack(change)))
        paths = {path for file in change.files for path in (file.path, file.old_path) if path}
        store.executemany("INSERT INTO paths VALUES (?, ?)", ((path, entry) for path in paths))
        mentions = mentions_in(f"{change.title}\n{change.body}\n{change.branch}").items()
        store.executemany("INSERT INTO mentions VALUES (?, ?, ?)", ((key, entry, closes) for key, closes in mentions))


def read_entry(store: Store, entry: int) -> Change:
    """Return a change without its body and commit messages, and with only the hunks that were indexed."""
    record = zlib.decompress(store.value("SELECT record FROM details WHERE entry = ?", entry))
    fields, commit_ids, incomplete, files = json.loads(record)
    return Change(
        **dict(zip(_KEPT, fields, strict=True)),
        commit_ids=tuple(commit_ids),
        incomplete=tuple(incomplete),
        files=tuple(FileDiff(path, hunks=tuple(Hunk(*hunk) for hunk in hunks)) for path, hunks in files),
    )


def _pack(change: Change) -> bytes:
    files = [(f.path, [(h.old_start, h.new_start, h.heading, h.text) for h in hunks]) for f, hunks in excerpts(change)]
    record = [getattr(change, name) for name in _KEPT], change.commit_ids, change.incomplete, files
    return zlib.compress(json.dumps(record).encode(), 3)
