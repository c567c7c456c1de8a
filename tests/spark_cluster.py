"""Mining on a real standalone Spark master with two workers, all on loopback.

Plain `pytest` does not collect this file; name it to run it. It needs the `spark` extra, Java 17 and `ss`.
"""

import csv
import gzip
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
import venv
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pyarrow.parquet as pq
import pyspark
import pytest
from fake_forges import FakeGitHub, isolate
from ghtorrent_dumps import AUTHOR, BOT, OLD, REVIEWER, ZERO, Dumps
from histories import import_history

import difflore
from difflore import DiffloreError
from difflore.training.corpus import name_clone
from difflore.training.mine import list_ghtorrent
from difflore.training.mining import commits

SPARK_HOME = Path(pyspark.__file__).parent
DEFAULTS = """
spark.ui.enabled false
spark.master.rest.enabled false
spark.executor.memory 512m
spark.sql.shuffle.partitions 2
"""


@pytest.fixture(scope="module", autouse=True)
def on_loopback(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spark")
    (folder / "spark-defaults.conf").write_text(DEFAULTS)
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("SPARK_", "PYSPARK_"))]:
            patch.delenv(name)
        patch.setenv("SPARK_HOME", str(SPARK_HOME))
        patch.setenv("SPARK_CONF_DIR", str(folder))
        patch.setenv("SPARK_LOCAL_DIRS", str(folder))
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "127.0.0.1")
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")  # short-lived JVMs start faster
        yield


@pytest.fixture
def github(monkeypatch, tmp_path):
    """It stands in for github.com, in every process that is started after it."""
    with FakeGitHub() as fake:
        isolate(monkeypatch, tmp_path, {name: value for name, value in fake.env.items() if "SERVER" not in name})
        yield fake


def kill(daemon):
    """As if its machine were gone: a worker's executor goes with it."""
    with suppress(ProcessLookupError):
        os.killpg(daemon.pid, signal.SIGKILL)


@contextmanager
def daemon(log, name, ready, *args):
    command = ["bash", SPARK_HOME / "bin/spark-class", f"org.apache.spark.deploy.{name}", "--host", "127.0.0.1"]
    options = {"stderr": subprocess.STDOUT, "start_new_session": True}
    with log.open("w") as file, subprocess.Popen([*command, "--webui-port", "0", *args], stdout=file, **options) as run:
        try:
            wait_for(lambda: ready in log.read_text() or run.poll() is not None)
            assert run.poll() is None, log.read_text()
            yield run
        finally:
            kill(run)


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.fixture
def cluster(tmp_path, github):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    url = f"spark://127.0.0.1:{port}"
    with ExitStack() as stack:
        stack.enter_context(daemon(tmp_path / "master.log", "master.Master", "ALIVE", "--port", port))
        workers = []
        for name in ("one", "two"):
            args = ("--cores", "1", "--memory", "512m", "--work-dir", tmp_path / name, url)
            worker = daemon(tmp_path / f"{name}.log", "worker.Worker", "Successfully registered", *args)
            workers.append(stack.enter_context(worker))
        yield url, workers


@pytest.fixture
def stalling_git(tmp_path, monkeypatch):
    """Until the file `go` is there, a worker that reads the diffs of `us/lib` notes its folder and hangs."""
    script = tmp_path / "bin/git"
    script.parent.mkdir()
    script.write_text(
        f'#!/bin/sh\ncase "$*" in *us/lib*diff-tree*)\n'
        f"  until [ -e {tmp_path}/go ]; do pwd >> {tmp_path}/stalled; sleep 0.5; done\n"
        f'esac\nexec {shutil.which("git")} "$@"\n'
    )
    script.chmod(0o755)
    monkeypatch.setenv("PATH", f"{script.parent}:{os.environ['PATH']}")


def test_rows_equal_the_local_runs_though_a_worker_dies(stalling_git, cluster, github, awkward, tmp_path, monkeypatch):
    master, workers = cluster
    monkeypatch.setattr(commits, "BATCH", 40)
    clones = [awkward.path, tmp_path / "us/gone"]
    for name in ("app", "fork", "lib"):
        steps = [(f"Step {n}" + " of many" * (n % 3), f"{name == 'lib'}.py", f"a = {n}\n") for n in range(120)]
        clones.append(import_history(tmp_path / "us" / name, steps).path)
    for _ in range(3):
        github.add(state="merged", labels=["bug"])
    repos, options = (*clones, "https://github.com/acme/shop"), {"min_message": 12, "dev_share": 0}
    stalled = tmp_path / "stalled"

    def kill_a_busy_worker():
        try:
            wait_for(lambda: stalled.exists() and f"{tmp_path}/one/" in stalled.read_text())
            wait_for(lambda: any(tmp_path.glob("spark/part-*")))
            kill(workers[0])
        finally:
            (tmp_path / "go").touch()

    with ThreadPoolExecutor(1) as thread:
        killing = thread.submit(kill_a_busy_worker)
        report = difflore.mine(*repos, output=tmp_path / "spark", spark=master, **options)
    killing.result()
    assert [worker.poll() for worker in workers] == [-signal.SIGKILL, None]
    assert report == difflore.mine(*repos, output=tmp_path / "local", **options)
    assert pq.read_table(tmp_path / "spark").equals(pq.read_table(tmp_path / "local"))
    assert list(report.failures) == ["us/gone"]
    assert report.pulls == 3
    assert min(report.written, report.duplicates, report.filtered) > 70


def test_a_local_run_listens_on_loopback_and_names_no_other_address(repo, tmp_path, monkeypatch):
    repo.commit("One", {"a.py": "a = 1\n"})
    for name in ("SPARK_LOCAL_IP", "SPARK_LOCAL_HOSTNAME", "SPARK_CONF_DIR"):
        monkeypatch.delenv(name)
    command = [sys.executable, "-m", "difflore", "mine", repo.path, "-o", tmp_path / "data", "--spark", "local[2]"]
    addresses, log = set(), tmp_path / "log"
    with log.open("w") as file, subprocess.Popen(command, stderr=file, start_new_session=True) as run:
        while run.poll() is None:
            for line in subprocess.check_output(["ss", "-ltnpH"], text=True).splitlines():
                with suppress(ProcessLookupError):
                    if any(os.getsid(int(pid)) == run.pid for pid in re.findall(r"pid=(\d+)", line)):
                        addresses.add(line.split()[3].rpartition(":")[0])
            time.sleep(0.2)
    assert run.returncode == 0
    assert addresses
    assert addresses <= {"127.0.0.1", "[::ffff:127.0.0.1]", "[::1]"}
    assert set(re.findall(r"\b\d+(?:\.\d+){3}\b", log.read_text())) <= {"127.0.0.1"}


def listed(folder):
    rows = [row for file in folder.glob("*.csv") for row in csv.DictReader(file.read_text().splitlines())]
    return sorted((row["repo"], int(row["number"]), row["split"], row.get("sha")) for row in rows)


def test_dumps_become_lists_that_mine_collects(github, tmp_path):
    clone = import_history(tmp_path / "acme/shop", [(f"Step {n}", "a.py", f"{n}\n") for n in range(4)])
    first, second, third, _ = clone.git("rev-list", "HEAD").split()
    dumps = Dumps()
    shop, twin = dumps.project("acme/shop"), dumps.project("acme/shop")
    dumps.pull(shop, 1, [first, second, None, "not a sha"])
    dumps.pull(twin, 1, [first])
    dumps.pull(shop, 2, [second, third, "f" * 40], merger=None, when=ZERO)
    dumps.pull(shop, 3, merged=False)
    dumps.pull(dumps.project("no/deleted", deleted=1), 1)
    dumps.pull(dumps.project("no/markup", "HTML"), 1)
    dumps.pull(dumps.project("no/language", None), 1)
    dumps.pull(dumps.project("no/dormant"), 1, when=OLD, reviewer=REVIEWER)
    dumps.pull(dumps.project("no/alone"), 1, merger=AUTHOR)
    dumps.pull(dumps.project("no/robot"), 1, merger=BOT, reviewer=BOT)
    for broken in (None, "no/..", "no name"):
        dumps.pull(dumps.project(broken), 1)
    dumps.pull(999_999, 1)
    # Each of these is lost if the free text of its project, or of its review, is misread.
    names = [f"yes/app-{n}" for n in range(2000)]
    shas = [dumps.pull(dumps.project(name, "C#"), 7, merger=AUTHOR, reviewer=REVIEWER) for name in names]
    folder = dumps.write(tmp_path / "mysql [2019]")
    (folder / "commits.csv.gz").write_bytes(gzip.compress((folder / "commits.csv").read_bytes()))
    (folder / "commits.csv").unlink()

    lists = tmp_path / "my lists"
    report = list_ghtorrent(folder, output=lists, spark="local[2]", active=6, languages="python,c#")
    split = {name: name_clone(name, 0.1).split for name in [*names, "acme/shop"]}
    pulls = [("acme/shop", 1), ("acme/shop", 2), *((name, 7) for name in names)]
    assert listed(lists / "pulls") == sorted((f"https://github.com/{name}", n, split[name], None) for name, n in pulls)
    own = [("acme/shop", *each) for each in ((1, first), (1, second), (2, third), (2, "f" * 40))]
    own += [(name, 7, sha) for name, three in zip(names, shas, strict=True) for sha in three]
    assert listed(lists / "commits") == sorted((name, n, split[name], sha) for name, n, sha in own)
    assert (report.repositories, report.pulls, report.commits) == (2001, 2002, 6004)

    for file in lists.glob("*/*.csv"):
        file.write_text("".join(line for line in file.read_text().splitlines(keepends=True) if "yes/" not in line))
    for _ in range(3):
        github.add(state="merged")
    mined = difflore.mine(output=tmp_path / "data", repositories=lists / "commits", clones=tmp_path, jobs=1)
    assert (mined.written, mined.missing, mined.failures) == (3, 1, {})
    mined = difflore.mine(output=tmp_path / "data", repositories=lists / "pulls")
    assert (mined.pulls, mined.rows, mined.failures) == (2, 5, {})


def test_without_filters_every_merged_pull_request_is_listed(tmp_path):
    dumps = Dumps()
    dumps.pull(dumps.project("old/alone", None), 1, merger=AUTHOR, when=OLD)
    dumps.pull(dumps.project("Old/Alone", None), 2)
    del dumps.tables["users"], dumps.tables["pull_request_comments"]
    list_ghtorrent(dumps.write(tmp_path / "dumps"), output=tmp_path / "lists", spark="local", dev_share=1)
    assert listed(tmp_path / "lists/pulls") == [("https://github.com/Old/Alone", n, "dev", None) for n in (1, 2)]


def test_a_worker_without_difflore(repo, tmp_path, monkeypatch):
    bare = tmp_path / "bare"
    venv.create(bare, symlinks=True)
    monkeypatch.setenv("PYSPARK_PYTHON", str(bare / "bin/python"))
    monkeypatch.delenv("PYTHONPATH", raising=False)
    with pytest.raises(DiffloreError, match="a worker's Python lacks difflore"):
        difflore.mine(repo.path, output=tmp_path / "data", spark="local")


def test_mistakes_are_named_before_spark_starts(tmp_path, cli):
    dumps = Dumps()
    dumps.pull(dumps.project("acme/shop"), 1)
    folder, output = dumps.write(tmp_path / "dumps"), tmp_path / "out"
    for args, env, problem in [
        ((".", "--spark", "host:7077"), {}, "is not a Spark master"),
        ((".", "--spark", "local"), {"JAVA_HOME": str(tmp_path)}, "needs Java 17"),
        (("--ghtorrent", folder), {}, "needs --spark"),
        (("--ghtorrent", folder, "--spark", "local", "--min-message", 20), {}, "give --min-message to the run"),
        (("--ghtorrent", tmp_path, "--spark", "local"), {}, "has no projects.csv"),
    ]:
        assert problem in cli("mine", *args, "-o", output, env=env).err
    with pytest.raises(DiffloreError, match="is not empty"):
        list_ghtorrent(folder, output=tmp_path, spark="local")
    assert not output.exists()
