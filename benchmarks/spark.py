"""`difflore mine --spark` beside the local run, and the join of generated GHTorrent dumps, at one and ten times a size.

python benchmarks/spark.py CLONE... [--master spark://HOST:7077]

The cost of one more item is the difference between the two sizes, so start-up cancels out.
"""

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from pyspark import SparkContext

from difflore.training.mine import list_ghtorrent, mine

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from ghtorrent_dumps import Dumps

Costs = dict[str, float]


def clocks() -> Costs:
    """Seconds so far. Under a local master the JVM holds the executors too, but not their Python workers."""
    ended, jvm = resource.getrusage(resource.RUSAGE_CHILDREN), SparkContext._jvm
    java = jvm.ProcessHandle.current().info().totalCpuDuration().get().toMillis() / 1000 if jvm else 0
    ours = {"wall": time.perf_counter(), "driver CPU": time.process_time()}
    return ours | {"child CPU": ended.ru_utime + ended.ru_stime, "JVM CPU": java}


def measure(job: Callable[[], object]) -> Costs:
    before = clocks()
    job()
    return {name: now - before[name] for name, now in clocks().items()}


def size_of(folder: Path, pattern: str) -> int:
    return sum(file.stat().st_size for file in folder.rglob(pattern))


def show_margin(title: str, small: Costs, large: Costs) -> None:
    each = {name: (large[name] - small[name]) / (large["items"] - small["items"]) for name in small if name != "items"}
    shown = (f"{cost:,.0f} {name}" if "bytes" in name else f"{name} {cost * 1e3:.3f} ms" for name, cost in each.items())
    print(f"{title}: {', '.join(shown)}", flush=True)


def time_clones(clones: list[str], limit: int, master: str, scratch: Path) -> dict[str, Costs]:
    costs, reports = {}, []

    def run(folder: Path, spark: str | None) -> None:
        reports.append(mine(*clones, output=folder, limit=limit, spark=spark))
        reports[-1].raise_failures()

    for name, spark in (("local", None), ("Spark", master)):
        folder = scratch / f"{name}-{limit}"
        costs[name] = measure(partial(run, folder, spark))
        costs[name] |= {"items": reports[-1].commits, "bytes": size_of(folder, "*")}
    assert reports[0] == reports[1]
    count = reports[0].commits
    print(f"{count:,} commits")
    for name, each in costs.items():
        wall = each["wall"]
        print(f"  {name}  {wall:8.3f} s  {wall / costs['local']['wall']:7.2f}x  {count / wall:9,.1f} changes/s")
    return costs


def time_dumps(pulls: int, master: str, scratch: Path) -> Costs:
    dumps = Dumps()
    for number in range(pulls):
        if number % 50 == 0:
            project = dumps.project(f"owner/app-{number}")
        dumps.pull(project, number % 50 + 1)
    folder, lists = dumps.write(scratch / f"dumps-{pulls}"), scratch / f"lists-{pulls}"
    costs = measure(partial(list_ghtorrent, folder, output=lists, spark=master, active=6, languages="python"))
    print(f"{pulls:,} pull requests of three commits each: joined in {costs['wall']:.1f} s", flush=True)
    return costs | {"items": pulls, "dump bytes": size_of(folder, "*.csv"), "list bytes": size_of(lists, "*.csv")}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+")
    parser.add_argument("--master", default="local[*]")
    parser.add_argument("--commits", type=int, default=125, help="of each clone, at the smaller size")
    parser.add_argument("--pulls", type=int, default=30_000, help="in the smaller dump")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=".") as name:  # a cluster's workers must see it
        scratch = Path(name)
        mine(*args.clones, output=scratch / "warm", limit=50, spark=args.master)
        small, large = (time_clones(args.clones, args.commits * times, args.master, scratch) for times in (1, 10))
        for way in small:
            show_margin(f"one more commit, {way}", small[way], large[way])
        _, *sizes = (time_dumps(pulls, args.master, scratch) for pulls in (50, args.pulls, args.pulls * 10))
        show_margin("one more pull request in the dumps", *sizes)
