"""Collecting pull requests from forges."""

# ruff: noqa: F401, F811 (fixtures)
import re
import subprocess
import sys
import time
from concurrent.futures import Future

import pyarrow.parquet as pq
import pytest
from fake_forges import DIFF, TOKEN, forge, github, gitlab, labelled

import difflore
from difflore import DiffloreError
from difflore.sources.forges import Issue
from difflore.sources.git import Repository
from difflore.sources.targets import read_targets
from difflore.training import dataset
from difflore.training.mining import pulls, workers
from difflore.training.mining.rows import type_of_labels


@pytest.fixture
def collect(tmp_path, monkeypatch):
    """Mine in this process, in batches of three, as if each run were a new process."""

    def run_here(self, function, items):
        def submit(item):
            future = Future()
            future.set_result(function(item))
            return future

        monkeypatch.setattr(pulls, "_limits", {})
        return workers.in_order(submit, items, lambda: 2)

    monkeypatch.setattr(workers.Processes, "map", run_here)
    monkeypatch.setattr(pulls, "BATCH", 3)
    return lambda *urls, **options: difflore.mine(*urls, output=tmp_path / "data", **options)


def merge(fake, count):
    return [fake.add(state="merged").number for _ in range(count)]


def numbers(tmp_path):
    return sorted(pq.read_table(tmp_path / "data")["number"].to_pylist())


def fetched(fake):
    return [int(found[1]) for each in fake.requests if (found := re.search(r"/(\d+)/commits", each.path))]


def test_rows_are_the_changes_that_label_reads(forge, tmp_path, cli):
    long = forge.add(state="merged", body="Why.", commits=[f"Step {step}" for step in range(130)])
    withheld = forge.add(state="merged", too_large=True, withheld=("shop/cart.py",))
    forge.add(state="open"), forge.add(state="closed")
    forge.fail("/1/commits", 502)
    result = cli("mine", forge.repo_url, "-o", tmp_path / "data")
    assert (result.code, result.out[:20]) == (0, "Read 2 pull requests")
    assert "part of 1 changes" in result.err
    rows = list(dataset.read_examples(tmp_path / "data"))
    assert [row.change for row in rows] == list(read_targets([forge.url(long), forge.url(withheld)], Repository()))
    assert (rows[0].repo, rows[0].change.commits) == (forge.path, tuple(long.commits[:100]))
    assert not any(TOKEN.encode() in file.read_bytes() for file in (tmp_path / "data").iterdir())


def test_labels_and_linked_issues(labelled, collect, tmp_path):
    labelled.issues = {50: "Crash on an empty cart"}
    labelled.add(state="merged", labels=["bug", "area: cart"], body="Fixes #50", closes=[50])
    labelled.add(state="merged", labels=["bug"], title="docs: explain the crash")
    labelled.add(state="merged", author="dependabot[bot]")
    collect(labelled.repo_url)
    rows = list(dataset.read_examples(tmp_path / "data"))
    assert (rows[0].labels, rows[0].issues) == (
        ("bug", "area: cart"),
        (Issue(50, "Crash on an empty cart", "", ()),),
    )
    types = [(row.type, row.label_source, row.bot) for row in rows]
    assert types == [("fix", "forge", False), ("docs", "author", False), (None, None, True)]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["kind/feature", "enhancement", "size/L"], "feat"),
        (["Type: Documentation"], "docs"),
        (["maintenance"], "chore"),
        (["maintenance", "CI"], "ci"),
        (["performance"], "perf"),
        (["tests", "refactor"], None),
        (["bug", "enhancement"], None),
        (["not a bug"], None),
    ],
)
def test_type_of_labels(labels, expected):
    assert type_of_labels(labels) == expected


def test_a_rate_limit_at_any_request_loses_and_repeats_nothing(forge, collect, tmp_path):
    forge.page_size, expected = 4, merge(forge, 11)
    collect(forge.repo_url)
    for allowed in range(1, len(forge.requests), 3):
        for file in (tmp_path / "data").iterdir():
            file.unlink()
        forge.requests.clear()
        forge.rate_limit(skip=allowed, times=99)
        (failure,) = collect(forge.repo_url).failures.values()
        assert re.search("rate limit .* the same command goes on", failure)
        assert len(forge.requests) <= allowed + 2  # one refusal for the list, and one for the worker
        forge.faults.clear()
        assert collect(forge.repo_url).failures == {}
        assert numbers(tmp_path) == expected
        assert len(fetched(forge)) <= len(expected) + 1


def test_a_small_allowance_gets_through_a_long_list(github, collect, tmp_path):
    """Reading the list from its start would use up every allowance."""
    github.page_size, expected = 1, merge(github, 40)
    for _ in range(20):
        github.faults.clear()
        github.rate_limit(skip=30, times=99)
        if not collect(github.repo_url).failures:
            break
    assert numbers(tmp_path) == expected


def test_waiting_out_a_rate_limit(github, collect, tmp_path, monkeypatch):
    expected, slept = merge(github, 8), []
    github.rate_limit("/5/commits")
    monkeypatch.setattr(time, "sleep", slept.append)
    report = collect(github.repo_url, wait=True)
    assert (report.failures, report.pulls, numbers(tmp_path)) == ({}, 8, expected)
    assert slept == [pytest.approx(1800, abs=10)]


def test_resumes_after_a_kill(github, collect, tmp_path):
    expected = merge(github, 30)
    github.fail("/28/commits", "stall")
    command = [sys.executable, "-m", "difflore", "mine", github.repo_url, "-o", tmp_path / "data"]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not (28 in fetched(github) and any(tmp_path.glob("data/part-*"))):
            time.sleep(0.02)
        process.kill()
    assert numbers(tmp_path) == expected[:25]
    collect(github.repo_url)
    assert numbers(tmp_path) == expected


def test_a_later_run_adds_what_was_merged_or_failed(forge, collect, tmp_path):
    slow, _ = forge.add(), merge(forge, 7)
    forge.fail("/3/commits", 404)
    assert list(collect(forge.repo_url).failures) == [forge.url(forge.pulls[3])]
    assert numbers(tmp_path) == [2, 4, 5, 6, 7, 8]
    slow.state = "merged"
    assert collect(f"{forge.repo_url}.git").pulls == 2
    assert numbers(tmp_path) == [*range(1, 9)]


def test_a_failure_before_a_rate_limit_is_not_passed_over(github, collect, tmp_path):
    expected = merge(github, 12)
    github.fail("/2/commits", 404)
    github.rate_limit("/11/commits")
    assert len(collect(github.repo_url).failures) == 2
    collect(github.repo_url)
    assert numbers(tmp_path) == expected


def test_limit_numbers_and_lists(github, collect, tmp_path):
    merge(github, 9)
    collect(github.repo_url, limit=2)
    collect(github.url(github.pulls[1]))
    rows = f"{github.repo_url},#3\n{github.url(github.pulls[4])},\n{github.repo_url.upper()},9\n"
    (tmp_path / "list.csv").write_text(f"repo,number\n{rows}")
    assert collect(repositories=tmp_path / "list.csv").failures == {}
    assert numbers(tmp_path) == sorted(fetched(github)) == [1, 3, 4, 8, 9]
    for row, problem in [(f"{github.repo_url},seven", "'seven' is not a"), ("acme/shop,7", "give the URL of")]:
        (tmp_path / "list.csv").write_text(f"repo,number\n{row}\n")
        with pytest.raises(DiffloreError, match=f"line 2: .*{problem}"):
            collect(repositories=tmp_path / "list.csv")


def test_a_repository_that_is_gone_costs_few_requests(github, collect, tmp_path):
    merge(github, 1)
    gone = "".join(f"{github.web}/acme/gone,{number}\n" for number in range(1, 200))
    (tmp_path / "list.csv").write_text(f"repo,number\n{gone}{github.repo_url},1\n")
    report = collect(f"{github.web}/acme/unknown", repositories=tmp_path / "list.csv")
    assert (sorted(report.failures), report.rows) == (["acme/gone", "acme/unknown"], 1)
    assert len(github.requests) < 12


def test_filters(github, collect, tmp_path):
    github.add(state="merged", title="Fix")
    github.add(state="merged", diff=DIFF.replace(".py", ".html"))
    github.add(state="merged", author="updater[bot]")
    options = {"min_message": 20, "languages": "python"}
    assert collect(github.repo_url, active=1200, **options).inactive == 1
    github.add(state="merged", author="author-two")
    assert collect(github.repo_url, active=1, **options).inactive == 1
    assert collect(github.repo_url, active=1200, **options).filtered == 2
    assert numbers(tmp_path) == [3, 4]
