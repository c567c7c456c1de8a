"""Time `difflore search`: indexing, a warm query, and the whole command.

    python benchmarks/search.py CLONE... [--keep DIR] [--queries recipes/queries-tuning.tsv]

Several clones are joined into one history, without copying their objects. With --keep, the joined repository and its
index stay in DIR: an interrupted build goes on, and a later run times only the queries.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

from timing import DIFFLORE, process, report, seconds, side_by_side

import difflore
from difflore.sources.git import Repository
from difflore.sources.tables import read_rows
from difflore.training.scoring.search import MessageSearch

QUERIES = Path(__file__).parents[1] / "recipes" / "queries-tuning.tsv"


def join(clones: list[str], path: Path) -> None:
    """Make a repository whose head is a merge of every clone's."""
    subprocess.run(["git", "init", "--quiet", "--bare", path], check=True)
    sources, joined = [Repository(clone) for clone in clones], Repository(path)
    (path / "objects/info/alternates").write_text("".join(f"{r.git_path('objects').resolve()}\n" for r in sources))
    heads = [source.resolve("HEAD") for source in sources]
    identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")
    parents = [word for head in heads for word in ("-p", head)]
    merge = joined.run(*identity, "commit-tree", *parents, "-m", "Merge branches 'all'", f"{heads[0]}^{{tree}}")
    joined.run("update-ref", "HEAD", merge)


def time_queries(name: str, find: partial[object], queries: list[str]) -> None:
    times = sorted(seconds(partial(find, query)) * 1000 for query in queries)
    print(
        f"  {name:<28} median {statistics.median(times):6.1f} ms, 95th percentile {times[len(times) * 95 // 100]:.1f}"
    )


def measure(repo: Repository, queries: list[str]) -> None:
    count = int(repo.run("rev-list", "--count", "HEAD"))
    search, is_new = partial(difflore.search, repo=repo.path), not repo.cache_folder().exists()
    taken = seconds(partial(search, queries[0]))
    if is_new:
        report(f"indexing {count:,} commits", {"difflore": taken}, count, "commits")
    size = sum(file.stat().st_size for file in repo.cache_folder().iterdir())
    print(f"a warm query over {count:,} commits, whose index is {size / 2**20:,.0f} MiB")
    time_queries("difflore", search, queries)
    time_queries("difflore --rerank", partial(search, rerank=True), queries[:10])
    with closing(MessageSearch(repo)) as baseline:
        time_queries("FTS5 in memory, on messages", partial(baseline.find), queries)
    word = max(queries[0].split(), key=len)
    commands = {
        "import numpy": process(sys.executable, "-c", "import numpy"),
        "difflore search": process(*DIFFLORE, "-C", repo.path, "search", queries[0]),
        "difflore search --rerank": process(*DIFFLORE, "-C", repo.path, "search", "--rerank", queries[0]),
        "git log --grep, one word": process("git", "-C", repo.path, "log", "--oneline", "-i", f"--grep={word}"),
    }
    report("the whole command", side_by_side(commands))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", nargs="+")
    parser.add_argument("--keep", type=Path, metavar="DIR")
    parser.add_argument("--queries", type=Path, default=QUERIES, help="a table with a query column")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        path = (args.keep or Path(scratch)) / "joined.git"
        if not path.exists():
            join(args.clones, path)
        measure(Repository(path), [row.required("query") for row in read_rows(args.queries)][:60])


if __name__ == "__main__":
    main()
