"""`label` of one commit, a range, a patch and records. In the last three, the model answers every change."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..cases import Case, Job, JobError, Target
from ..inputs import LARGE_FILE, SMALL_FILE, Inputs, output
from ..processes import DIFFLORE, LOAD_CLASSIFIER, NUMPY, Call, cli, git, library
from ..servers import Requests, post

TIMED_CHANGES = 3
SURE = 0.9  # from here, the linear model answers alone

# One pass for a change's text and one for its diff. Random weights cost what trained ones do.
DISTILBERT = """
import torch
from transformers import DistilBertConfig, DistilBertForSequenceClassification
torch.set_grad_enabled(False)
models = [DistilBertForSequenceClassification(DistilBertConfig(num_labels=4)).eval() for _ in range(2)]
ids = torch.randint(30_000, (1, 512))
models[0](ids)
"""


def distilbert(changes: int) -> Call:
    passes, needs = f"for model in models * {TIMED_CHANGES}: model(ids)", ("torch", "transformers")
    return Call("two DistilBERT passes", passes, DISTILBERT, scale=changes / TIMED_CHANGES, peer=True, needs=needs)


def head(inputs: Inputs) -> list[Job]:
    """One change under three titles. The slowest, which needs the transformer, carries the target."""

    def titled(title: str) -> Path:
        output(repo := inputs.staged(2, SMALL_FILE), "git", "commit", "-m", title)
        return repo

    vague = titled("Handle the limit differently")
    if json.loads(output(vague, DIFFLORE, "label", "--json"))["confidence"] >= SURE:
        raise JobError("the vague title may no longer need the transformer; choose another")
    return [
        NUMPY,
        Requests("an empty route", vague, "/api/label", [{}], peer=True),
        cli(vague, "label", "HEAD", target=Target("`label HEAD`", NUMPY.name, 4)),
        replace(cli(titled("Add support for loading files"), "label", "HEAD"), name="CLI, a clear title"),
        replace(cli(titled("feat: load files"), "label", "HEAD"), name="CLI, the author's prefix"),
        library(vague, "label('HEAD')"),
        post(vague, "label", "HEAD"),
    ]


def cases(inputs: Inputs) -> Iterator[Case]:
    repo = inputs.clone()

    def command(*words: object, target: Target | None = None) -> Job:
        return cli(repo, "label", "--ignore-prefix", *words, target=target)

    def call(target: str) -> Job:
        return library(repo, f"label({target}, ignore_prefix=True)", warm=LOAD_CLASSIFIER)

    def request(target: object) -> Job:
        return post(repo, "label", target, ignore_prefix=True)

    def history(size: int) -> list[Job]:
        span, peer = f"HEAD~{size}..HEAD", distilbert(size)
        target = Target("Labelling a long history, whole process", peer.name, 1 / 150, size=-1)
        return [peer, git(repo, "log -p", span), command("--json", span, target=target), call(repr(span))]

    def history_over_http(size: int) -> list[Job]:
        return [git(repo, "log -p", span := f"HEAD~{size}..HEAD"), request(span)]

    def patch(size: int) -> list[Job]:
        text = output(inputs.staged(size, LARGE_FILE), "git", "diff", "--cached")
        file = inputs.file("change.patch", text)
        return [git(repo, "apply --stat", file), command(file), call(repr(str(file))), request({"diff": text})]

    def records(size: int) -> list[Job]:
        file = inputs.file("records.jsonl", "".join(json.dumps(each) + "\n" for each in inputs.records(size)))
        return [NUMPY, command("--json", "--records", file), call(f"difflore.Records({str(file)!r})")]

    yield Case("label HEAD", "commit", [1], lambda _: head(inputs), budget=5)
    yield Case("label a range", "commits", inputs.commits(200), history, rate=True, budget=10)
    yield Case("label a short range", "commits", inputs.commits(20), history_over_http)  # a request holds 500 changes
    yield Case("label a patch", "files of 25 KB", inputs.tenfold(10, quick=1), patch)  # and 4 MiB
    yield Case("label records", "records", inputs.commits(100), records)
