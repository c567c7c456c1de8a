"""Reading and writing against a real Gitea server. Plain `pytest` does not collect this file; name it to run it.

It needs `gitea` on the PATH.
"""

import os
import socket
import subprocess
import time

import httpx
import pytest
from conftest import AFTER, BEFORE, Repo
from fake_forges import isolate
from llama_cpp import wait_until_ready

import difflore
from difflore.sources.forges import ForgeError, ReadOnlyError, forge_of, open_pull
from difflore.sources.git import Repository
from difflore.sources.targets import read_targets
from difflore.tasks.apply.descriptions import apply_description
from difflore.tasks.apply.labels import apply_label

SETTINGS = """\
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[api]
MAX_RESPONSE_ITEMS = 2
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
"""


class Server:
    """A private repository of an organisation, with a clone. The server gives two items a page."""

    def __init__(self, url, tokens, folder):
        self.url, self.tokens, self.web = url, tokens, f"{url}/acme/shop"
        self.call("POST", "/orgs", username="acme")
        self.call("POST", "/orgs/acme/repos", name="shop", private=True)
        self.call("POST", "/orgs/acme/labels", name="Kind/Documentation", color="#000000", exclusive=True)
        for name in ("question", "wontfix", "Kind/Bug", "Kind/Feature"):
            self.call("POST", "labels", name=name, color="#000000", exclusive="/" in name)
        self.clone = Repo.create(folder)
        self.clone.commit("Start the shop", BEFORE | {"README.md": "Call `total()` on a cart.\n", "old.txt": "a\n" * 9})
        self.clone.git("remote", "add", "origin", self.web.replace("://", f"://{tokens['all']}@") + ".git")
        self.clone.git("push", "-q", "origin", "main")
        self.count = 0

    def call(self, method, path, **body):
        url = f"{self.url}/api/v1{path if path.startswith('/') else f'/repos/acme/shop/{path}'}"
        headers = {"Authorization": f"token {self.tokens['all']}"}
        for _ in range(50):  # pushes and merge checks are worked off in the background
            reply = httpx.request(method, url, json=body or None, headers=headers, trust_env=False, timeout=60)
            if reply.status_code not in (404, 405):
                break
            time.sleep(0.2)
        return reply.raise_for_status().json() if reply.content else reply.raise_for_status()

    def open(self, title, commits=None, body=""):
        self.count += 1
        branch = f"topic-{self.count}"
        self.clone.git("switch", "-qc", branch, "main")
        for message, files in (commits or {title: {f"{branch}.py": "x = 1\n"}}).items():
            self.clone.commit(message, files)
        self.clone.git("push", "-q", "origin", branch)
        return self.call("POST", "pulls", title=title, body=body, head=branch, base="main")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("gitea")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (home / "app.ini").write_text(SETTINGS.format(port=port))
    gitea = ["gitea", "--work-path", home, "--custom-path", home, "--config", home / "app.ini"]
    # Gitea runs `git config --global`, which puts a new file in the place of the one named: never the null device.
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "GIT_CONFIG_GLOBAL": str(home / "gitconfig")}

    def run(words):
        return subprocess.run([*gitea, *words.split()], env=env, check=True, stdout=subprocess.PIPE, text=True).stdout

    run("migrate")
    run("admin user create --admin --username maintainer-one --email one@example.com --password not-a-secret-1")
    issue = "admin user generate-access-token --raw --username maintainer-one --token-name"
    scopes = {"all": "all", "read": "read:repository,read:issue"}
    tokens = {name: run(f"{issue} {name} --scopes {scope}").split()[-1] for name, scope in scopes.items()}
    with subprocess.Popen([*gitea, "web"], env=env) as process:
        try:
            wait_until_ready(process, f"http://127.0.0.1:{port}/api/healthz")
            yield Server(f"http://127.0.0.1:{port}", tokens, home / "clone")
        finally:
            process.kill()


@pytest.fixture(autouse=True)
def environment(server, monkeypatch, tmp_path):
    isolate(monkeypatch, tmp_path, {"GITEA_HOST": server.url, "GITEA_TOKEN": server.tokens["all"]})
    monkeypatch.chdir(tmp_path)


def test_a_pull_request_reads_as_its_branch_does(server):
    issue = server.call("POST", "issues", title="No discounts")
    commits = {
        "Add discounts\n\nBy rate.": AFTER,
        "Move a file": {"old.txt": None, "né w.txt": "a\n" * 9},
        "Add a logo": {"logo.bin": "\0\1"},
        "Tidy": {"README.md": "Tidy.\n"},
        "Tidy again": {"README.md": "Tidier.\n"},
    }
    made = server.open("Add discounts", commits, body=f"Fixes #{issue['number']}")
    remote, local = read_targets([made["html_url"], "main...HEAD"], Repository(server.clone.path))
    assert (remote.commits, remote.commit_ids, remote.files) == (local.commits, local.commit_ids, local.files)
    assert (remote.id, remote.author, remote.incomplete) == (made["html_url"], "maintainer-one", ())
    forge, number = open_pull(made["html_url"])
    with forge:
        assert [each.title for each in forge.issues(forge.pull(number))] == ["No discounts"]


def numbers(pulls):
    """Other fields can change between two listings, as Gitea works off a merge in the background."""
    return [pull.number for pull in pulls]


def test_listing(server):
    merged, closed, *_ = (server.open(f"Step {step}")["number"] for step in range(5))
    server.call("POST", f"pulls/{merged}/merge", Do="squash")
    server.call("PATCH", f"pulls/{closed}", state="closed")
    with forge_of(Repository(server.clone.path)) as forge:
        pulls = list(forge.pulls())
        assert len(pulls) == server.count
        assert numbers(pulls) == sorted(numbers(pulls))
        assert numbers(forge.pulls(newest_first=True)) == numbers(pulls)[::-1]
        since = pulls[3].created
        assert numbers(forge.pulls(since=since)) == numbers(pull for pull in pulls if pull.created >= since)
        assert numbers(forge.pulls("closed")) == [closed]
        (landed,) = forge.pulls("merged")
        assert landed.merge_commit == server.call("GET", "branches/main")["commit"]["id"]
        assert forge.change(landed).commits == ("Step 0",)


def test_labels(server):
    made = server.open("Fix a crash on an empty cart")
    url, path = made["html_url"], f"issues/{made['number']}"

    def after(title, **options):
        server.call("PATCH", path, title=title)
        apply_label(url, **options)
        return sorted(label["name"] for label in server.call("GET", f"{path}/labels"))

    server.call("POST", f"{path}/labels", labels=["question"])
    assert after("fix: guard the cart", dry_run=True) == ["question"]
    assert after("fix: guard the cart") == ["Kind/Bug", "question"]
    assert apply_label(url)[0].added == []
    assert after("docs: explain the cart") == ["Kind/Documentation", "question"]
    assert after("feat: guard the cart") == ["Kind/Feature", "question"]
    assert after("fix: guard the cart") == ["Kind/Bug", "question"]
    server.call("PUT", f"{path}/labels", labels=["question"])  # by hand, from the token's own account
    assert after("fix: guard the cart") == ["question"]
    server.call("POST", f"{path}/labels", labels=["Kind/Feature"])
    assert after("docs: explain the cart") == ["Kind/Feature", "question"]
    assert after("docs: explain the cart", sync=True) == ["Kind/Documentation", "question"]


def test_description(server):
    made = server.open("Add discounts", {"Add discounts, thanks @maintainer-one": AFTER}, body="My words.\r\n")
    assert [apply_description(made["html_url"])[0].changed for _ in range(2)] == [True, False]
    body = server.call("GET", f"pulls/{made['number']}")["body"]
    assert body.startswith("My words.\n")
    reply = httpx.post(
        f"{server.url}/api/v1/markdown",
        json={"Text": body, "Mode": "comment"},
        headers={"Authorization": f"token {server.tokens['all']}"},
        trust_env=False,
    )
    assert "<code>@maintainer-one</code>" in reply.text
    assert "difflore" not in reply.text


def test_docs(server):
    made = server.open("Rename total", {"Rename total": {"shop/cart.py": "def subtotal(items):\n    return 0\n"}})
    found = difflore.docs(made["html_url"], repo=server.clone.path, undocumented=False)
    assert [(each.path, each.symbol) for each in found] == [("README.md", "total")]


def test_tokens_that_fall_short(server, monkeypatch):
    url = server.open("fix: guard the cart")["html_url"]
    monkeypatch.setenv("GITEA_TOKEN", server.tokens["read"])
    for apply in (apply_label, apply_description):
        with pytest.raises(ReadOnlyError):
            apply(url)
    monkeypatch.setenv("GITEA_TOKEN", "0" * 40)
    with pytest.raises(ForgeError, match="refused the token"):
        difflore.label(url)
    monkeypatch.delenv("GITEA_TOKEN")
    with pytest.raises(ForgeError, match="for a token, set GITEA_HOST and GITEA_TOKEN"):
        difflore.label(url)
