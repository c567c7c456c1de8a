"""What the app's endpoints promise, without a browser."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import httpx
from histories import import_history
from serving import Server, make_shop

import difflore
from difflore.change import FileDiff, Hunk
from difflore.tasks.annotations.queue import Queue
from difflore.tasks.annotations.sources import HistorySource
from difflore.tasks.mix import category_mix
from difflore.web.highlight import MAX_HIGHLIGHTED, highlighted


def test_no_acknowledged_label_is_lost_to_a_kill(tmp_path):
    repo = import_history(tmp_path / "repo", ((f"fix: step {n}", "a.py", f"a = {n}\n") for n in range(20)))
    ids, acknowledged, enough = repo.git("rev-list", "HEAD").split(), [], threading.Semaphore(0)
    server = Server(repo.path)

    def annotate(prefix):
        for n in count():
            choice = {"id": ids[n % len(ids)], "annotator": f"{prefix}-{n // len(ids)}", "type": "perf"}
            try:
                acknowledged.append(server.post("/api/app/choose", **choice))
            except httpx.TransportError:
                return
            enough.release()

    for round_ in range(2):
        server.start()
        with ThreadPoolExecutor(4) as pool:
            workers = [pool.submit(annotate, f"annotator-{round_}{each}") for each in "abcd"]
            arrived = all(enough.acquire(timeout=30) for _ in range(30))
            server.stop(signal.SIGKILL)
        assert arrived and [each.result() for each in workers] == [None] * 4
    with server:
        exported = server.client.get("/api/app/export").text
    assert len(acknowledged) >= 60
    assert all(exported.count(f'"time": "{each["time"]}"') for each in acknowledged)
    assert len(acknowledged) <= exported.count("\n") <= len(acknowledged) + 8


def test_second_tries_and_new_commits(tmp_path):
    shop = make_shop(tmp_path / "shop")
    first, second = shop.git("rev-list", "-2", "HEAD").split()
    with Server(shop.path) as server:
        earlier = server.post("/api/app/choose", id=first, annotator="a", type="fix")
        choice = {"id": second, "annotator": "a", "type": "docs", "labels": ["ui"], "again": True}
        stored = server.post("/api/app/choose", **choice)
        assert server.post("/api/app/choose", **choice) == stored
        stale = server.client.post("/api/app/undo", json={"annotator": "a", "time": earlier["time"]})
        assert "another window" in stale.json()["error"]
        assert [server.post("/api/app/undo", annotator="a", time=stored["time"]) for _ in range(2)] == [stored, None]
        assert server.get("/api/app/annotators") == {"a": 1}

        added = shop.commit("Add a basket")
        server.get("/api/app/session")
        assert [added, "Add a basket"] in server.get("/api/app/upcoming", annotator="a")["changes"]

        (shop.path / ".git/difflore/annotations.sqlite").write_bytes(b"not a database" * 100)
        assert server.client.post("/api/app/choose", json=choice).status_code == 503


def test_every_awkward_commit_of_a_data_set_can_be_shown(awkward, tmp_path):
    rows = difflore.mine(awkward.path, output=tmp_path / "mined", jobs=1).rows
    with Server(tmp_path, "--dataset", "mined") as server:
        assert server.get("/api/app/session")["name"] == "mined"
        upcoming = server.get("/api/app/upcoming", annotator="a")
        assert upcoming["progress"]["total"] == rows
        for id_, title in upcoming["changes"]:
            assert server.get("/api/app/card", id=id_, annotator="a", blind=True)["card"]["change"]["title"] == title
        assert server.get("/api/app/evidence", id=id_)["model"]["id"] == id_


def test_highlighting_keeps_every_character():
    lines = [' s = """a', "-\tb\r", "+\ufeffc \x0c\u2028", ' """', "+", "+def f(): return 1  # one"]
    lines += ["+x = 1"] * MAX_HIGHLIGHTED
    names = ("a.py", "a.rb", "a.html", "a.md", "a.json", "a.sh-session", "a.robot", "Makefile", "unknown")
    for name in names:
        (file,) = highlighted(
            [FileDiff(name, added=MAX_HIGHLIGHTED + 5, removed=1, hunks=(Hunk(1, 1, "", "\n".join(lines)),))]
        )
        (hunk,) = file.hunks
        assert [m + "".join(text for _, text in runs) for m, runs in zip(hunk.marks, hunk.lines, strict=True)] == lines
        assert (file.missing, hunk.lines[-1]) == (2, [("", "x = 1")])
        if name == "a.py":
            assert hunk.lines[1] == [("string", "\tb\r")]
            assert {("keyword", "def"), ("name", "f"), ("comment", "# one")} <= set(hunk.lines[5])


def test_the_mix_counts_a_correction_on_a_pull_requests_only_commit(repo):
    repo.commit("feat: a")
    repo.git("switch", "-c", "topic")
    only = repo.commit("Mend b")
    repo.git("switch", "main")
    repo.git("merge", "--no-ff", "topic", "-m", "Merge pull request #1 from o/topic", "-m", "fix: b")
    queue = Queue(HistorySource(repo.path))
    queue.choose(only, "a", type="docs", mode="correction")
    assert list(category_mix(queue).totals.values()) == [0, 1, 1, 0]


def test_the_mix_counts_corrections_and_leaves_gaps(repo):
    for day, title in (
        ("2024-01-05", "fix: a"),
        ("2024-01-20", "fix: b"),
        ("2025-06-01", "feat: c"),
        ("2025-06-02", "d"),
    ):
        repo.git("commit", "--allow-empty", "-m", title, "--date", f"{day}T12:00:00Z")
    queue = Queue(HistorySource(repo.path))
    queue.choose(repo.git("rev-parse", "HEAD~2"), "a", type="docs", mode="correction")
    queue.choose(repo.git("rev-parse", "HEAD~1"), "a", type="docs", mode="blind")
    mix = category_mix(queue)
    assert (mix.unit, len(mix.periods), mix.unread) == ("month", 18, 1)
    assert [list(mix.periods[month].values()) for month in ("2024-01", "2024-02", "2025-06")] == [
        [1, 0, 1, 0],
        [0, 0, 0, 0],
        [0, 1, 0, 0],
    ]
