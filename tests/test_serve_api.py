"""The HTTP API: its answers, its guards and its description."""

import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import pytest
from serving import Server, make_shop

import difflore
from difflore.web.batches import Batcher
from difflore.web.bodies import MAX_BODY_BYTES

JSON = {"Content-Type": "application/json"}
TOKEN = "a-token-for-these-tests"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return make_shop(tmp_path_factory.mktemp("api") / "shop")


@pytest.fixture(scope="module")
def server(shop):
    with Server(shop.path) as running:
        yield running


def as_json(results):
    return json.loads(json.dumps(list(map(asdict, results))))


def test_answers_are_the_librarys(server, shop):
    assert server.get("/health")["status"] == "ok"
    targets = ["HEAD", "v1.0.0..HEAD~1", "v1.0.0...HEAD"]
    assert server.post("/api/label", targets=targets) == as_json(difflore.label(*targets, repo=shop.path))
    drafts = difflore.message("HEAD~2", repo=shop.path, n=2)
    assert server.post("/api/message", targets=["HEAD~2"], n=2) == as_json(drafts)
    described = difflore.describe("v1.0.0..HEAD", repo=shop.path)
    assert server.post("/api/describe", targets=["v1.0.0..HEAD"]) == as_json(described)
    hits = server.get("/api/search", q="discount", path="shop")
    assert hits == as_json(difflore.search("discount", repo=shop.path, paths="shop"))
    assert hits[0]["title"] == "feat: add discounts"


def test_records_and_empty_ranges(server):
    records = [{"id": 7, "title": "Fix a crash on empty input"}, {"message": "docs: say more", "other": 1}]
    labels = server.post("/api/label", targets=records)
    assert [(each["id"], each["category"]) for each in labels] == [("7", "fix-bugs"), ("2", "documentation")]
    assert server.post("/api/label", targets=["HEAD..HEAD"]) == server.post("/api/message", targets=["HEAD.."]) == []


def test_concurrent_requests_each_get_their_own_answer(server, shop):
    def ask(n):
        target = ("HEAD~1", "missing", {"id": f"r{n}", "title": "ci: cache wheels"})[n % 3]
        return server.client.post("/api/label", json={"targets": [target], "ignore_prefix": n % 2 == 0}).json()

    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(ask, range(48)))
    assert {each[0]["id"] for each in answers[::3]} == {shop.git("rev-parse", "HEAD~1")}
    assert answers[1::3] == [{"error": "unknown revision 'missing'"}] * 16
    expected = [(f"r{n}", "author" if n % 2 else "model") for n in range(2, 48, 3)]
    assert [(each[0]["id"], each[0]["source"]) for each in answers[2::3]] == expected


def test_a_failure_in_a_batch_stays_with_its_item():
    batcher = Batcher(lambda items: [12 // item for item in items])
    with ThreadPoolExecutor(16) as pool:
        futures = [pool.submit(batcher, n % 4) for n in range(200)]
    assert [(each.exception() and "failed") or each.result() for each in futures] == ["failed", 12, 6, 4] * 50


def test_a_target_is_never_a_file_stdin_or_a_url(server, shop):
    patch = shop.path / "private.patch"
    patch.write_text(shop.git("format-patch", "-1", "--stdout"))
    with socket.create_server(("127.0.0.1", 0)) as forge:
        url = f"http://127.0.0.1:{forge.getsockname()[1]}/owner/name/pull/1"
        for target in (str(patch), "private.patch", "../shop/private.patch", "-", url, "--staged", "--all"):
            answers = [
                server.client.post(f"/api/{job}", json={"targets": [target]})
                for job in ("label", "message", "describe")
            ]
            answers.append(server.client.get("/api/app/evidence", params={"id": target}))
            assert all(each.status_code == 422 and "unknown revision" in each.text for each in answers), target
        forge.setblocking(False)
        with pytest.raises(BlockingIOError):
            forge.accept()
    for option in ("template", "model", "llm"):
        assert server.client.post("/api/describe", json={"targets": ["HEAD"], option: str(patch)}).status_code == 422
    assert server.client.get("/static/%2e%2e/app.py").status_code == 404


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 422, "required"),
        (b'{"targets": [', 400, "not valid JSON"),
        (b'{"targets": ["\xff"]}', 400, "not valid JSON"),
        (b"[" * 200_000, 400, "nested more than 16"),
        (b'{"targets": [{"title": "a", "x": ' + b"[" * 30 + b"]" * 30 + b"}]}", 400, "nested more than 16"),
        (rb'{"targets": [{"title": "a \ud83d"}]}', 400, "surrogate"),
        (rb'{"\udc00": 1}', 400, "surrogate"),
        (rb'{"targets": ["HEAD\u0000"]}', 400, "NUL"),
        (b'{"targets": [{"id": ' + b"9" * 5000 + b"}]}", 400, "not valid JSON"),
        (b'{"targets": [{"title": NaN}]}', 422, "title"),
        (b'{"targets": [{"title": "a"}, {"titel": "a"}]}', 422, "record 2: the record has none of title"),
        (b'{"targets": [{"diff": "words"}]}', 422, "not a unified diff"),
        (b'{"targets": ["HEAD"], "ignore-prefix": true}', 422, "ignore-prefix"),
        (json.dumps({"targets": ["HEAD"] * 501}).encode(), 422, "at most 500"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_malformed_input_names_its_cause(server, body, status, cause):
    response = server.client.post("/api/label", content=body, headers=JSON)
    assert response.status_code == status
    assert cause in response.json()["error"]


def test_a_body_of_countless_wrong_values_is_refused_before_validation(server):
    response = server.client.post("/api/app/choose", json={"id": "a", "annotator": "a", "labels": [1] * 500_000})
    assert (response.status_code, "100,000 values" in response.json()["error"]) == (413, True)


def test_other_mistakes(server):
    assert server.client.post("/api/label", data={"targets": "HEAD"}).status_code == 415
    assert "NUL" in server.client.get("/api/search?q=a%00b").json()["error"]
    assert "limit of 10" in server.client.post("/api/message", json={"targets": ["v1.0.0..HEAD"] * 4}).text
    utf16 = json.dumps({"targets": ["HEAD"]}).encode("utf-16")
    assert server.client.post("/api/label", content=utf16, headers=JSON).status_code == 200


@pytest.mark.parametrize("chunked", [False, True])
def test_a_large_body_is_refused_before_it_ends(server, chunked):
    size = MAX_BODY_BYTES + 1
    rest = (
        f"Transfer-Encoding: chunked\r\n\r\n{size:x}\r\n{' ' * size}\r\n"
        if chunked
        else f"Content-Length: {size}\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        head = "POST /api/label HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        connection.sendall((head + rest).encode())
        assert connection.recv(4096).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "site.example"},
        {"Host": "localhost.site.example"},
        {"Host": "127.0.0.1.site.example:80"},
        {"Origin": "https://site.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_sites_are_refused(server, headers):
    assert server.client.get("/api/search?q=cart", headers=headers).status_code == 403
    assert server.client.post("/api/label", json={"targets": ["HEAD"]}, headers=headers).status_code == 403


def test_the_page_may_load_only_from_the_server(server):
    policy = server.client.get("/", headers={"Host": f"localhost:{server.port}"}).headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert [server.client.get(path).status_code for path in ("/docs", "/redoc")] == [404, 404]


def test_a_token_guards_all_data_and_the_api_needs_no_repository(tmp_path):
    with Server(tmp_path, env={"DIFFLORE_TOKEN": TOKEN}) as server:
        operations = [(m, path) for path, item in server.get("/openapi.json")["paths"].items() for m in item]
        for headers in ({}, {"Authorization": f"Bearer {TOKEN}x"}, {"Authorization": b"Bearer \xe9"}):
            answers = {path: server.client.request(m, path, headers=headers).status_code for m, path in operations}
            assert answers == dict.fromkeys(answers, 401) | {"/health": 200}
        server.client.headers.update({"Authorization": f"Bearer {TOKEN}", "Host": "review.example"})
        assert server.post("/api/label", targets=[{"title": "fix: a"}])[0]["type"] == "fix"
        assert "not a git repository" in server.client.get("/api/app/session").json()["error"]


def test_what_stops_it_starting(cli, server, shop):
    (shop.path / "rows.jsonl").write_text("{")
    for args, env, code, cause in [
        (["--host", "0.0.0.0"], {}, 2, "set DIFFLORE_TOKEN"),
        ([], {"DIFFLORE_TOKEN": "short"}, 2, "16 or more"),
        (["--port", "70000"], {}, 2, "from 0 to 65535"),
        (["--port", server.port], {}, 3, "already in use"),
        (["v9..HEAD"], {}, 3, "unknown revision 'v9'"),
        (["rows.jsonl"], {}, 2, "--records"),
        (["--records", "rows.jsonl"], {}, 3, "line 1"),
    ]:
        result = cli("-C", shop.path, "serve", "--port", "0", *args, env=env)
        assert (result.code, result.out) == (code, "")
        assert cause in result.err


def test_the_missing_extra_is_named():
    code = "import sys; sys.modules['uvicorn'] = None; from difflore.cli.main import main; sys.exit(main(['serve']))"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 3
    assert "needs the 'web' extra" in done.stderr


def test_schemathesis_finds_nothing(server, tmp_path):
    # A request can fit the schema and still name no revision, so acceptance is not checked.
    options = "--seed 1 --max-examples 15 --phases examples,fuzzing --exclude-checks positive_data_acceptance"
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}openapi.json", *options.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_every_endpoint_refuses_an_unknown_field(server):
    paths = server.get("/openapi.json")["paths"]
    routes = [(method, path) for path in paths for method in paths[path] if path.startswith("/api/")]
    assert ("get", "/api/search") in routes
    for method, path in routes:
        response = server.client.request(method, path, params={"sinse": "2020"})
        assert (response.status_code, "'sinse'" in response.json()["error"]) == (422, True), path
    schemas = server.get("/openapi.json")["components"]["schemas"]
    assert {each.get("additionalProperties") for name, each in schemas.items() if name.endswith("Request")} == {False}


@pytest.mark.parametrize("field", ["since", "until"])
@pytest.mark.parametrize("value", ["2020", "86400", "2020-02-30"])
def test_a_wrong_date_gets_the_commands_advice(server, field, value):
    response = server.client.get("/api/search", params={"q": "cart", field: value})
    assert (response.status_code, response.json()["error"]) == (422, f"'{value}' is not a date; write it as YYYY-MM-DD")


def test_each_value_of_a_query_counts(server):
    assert server.get("/api/search", q="cart", until="1999-01-01") == []
    assert server.client.get("/api/search?q=cart&path=a%00b&path=shop").status_code == 400
