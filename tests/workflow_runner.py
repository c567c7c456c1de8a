"""Runs the steps of action.yml as GitHub's runner does, against the fake GitHub, which here also serves git."""

import json
import os
import re
import subprocess
import sys
from base64 import b64encode
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pytest
import yaml
from conftest import BEFORE, HERE
from fake_forges import TOKEN, FakeGitHub, Handler, running

ROOT = HERE.parent
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
EXAMPLES = ROOT / "docs" / "examples"
GUIDE = {
    "README.md": "# Shop\n\nCall `total_price(items)`.\n",
    "shop/price.py": "def total_price(items):\n    return 1\n",
}


class GitHandler(Handler):
    def serve(self):
        path, _, query = self.path.partition("?")
        if not path.startswith(prefix := f"/{self.server.fake.path}.git"):
            return super().serve()
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        head, body = b"", b""
        allowed = self.headers["Authorization"] == f"Basic {b64encode(f'x-access-token:{TOKEN}'.encode()).decode()}"
        if allowed:
            env = {
                "GIT_PROJECT_ROOT": str(self.server.fake.repo.path),
                "GIT_HTTP_EXPORT_ALL": "1",
                "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
                "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path.replace(prefix, "/.git"),
                "QUERY_STRING": query,
            }
            done = subprocess.run(["git", "http-backend"], input=data, capture_output=True, env=os.environ | env)
            head, _, body = done.stdout.partition(b"\r\n\r\n")
        self.send_response(200 if allowed else 403)
        for line in [*head.decode().splitlines(), f"Content-Length: {len(body)}"]:
            self.send_header(*line.split(": ", 1))
        self.end_headers()
        return self.wfile.write(body)

    do_GET = do_POST = serve


@dataclass
class Run:
    code: int
    log: list
    outputs: dict
    summary: str


class Hub(FakeGitHub):
    """`repo` is both what the server holds and the workspace. Pull requests are fresh unless `dormant`."""

    def __init__(self):
        super().__init__()
        self.server.RequestHandlerClass, self.dormant = GitHandler, set()

    def shown(self, pull):
        fresh = {} if pull.number in self.dormant else {"updated_at": datetime.now(UTC).isoformat()}
        return super().shown(pull) | fresh

    def propose(self, title, files, **fields):
        """Open a pull request whose commit, like a fork's, is on no branch."""
        base = self.repo.git("rev-parse", "main")
        self.repo.git("switch", "-q", "--detach")
        head = self.repo.commit(title, files)
        self.repo.git("switch", "-q", "main")
        diff = self.repo.git("diff", base, head) + "\n"
        pull = self.add(title=title, commits=[title], diff=diff, base=base, head=head, **fields)
        self.repo.git("update-ref", f"refs/pull/{pull.number}/head", head)
        return pull

    def run(self, event, pull=None, *, ref="refs/heads/main", env=None, install=False, **inputs):
        """Without `install`, the Python that runs the tests stands in for what that step installs."""
        self.temp.mkdir(exist_ok=True)
        files = {
            name: self.temp / name.lower() for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_EVENT_PATH")
        }
        for path in files.values():
            path.write_text("")
        files["GITHUB_EVENT_PATH"].write_text(json.dumps({"pull_request": self.shown(pull)} if pull else {}))
        workspace = self.temp.parent / "workspace"
        workspace.mkdir(exist_ok=True)
        env = {name: value for name, value in os.environ.items() if name != "GITHUB_TOKEN"} | files | (env or {})
        env |= {"GITHUB_REPOSITORY": self.path, "GITHUB_EVENT_NAME": event, "GITHUB_REF": ref}
        env |= {"GITHUB_SHA": self.repo.git("rev-parse", f"{ref}^{{commit}}"), "GITHUB_WORKSPACE": workspace}
        env |= {"GITHUB_ACTION_PATH": ROOT, "RUNNER_TEMP": self.temp, "TMPDIR": self.temp}
        context = {
            "github.token": TOKEN,
            "runner.temp": str(self.temp),
            "steps.python.outputs.python-path": sys.executable,
        }
        given = {name.replace("_", "-"): str(value) for name, value in inputs.items()}
        assert given.keys() <= ACTION["inputs"].keys()
        for name, declared in ACTION["inputs"].items():
            context[f"inputs.{name}"] = given.get(name, _expand(declared["default"], context))
        if not install:
            script(self.temp / "difflore/bin/python", f'exec "{sys.executable}" "$@"')
        for step in ACTION["runs"]["steps"][1 if install else 2 :]:
            done = subprocess.run(
                ["/bin/bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", _expand(step["run"], context)],
                cwd=_expand(step.get("working-directory", str(workspace)), context),
                env=env | {name: _expand(value, context) for name, value in step["env"].items()},
                capture_output=True,
                encoding="utf-8",
            )
            assert done.returncode == 0 or step["id"] == "run", done.stderr
        assert not done.stderr
        written = _read_outputs(files["GITHUB_OUTPUT"])
        context |= {f"steps.run.outputs.{name}": written.pop(name, "") for name in ACTION["outputs"]}
        assert not written
        outputs = {name: _expand(declared["value"], context) for name, declared in ACTION["outputs"].items()}
        run = Run(done.returncode, done.stdout.splitlines(), outputs, files["GITHUB_STEP_SUMMARY"].read_text("utf-8"))
        assert TOKEN not in str(run)
        assert not list(self.temp.glob("difflore-*")), "the clone, which holds the token, is left"
        return run


def script(path, line):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)


def _expand(text, context):
    return re.sub(r"\$\{\{ (\S+) \}\}", lambda expression: context[expression[1]], text)


def _read_outputs(path: Path):
    lines, outputs = iter(path.read_text("utf-8").splitlines()), {}
    for line in lines:
        name, _, end = line.partition("<<")
        outputs[name] = "\n".join(iter(lines.__next__, end))
    return outputs


@pytest.fixture
def hub(repo, monkeypatch, tmp_path):
    with running(Hub, monkeypatch, tmp_path) as fake:
        fake.repo, fake.temp, fake.private = repo, tmp_path / "temp", True
        repo.commit("feat: start the shop", BEFORE | GUIDE)
        yield fake
