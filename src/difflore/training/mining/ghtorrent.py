"""GHTorrent's MySQL table dumps to lists of pull requests and commits that `mine` can collect."""

import gzip
import re
import zlib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession

from difflore.conventions import is_bot
from difflore.errors import DiffloreError
from difflore.progress import Report
from difflore.training.mining.filters import Filters
from difflore.training.mining.spark import open_spark

ROWS_A_FILE = 1_000_000  # which keeps a file under the limit of tables that `mine` reads

# Each table's columns as far as the last one that is used: dumps of different years differ in the later ones.
_COLUMNS = {
    "users": "id login",
    "projects": "id url owner_id name description language created_at forked_from deleted",
    "commits": "id sha",
    "pull_requests": "id head_repo_id base_repo_id head_commit_id base_commit_id pullreq_id",
    "pull_request_commits": "pull_request_id commit_id",
    "pull_request_comments": "pull_request_id user_id comment_id position body commit_id created_at",
    "pull_request_history": "id pull_request_id created_at action actor_id",
}
# Free text holds line breaks, so these files are each read by one task. The larger ones are split.
_WITH_TEXT = ("users", "projects", "pull_request_comments")
_REVIEW_TABLES = ("users", "pull_request_comments")
_FIRST_ROW = re.compile(rb'(?:\xef\xbb\xbf)?\n*"?\w+"?,(?! )')
_SESSION = {
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.optimizer.canChangeCachedPlanOutputPartitioning": "true",  # else each step is 200 tasks, however small
}


@dataclass(frozen=True, slots=True)
class ListReport:
    repositories: int
    pulls: int
    commits: int


def list_dumps(
    dumps: Path, output: Path, master: str, filters: Filters, dev_share: float, progress: Report
) -> ListReport:
    """Write the tables `output/pulls/*.csv` and `output/commits/*.csv`."""
    paths = {table: _find(dumps, table) for table in _COLUMNS if filters.active or table not in _REVIEW_TABLES}
    if output.exists() and any(output.iterdir()):
        raise DiffloreError(f"{output} is not empty; write the lists into a new folder")
    unfinished = output.resolve() / "unfinished"  # so that a run that is killed leaves no list that looks whole
    with open_spark(master, progress) as context:
        spark = SparkSession(context, options=_SESSION)
        spark.udf.register("is_bot", _is_bot, "boolean")
        for table in _COLUMNS:
            _read(spark, table, paths.get(table)).createOrReplaceTempView(table)
        settings = {"months": filters.active, "languages": ",".join(filters.languages), "dev_share": dev_share}
        for statement in files(__package__).joinpath("ghtorrent.sql").read_text("utf-8").split(";\n")[:-1]:
            spark.sql(statement, settings if "SET VAR" in statement else None)
        progress("joining pull requests")
        repositories, pulls = spark.sql("SELECT count(DISTINCT repo), count(*) FROM pull_list").collect()[0]
        if not pulls:
            raise DiffloreError(f"{dumps} holds no merged pull request that passes the filters")
        progress("joining commits")
        commits = spark.table("commit_list").count()
        for name, view, last in (("commits", "commit_list", "sha"), ("pulls", "pull_list", "number")):
            progress(f"writing {output / name}")
            rows = spark.table(view).repartition("repo").sortWithinPartitions("repo", last)
            rows.write.option("maxRecordsPerFile", ROWS_A_FILE).csv(_address(unfinished / name), header=True)
    for name in ("commits", "pulls"):
        (unfinished / name).rename(output / name)
    unfinished.rmdir()
    return ListReport(repositories, pulls, commits)


def _find(dumps: Path, table: str) -> Path:
    for name in (f"{table}.csv", f"{table}.csv.gz"):
        if (dumps / name).is_file():
            _check_form(dumps / name)
            return (dumps / name).resolve()
    raise DiffloreError(f"{dumps} has no {table}.csv; name the folder of an unpacked GHTorrent MySQL dump")


def _check_form(path: Path) -> None:
    """Spark would read a file that another program saved as rows of nulls. MySQL writes no bare CRLF or NUL."""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            start = file.read(2**16)
    except (OSError, EOFError, zlib.error) as error:
        raise DiffloreError(f"cannot read {path}: {error}") from error
    has_cr = b"\r\n" in start or (b"\r" in start and b"\n" not in start)
    if has_cr or b"\0" in start or (start and not _FIRST_ROW.match(start)):
        raise DiffloreError(f"{path} is not as MySQL dumps it: UTF-8, commas between fields, and LF after each row")


def _read(spark: SparkSession, table: str, path: Path | None) -> DataFrame:
    r"""MySQL's INTO OUTFILE writes no header, `\N` for null, and a backslash before `"`, `\` or a newline."""
    schema = ", ".join(f"{column} string" for column in _COLUMNS[table].split())
    if path is None:
        return spark.createDataFrame([], schema)
    literal = re.sub(r"[\\\[\]{}*?]", r"\\\g<0>", _address(path))  # Spark takes paths for patterns
    reader = spark.read.options(escape="\\", nullValue=r"\N", lineSep="\n", multiLine=table in _WITH_TEXT)
    return reader.schema(schema).csv(literal)


def _address(path: Path) -> str:
    """Hadoop takes no percent escapes, and wants a slash before a drive's letter."""
    return f"file:///{path.as_posix().removeprefix('/')}"


def _is_bot(login: str | None) -> bool:
    return is_bot(login or "")
