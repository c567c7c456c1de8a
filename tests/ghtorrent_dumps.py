"""Generated table dumps in GHTorrent's published schema, written as MySQL's INTO OUTFILE writes them."""

import random
from collections import defaultdict
from hashlib import sha1

RECENT, OLD, ZERO = "2019-05-01 12:00:00", "2018-09-01 12:00:00", "0000-00-00 00:00:00"
AUTHOR, REVIEWER, BOT = 1, 2, 3

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\\n", "\0": "\\0"})
_PIECES = ["\\", '"', ",", "\n", "\r", "\0", "\\N", " ", "word", "é", "\udcff", '",1,0\n', "#"]


def cell(value):
    return "\\N" if value is None else f'"{value.translate(_ESCAPES)}"' if isinstance(value, str) else str(value)


class Dumps:
    """All free text is random, and made of what trips CSV readers."""

    def __init__(self, seed=0):
        self.tables, self.random = defaultdict(list), random.Random(seed)
        for login in ("author-one", "reviewer-one", "updater[bot]"):
            self.add("users", login, self.text(), OLD, "USR", 0, 0, None, None, None, None, None, self.text())

    def text(self):
        return "".join(self.random.choices(_PIECES, k=self.random.randrange(8))) if self.random.random() < 0.9 else None

    def add(self, table, *cells):
        """Add a row that starts with its id, and return the id."""
        self.tables[table].append((len(self.tables[table]) + 1, *cells))
        return len(self.tables[table])

    def project(self, name, language="Python", deleted=0):
        url = name and f"https://api.github.com/repos/{name}"
        return self.add("projects", url, AUTHOR, "name", self.text(), language, ZERO, None, deleted, ZERO)

    def pull(self, project, number, shas=None, merger=REVIEWER, when=RECENT, reviewer=None, merged=True):
        """Return the ids of its commits."""
        pull = self.add("pull_requests", None, project, None, 1, number, 0)
        for action, actor in [("opened", AUTHOR), ("closed", merger), *[("merged", merger)] * 2 * merged]:
            self.add("pull_request_history", pull, when, action, actor)
        for user in filter(None, (AUTHOR, reviewer)):
            self.tables["pull_request_comments"].append((pull, user, "1", None, self.text(), 1, when))
        shas = shas or [sha1(f"{pull} {place}".encode()).hexdigest() for place in range(3)]
        for sha in shas:
            self.tables["pull_request_commits"].append((pull, self.add("commits", sha, AUTHOR, None, None, ZERO)))
        return shas

    def write(self, folder):
        folder.mkdir(parents=True)
        for table, rows in self.tables.items():
            with (folder / f"{table}.csv").open("w", encoding="utf-8", errors="surrogateescape", newline="") as file:
                file.writelines(",".join(map(cell, row)) + "\n" for row in rows)
        return folder
