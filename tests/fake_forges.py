"""Stateful GitHub, GitLab and Bitbucket servers on loopback, after their published API descriptions.

    from fake_forges import forge, github  # fixtures; `forge` is each of the three in turn

    pull = github.add(title="Fix a crash", labels=["bug"])   # see FakePull; github.url(pull) is its address
    github.fail("/commits", 502, times=2)                    # also "cut", "stall", and github.rate_limit(...)
    github.requests, github.writes, github.read_only = ...

The fixtures point the environment at the server, so subprocesses find it too.
"""

import json
import os
import re
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlencode, urlsplit

import pytest

from difflore.diffs.patch import parse_diff
from difflore.sources.forges import client

TOKEN = "fake-token-0123456789"
DIFF = """\
diff --git a/shop/cart.py b/shop/cart.py
index 1111111..2222222 100644
--- a/shop/cart.py
+++ b/shop/cart.py
@@ -1,2 +1,4 @@
 def total(items):
+    if items is None:
+        return 0
     return sum(items)
"""
_VARIABLES = ("GH_", "GITHUB_", "GITLAB_", "GL_", "CI_SERVER_", "GITEA_", "BITBUCKET_")


def sha(text):
    return sha1(text.encode()).hexdigest()


@dataclass
class FakePull:
    """`state` is open, merged or closed. `commits` are messages, oldest first. `closes` are numbers in `issues`.

    With `too_large` the whole diff is refused, and `withheld` paths have no hunks in the list of files either.
    """

    number: int
    title: str = "Fix a crash on an empty cart"
    body: str | None = None
    commits: list = field(default_factory=lambda: ["Guard against a missing cart"])
    diff: str = DIFF
    state: str = "open"
    author: str | None = "author-one"
    labels: list = field(default_factory=list)
    draft: bool = False
    branch: str = "topic"
    head: str = ""
    base: str = sha("base")
    merge_commit: str = sha("merge")
    closes: list = field(default_factory=list)
    too_large: bool = False
    withheld: tuple = ()
    events: list = field(default_factory=list)
    comments: list = field(default_factory=list)

    @property
    def created(self):
        return datetime(2024, 1, 1, tzinfo=UTC) + timedelta(hours=self.number)

    @property
    def ids(self):
        ids = [sha(f"{self.number} {place}") for place in range(len(self.commits))]
        return [*ids[:-1], self.head] if self.head else ids

    def set_label(self, name, present=True, actor="maintainer-one"):
        if present != (name in self.labels):
            self.labels = [*self.labels, name] if present else [each for each in self.labels if each != name]
            self.events.append((name, present, actor))

    def files(self):
        """Each file, and its hunks or None."""
        for section in re.split(r"(?m)^(?=diff --git )", self.diff)[1:]:
            (file,) = parse_diff(section).files
            hunks = section[section.index("\n@@ ") + 1 :] if "\n@@ " in section else ""
            yield file, None if file.path in self.withheld else hunks


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: object

    def get(self, name, default=None):
        return self.query.get(name, [default])[0]


@dataclass
class Fault:
    pattern: str
    what: object
    times: int
    skip: int
    headers: dict
    body: object
    acted: bool


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        fake, url = self.server.fake, urlsplit(self.path)
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, url.path, parse_qs(url.query), headers, json.loads(data) if data else None)
        fake.requests.append(request)
        fault = fake.take_fault(f"{self.command} {self.path}")
        if not fault or fault.acted:
            status, body, headers = (*fake.answer(request), {})[:3]
        if fault and fault.what == "stall":
            fake.stopping.wait(5)
        if fault:
            status = fault.what if isinstance(fault.what, int) else 200
            body, headers = fault.body, fault.headers
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.close_connection = bool(fault and fault.what == "cut")
        with suppress(OSError):
            self.send_response(status)
            for name, value in {"Content-Length": len(data), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data[: len(data) // 2] if self.close_connection else data)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def log_message(self, *args):
        pass


class FakeForge:
    """One repository. `page_size` caps every page; `account` is whom the token belongs to."""

    path = "acme/shop"

    def __init__(self):
        self.pulls, self.issues, self.requests, self.faults = {}, {}, [], []
        self.labels = ["bug", "documentation", "enhancement", "question"]
        self.page_size, self.read_only, self.private, self.account = 100, False, False, "difflore-bot"
        self.stopping = threading.Event()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.fake = self
        self.origin = self.web = self.link_origin = f"http://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.stopping.set()
        self.server.shutdown()
        self.server.server_close()

    @property
    def repo_url(self):
        return f"{self.web}/{self.path}"

    @property
    def writes(self):
        return [each for each in self.requests if each.method != "GET" and not each.path.endswith("/graphql")]

    def url(self, pull):
        return f"{self.repo_url}/{self.page}/{pull.number}"

    def add(self, number=None, labels=(), **fields):
        pull = FakePull(number or max(self.pulls, default=0) + 1, **fields)
        for name in labels:
            pull.set_label(name)
        self.pulls[pull.number] = pull
        return pull

    def fail(self, pattern, what, *, times=1, skip=0, headers=None, message="Failed", body=None, acted=False):
        """Answer requests whose "METHOD path?query" matches with a status, "cut" or "stall", after `skip` good ones.

        With `acted`, the request has its effect first.
        """
        body = {"message": message} if body is None else body
        self.faults.append(Fault(pattern, what, times, skip, headers or {}, body, acted))

    def rate_limit(self, pattern="", seconds=1800, **options):
        self.fail(pattern, 429, headers={"Retry-After": seconds}, message="Retry later", **options)

    def take_fault(self, line):
        for fault in self.faults:
            if fault.times and re.search(fault.pattern, line):
                fault.skip -= 1
                if fault.skip < 0:
                    fault.times -= 1
                    return fault
        return None

    def answer(self, request):
        token = request.headers.get("authorization")
        if token not in (None, f"Bearer {TOKEN}") or (request.method != "GET" and not token):
            return 401, {"message": "Bad credentials"}
        if request.method != "GET" and self.read_only and not request.path.endswith("/graphql"):
            return 403, {"message": "Resource not accessible by integration"}
        with suppress(KeyError):
            if (token or not self.private) and (answer := self.route(request)):
                return answer
        return 404, {"message": "Not Found"}

    def paged(self, request, items, size_name="per_page", default=30):
        size, page = min(int(request.get(size_name, default)), self.page_size), int(request.get("page", 1))
        query = urlencode(request.query | {"page": page + 1}, doseq=True)
        following = f"{self.link_origin}{request.path}?{query}" if page * size < len(items) else None
        return self.wrapped(items[(page - 1) * size : page * size], following)

    def wrapped(self, items, following):
        return 200, items, {"Link": f'<{following}>; rel="next"'} if following else {}

    def in_order(self, states, newest_first, since=None):
        pulls = sorted(self.pulls.values(), key=lambda pull: pull.number, reverse=newest_first)
        recent = [pull for pull in pulls if not since or pull.created >= datetime.fromisoformat(since)]
        return [self.shown(pull) for pull in recent if pull.state in states]

    def relabel(self, pull, names, present):
        for name in names:
            if present and name not in self.labels:  # as the real ones do
                self.labels.append(name)
            pull.set_label(name, present, self.account)


class FakeGitHub(FakeForge):
    page, max_files = "pull", 3000

    @property
    def env(self):
        return {"GITHUB_SERVER_URL": self.origin, "GITHUB_API_URL": f"{self.origin}/api/v3", "GITHUB_TOKEN": TOKEN}

    def rate_limit(self, pattern="", seconds=1800, **options):
        headers = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time() + seconds)}
        self.fail(pattern, 403, headers=headers, message="API rate limit exceeded", **options)

    def shown(self, pull):
        time_ = pull.created.strftime("%Y-%m-%dT%H:%M:%SZ")
        return {
            "number": pull.number,
            "html_url": self.url(pull),
            "title": pull.title,
            "body": pull.body,
            "state": "open" if pull.state == "open" else "closed",
            "draft": pull.draft,
            "user": pull.author and {"login": pull.author},
            "labels": [{"name": name} for name in pull.labels],
            "head": {"ref": pull.branch, "sha": pull.ids[-1]},
            "base": {"ref": "main", "sha": pull.base},
            "merge_commit_sha": pull.merge_commit,
            "merged_at": time_ if pull.state == "merged" else None,
            "created_at": time_,
            "updated_at": time_,
        }

    def route(self, request):
        if request.path == "/api/graphql":
            return 200, {"data": {"viewer": {"login": self.account}}}
        parts = request.path.removeprefix(f"/api/v3/repos/{self.path}/").split("/")
        pull = self.pulls.get(int(parts[1])) if parts[1:] and parts[1].isdecimal() else None
        match request.method, *parts:
            case "GET", "pulls":
                states = {"open": "open", "closed": "closed merged", "all": "open closed merged"}
                newest_first = request.get("direction", "desc") == "desc"
                return self.paged(request, self.in_order(states[request.get("state", "open")], newest_first))
            case "GET", "labels":
                return self.paged(request, [{"name": name} for name in self.labels])
            case "GET", "issues", number:
                return 200, self.shown(pull) | {"pull_request": {"url": ""}} if pull else self.issue(int(number))
            case _ if not pull:
                return None
            case "GET", "pulls", _ if "diff" in request.headers["accept"]:
                too_large = 406, {"message": "The diff exceeded the maximum", "errors": [{"code": "too_large"}]}
                return too_large if pull.too_large else (200, pull.diff)
            case "GET", "pulls", _:
                return 200, self.shown(pull) | {"changed_files": len(list(pull.files()))}
            case "PATCH", "pulls", _:
                pull.title, pull.body = request.body.get("title", pull.title), request.body.get("body", pull.body)
                return 200, self.shown(pull)
            case "GET", "pulls", _, "commits":
                items = [
                    {"sha": id_, "commit": {"message": text}, "parents": [{"sha": pull.base}] * _parents(text)}
                    for id_, text in zip(pull.ids, pull.commits, strict=True)
                ]
                return self.paged(request, items[:250])
            case "GET", "pulls", _, "files":
                return self.paged(request, [self.file(*each) for each in pull.files()][: self.max_files])
            case "GET", "issues", _, "events":
                items = [
                    {"event": "labeled" if added else "unlabeled", "label": {"name": name}, "actor": {"login": actor}}
                    for name, added, actor in pull.events
                ]
                return self.paged(request, [{"event": "subscribed", "actor": None}, *items])
            case "POST", "issues", _, "labels":
                self.relabel(pull, request.body["labels"], True)
                return 200, self.shown(pull)["labels"]
            case "DELETE", "issues", _, "labels", name if unquote(name) in pull.labels:
                self.relabel(pull, [unquote(name)], False)
                return 200, self.shown(pull)["labels"]
        return None

    def issue(self, number):
        return {"number": number, "title": self.issues[number], "body": None, "labels": []}

    def file(self, file, hunks):
        item = {"filename": file.path, "status": file.status.replace("deleted", "removed")}
        item |= {"additions": file.added, "deletions": file.removed}
        item |= {"previous_filename": file.old_path} if file.old_path else {}
        return item | ({"patch": hunks.removesuffix("\n")} if hunks else {})


class FakeGitLab(FakeForge):
    page, path, max_files = "-/merge_requests", "acme/web/shop", 1000

    @property
    def env(self):
        return {"GITLAB_HOST": self.origin, "GITLAB_TOKEN": TOKEN}

    def shown(self, pull):
        time_ = pull.created.strftime("%Y-%m-%dT%H:%M:%S.123Z")
        return {
            "id": 9000 + pull.number,
            "iid": pull.number,
            "title": pull.title,
            "description": pull.body,
            "state": pull.state.replace("open", "opened"),
            "draft": pull.draft,
            "author": pull.author and {"username": pull.author},
            "labels": pull.labels,
            "source_branch": pull.branch,
            "target_branch": "main",
            "sha": pull.ids[-1],
            "merge_commit_sha": pull.merge_commit if pull.state == "merged" else None,
            "squash_commit_sha": None,
            "created_at": time_,
            "updated_at": time_,
        }

    def route(self, request):
        if request.path == "/api/v4/user":
            return 200, {"username": self.account}
        parts = request.path.removeprefix(f"/api/v4/projects/{self.path.replace('/', '%2F')}/").split("/")
        pull = self.pulls[int(parts[1])] if parts[0] == "merge_requests" and parts[1:] else None
        match request.method, parts[0], *parts[2:]:
            case "GET", "labels":
                return self.paged(request, [{"name": name} for name in self.labels])
            case "GET", "merge_requests" if not pull:
                states = request.get("state", "all").replace("all", "open merged closed")
                newest_first = request.get("sort", "desc") == "desc"
                return self.paged(request, self.in_order(states, newest_first, request.get("created_after")))
            case "GET", "merge_requests":
                count = len(list(pull.files()))
                total = f"{self.max_files}+" if count > self.max_files else str(count)
                return 200, self.shown(pull) | {"changes_count": total, "diff_refs": {"base_sha": pull.base}}
            case "PUT", "merge_requests":
                for key, present in (("add_labels", True), ("remove_labels", False)):
                    self.relabel(pull, filter(None, request.body.get(key, "").split(",")), present)
                pull.body = request.body.get("description", pull.body)
                return 200, self.shown(pull)
            case "GET", "merge_requests", "commits":
                items = [
                    {"id": id_, "message": f"{text}\n", "parent_ids": [pull.base] * _parents(text)}
                    for id_, text in zip(pull.ids, pull.commits, strict=True)
                ]
                return self.paged(request, items[::-1])
            case "GET", "merge_requests", "diffs":
                return self.paged(request, [self.file(*each) for each in pull.files()][: self.max_files])
            case "GET", "merge_requests", "raw_diffs" if not pull.too_large:
                return 200, pull.diff
            case "GET", "merge_requests", "closes_issues":
                return self.paged(request, [self.issue(number) for number in pull.closes])
            case "GET", "merge_requests", "resource_label_events":
                items = [
                    {"id": id_, "action": "add" if on else "remove", "label": {"name": name}, "user": {"username": by}}
                    for id_, (name, on, by) in enumerate(pull.events)
                ]
                return self.paged(request, items)
        return None

    def issue(self, number):
        url = f"{self.repo_url}/-/issues/{number}"
        return {"iid": number, "title": self.issues[number], "description": None, "labels": [], "web_url": url}

    def file(self, file, hunks):
        return {
            "old_path": file.old_path or file.path,
            "new_path": file.path,
            "a_mode": file.old_mode or "0",
            "b_mode": file.new_mode or "0",
            "diff": f"Binary files a/{file.path} and b/{file.path} differ\n" if file.binary else hunks or "",
            "new_file": file.status == "added",
            "renamed_file": file.status == "renamed",
            "deleted_file": file.status == "deleted",
            "collapsed": hunks is None,
            "too_large": False,
        }


class FakeBitbucket(FakeForge):
    """Its web addresses are bitbucket.org's, which nothing fetches: only the API is asked, and that is here."""

    page = "pull-requests"

    def __init__(self):
        super().__init__()
        self.web = "https://bitbucket.org"

    @property
    def env(self):
        return {"BITBUCKET_API_URL": f"{self.origin}/2.0", "BITBUCKET_ACCESS_TOKEN": TOKEN}

    def wrapped(self, items, following):
        return 200, {"values": items} | ({"next": following} if following else {})

    def shown(self, pull):
        return {
            "id": pull.number,
            "title": pull.title,
            "description": pull.body or "",
            "state": pull.state.replace("closed", "declined").upper(),
            "draft": pull.draft,
            "author": pull.author and {"nickname": pull.author},
            "source": {"branch": {"name": pull.branch}, "commit": {"hash": pull.ids[-1][:12]}},
            "destination": {"branch": {"name": "main"}, "commit": {"hash": pull.base[:12]}},
            "merge_commit": {"hash": pull.merge_commit[:12]} if pull.state == "merged" else None,
            "created_on": pull.created.isoformat(timespec="microseconds"),
            "updated_on": pull.created.isoformat(timespec="microseconds"),
        }

    def route(self, request):
        root = f"/2.0/repositories/{self.path}"
        parts = request.path.removeprefix(f"{root}/").split("/")
        pull = self.pulls[int(parts[1])] if parts[0] and parts[1:] else None
        match request.method, parts[0], *parts[2:]:
            case "GET", "pullrequests" if not pull:
                states = " ".join(request.query.get("state", ["OPEN"])).lower().replace("declined", "closed")
                since = request.get("q", "").partition("created_on >= ")[2]
                items = self.in_order(states, request.get("sort", "-").startswith("-"), since)
                return self.paged(request, items, "pagelen", 10)
            case "GET", "pullrequests":
                return 200, self.shown(pull)
            case "GET", "pullrequests", "commits":
                items = [
                    {"hash": id_, "message": f"{text}\n", "parents": [{"hash": pull.base}] * _parents(text)}
                    for id_, text in zip(pull.ids, pull.commits, strict=True)
                ]
                return self.paged(request, items[::-1], "pagelen", 10)
            case "GET", "pullrequests", "diff" | "diffstat" as what:
                return 302, "", {"Location": f"{self.origin}{root}/{what}/{pull.number}?topic=true"}
            case "GET", "diff":
                return (555, {"error": {"message": "Timed out"}}) if pull.too_large else (200, pull.diff)
            case "GET", "diffstat":
                return self.paged(request, [self.file(file) for file, _ in pull.files()], "pagelen", 500)
            case "GET", "pullrequests", "comments":
                items = [{"id": id_, "content": {"raw": text}} for id_, (_, text) in enumerate(pull.comments, 1)]
                return self.paged(request, items, "pagelen", 10)
            case "POST", "pullrequests", "comments":
                pull.comments.append((self.account, request.body["content"]["raw"]))
                return 201, {"id": len(pull.comments)}
            case "PUT", "pullrequests", "comments", id_:
                if pull.comments[int(id_) - 1][0] != self.account:
                    return 403, {"error": {"message": "The comment is someone else's"}}
                pull.comments[int(id_) - 1] = self.account, request.body["content"]["raw"]
                return 200, {"id": int(id_)}
        return None

    def file(self, file):
        return {
            "status": file.status.replace("deleted", "removed"),
            "lines_added": file.added,
            "lines_removed": file.removed,
            "old": None if file.status == "added" else {"path": file.old_path or file.path},
            "new": None if file.status == "deleted" else {"path": file.path},
        }


def _parents(message):
    return 2 if message.startswith("Merge ") else 1


def isolate(monkeypatch, tmp_path, env):
    """Put `env` in place of the developer's own hosts and tokens, and make retries prompt."""
    for name in [name for name in os.environ if name.startswith(_VARIABLES)]:
        monkeypatch.delenv(name)
    for name, value in (env | {"XDG_STATE_HOME": str(tmp_path / "state")}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(client, "RETRY_PAUSES", (0, 0, 0))


@contextmanager
def running(kind, monkeypatch, tmp_path):
    with kind() as fake:
        isolate(monkeypatch, tmp_path, fake.env)
        yield fake


def _fixture(name, *kinds):
    @pytest.fixture(name=name, params=kinds, ids=lambda kind: kind.__name__[4:].lower())
    def fixture(request, monkeypatch, tmp_path):
        with running(request.param, monkeypatch, tmp_path) as fake:
            yield fake

    return fixture


github = _fixture("github", FakeGitHub)
gitlab = _fixture("gitlab", FakeGitLab)
bitbucket = _fixture("bitbucket", FakeBitbucket)
labelled = _fixture("labelled", FakeGitHub, FakeGitLab)
forge = _fixture("forge", FakeGitHub, FakeGitLab, FakeBitbucket)
