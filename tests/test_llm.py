import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from test_message import draft

from difflore import LLM, DiffloreError, describe
from difflore.models.llm import LLMError, user_llm

KEY = "sk-test-0123456789"


def completion(text, finish="stop"):
    return {"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": finish}]}


class Endpoint(BaseHTTPRequestHandler):
    """Gives the server's `replies` in turn, and the last from then on. Each is a status and a body."""

    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append({"path": self.path, "authorization": self.headers["Authorization"], **request})
        status, body = server.replies[min(len(server.requests), len(server.replies)) - 1]
        if body == "hang":
            server.done.wait()
            return
        self.send_response(status)
        self.send_header("Location", f"{server.url}/elsewhere")
        self.end_headers()
        while body == "trickle" and not server.done.wait(0.02):
            self.wfile.write(b" ")
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.requests, server.done = [], threading.Event()
        server.replies = [(200, completion("Let carts take a discount"))]
        server.handle_error = lambda *_: None  # a client that gave up
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.done.set()
        server.shutdown()


@pytest.fixture
def user_config(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    (tmp_path / "config/difflore").mkdir(parents=True)
    return tmp_path / "config/difflore/config.toml"


def test_the_llm_sees_the_change_and_its_answer_gets_the_style(staged, server):
    staged.stage({"private/plan.py": "secret = 1\n", "uv.lock": "locked-line\n"})
    (staged.path / "difflore.toml").write_text('ignore = ["private/"]')
    message = draft(staged, hint="feat: for the spring sale", llm=LLM(server.url, "tiny", KEY))
    assert (message.subject, message.writer, message.incomplete) == ("feat: let carts take a discount", "llm", ())
    (request,) = server.requests
    assert (request["path"], request["model"]) == ("/v1/chat/completions", "tiny")
    assert request["authorization"] == f"Bearer {KEY}"
    shown = "\n".join(each["content"] for each in request["messages"])
    for part in ("+    return price * rate", "new function apply_discount", "spring sale", "fix: <subject>"):
        assert part in shown
    assert "secret" not in shown
    assert "+locked-line" not in shown


def test_a_commits_own_message_is_not_sent_and_a_large_diff_is_cut(staged, server):
    commit = staged.commit("Teach zebras to fly", {f"shop/m{n}.py": f"value_{n} = 1\n" * 3000 for n in range(30)})
    draft(staged, commit, llm=LLM(server.url))
    sent = json.dumps(server.requests)
    assert "zebras" not in sent
    assert len(sent) < 10_000


@pytest.mark.parametrize(
    "answer",
    [
        "Add apply_discount\n\n- Scale the price",
        "<think>\nPerhaps a subject\n</think>\nfix(cart): Add apply_discount.\r\n\r\n* scale the price.",
        'Here is the message:\n```text\n"Add apply_discount"\n\n- Scale the price\n```',
        "**Subject:** `add apply_discount`\n- scale the price\n- call made_up_name\n- closes #12\nHope that helps!",
        "1. \x1b[31mAdd apply_discount\x07\n2. Add apply_coupon\n- Scale the price",
    ],
)
def test_answers_as_models_write_them(staged, server, answer):
    server.replies = [(200, completion(answer))]
    message = draft(staged, n=3, style="plain", llm=LLM(server.url))
    assert (message.candidates, message.body) == (["add apply_discount"], "- scale the price")


@pytest.mark.parametrize(
    ("status", "body", "said"),
    [
        (200, "hang", "did not answer within 0.3 s"),
        (200, "trickle", "did not answer within 0.3 s"),
        (500, {"error": {"message": f"no\nmemory for {KEY}"}}, "answered 500 (no memory for [key])"),
        (401, {"error": {"message": f"bad key {KEY[:12]}..."}}, "answered 401 (check the key)"),
        (404, {"error": "model not found"}, "answered 404 (model not found)"),
        (307, {}, "a redirect, which is never followed"),
        (200, b"<html>", "did not answer with a chat completion"),
        (200, {"choices": []}, "did not answer with a chat completion"),
        (200, completion(["parts"]), "did not answer with a chat completion"),
        pytest.param(200, b" " * 2**21, "sent more than 1 MiB", id="huge"),
        (200, completion("<think>Let me\nsee", "length"), "raise max_tokens"),
        (200, completion(None), "wrote no subject"),
        (200, completion("add " + "very " * 30 + "much"), "wrote no subject"),
        (200, completion("add made_up_name"), "wrote no subject"),
    ],
)
def test_a_failure_is_told_and_the_built_in_writer_drafts(staged, server, status, body, said):
    server.replies = [(status, body)]
    message = draft(staged, llm=LLM(server.url, key=KEY, timeout=0.3 if body in ("hang", "trickle") else 30))
    assert (message.subject, message.writer) == (draft(staged).subject, "built-in")
    (notice,) = message.incomplete
    assert said in notice
    assert KEY[:12] not in notice
    assert len(server.requests) == 1


def test_describe_asks_it_too_and_falls_back(staged, server):
    staged.git("switch", "-qc", "topic")
    staged.commit("wip")
    server.replies = [(200, completion("Let carts take a discount\n\n- scale the price")), (503, {})]
    (asked,) = describe("main...topic", repo=staged.path, llm=LLM(server.url))
    assert asked.title == f"{asked.type}: let carts take a discount"
    assert "cale the price" in asked.body
    (fallen,) = describe("main...topic", repo=staged.path, llm=LLM(server.url))
    assert fallen.title == describe("main...topic", repo=staged.path)[0].title
    assert "503" in fallen.incomplete[0]


def test_a_server_that_is_down():
    with socket.socket() as closed, pytest.raises(LLMError, match="cannot be reached"):
        closed.bind(("127.0.0.1", 0))
        LLM(f"http://127.0.0.1:{closed.getsockname()[1]}").ask("", "")


def test_a_failed_endpoint_is_asked_once_in_a_run(staged, server, cli):
    server.replies = [(503, {})]
    result = cli("message", "-C", staged.path, "HEAD", "--staged", "--json", "--llm", server.url)
    assert [row["writer"] for row in result.json] == ["built-in"] * 2
    assert "answered 503; used the built-in writer" in result.err
    assert len(server.requests) == 1


def test_a_model_that_refuses_tuning_is_asked_without(server):
    server.replies = [(400, {"error": {"message": "Unsupported: 'max_tokens'"}}), (200, completion(f"it is {KEY}"))]
    llm = LLM(server.url, key=KEY)
    assert llm.ask("", "") == "it is [key]"
    assert "max_tokens" not in server.requests[1]
    assert KEY not in repr(llm)


@pytest.mark.parametrize("ending", ["", "/", "/v1/", "/v1/chat/completions"])
def test_addresses_as_people_type_them_and_no_proxy_for_this_machine(server, monkeypatch, ending):
    monkeypatch.setenv("http_proxy", server.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    LLM(server.url.removesuffix("/v1") + ending).ask("", "")
    assert [(request["path"], request["authorization"]) for request in server.requests] == [
        ("/v1/chat/completions", None)
    ]


@pytest.mark.parametrize("name", ["difflore.toml", "pyproject.toml", ".env", "difflore/config.toml"])
def test_a_repository_cannot_turn_it_on(staged, server, monkeypatch, tmp_path, name):
    table = "tool.difflore.llm" if name == "pyproject.toml" else "llm"
    staged.stage({name: f"DIFFLORE_LLM_URL={server.url}" if name == ".env" else f'[{table}]\nurl = "{server.url}"'})
    monkeypatch.chdir(staged.path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", ".")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    if name in ("difflore.toml", "pyproject.toml"):
        with pytest.raises(DiffloreError, match="unknown setting"):
            draft(staged)
    else:
        assert draft(staged).writer == "built-in"
    assert server.requests == []


def test_the_users_settings_in_order(user_config, server, monkeypatch):
    assert user_llm() is None
    text = f'[llm]\r\nurl = "{server.url}"\r\nmodel = "mine"\r\nkey_env = "MY_KEY"\r\ntimeout = 5\r\n'
    user_config.write_text(text, encoding="utf-16")
    monkeypatch.setenv("MY_KEY", f"{KEY}\n")
    assert user_llm() == LLM(server.url, "mine", KEY, 5)
    monkeypatch.setenv("DIFFLORE_LLM_URL", f"{server.url}/other")
    assert user_llm() == LLM(f"{server.url}/other", timeout=5), "the config's key is for the config's endpoint"
    assert user_llm(server.url, "flag") == LLM(server.url, "flag", KEY, 5)


def test_the_environment_turns_it_on_and_a_flag_off(staged, server, cli, monkeypatch):
    monkeypatch.setenv("DIFFLORE_LLM_URL", server.url)
    assert cli("message", "-C", staged.path, "--json", "--no-llm").json[0]["writer"] == "built-in"
    assert server.requests == []
    assert draft(staged).writer == "llm"


@pytest.mark.parametrize(
    ("name", "value"),
    [("URL", "llm.invalid"), ("URL", f"http://me:{KEY}@llm.invalid"), ("KEY", f"{KEY}\nx"), ("TIMEOUT", "nan")],
)
def test_wrong_settings_are_errors_without_the_key(server, monkeypatch, name, value):
    monkeypatch.setenv("DIFFLORE_LLM_URL", server.url)
    monkeypatch.setenv(f"DIFFLORE_LLM_{name}", value)
    with pytest.raises(DiffloreError) as caught:
        user_llm()
    assert KEY not in str(caught.value)
