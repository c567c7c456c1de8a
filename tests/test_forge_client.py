"""Addresses, where tokens go, and servers that misbehave. Nothing here connects beyond loopback."""

# ruff: noqa: F401, F811 (fixtures)
import random
import time
from base64 import b64encode

import pytest
from fake_forges import TOKEN, FakeGitHub, bitbucket, forge, github, isolate, labelled
from test_forges import read

from difflore.sources.forges import ForgeError, RateLimitError, client, open_forge
from difflore.sources.forges.addresses import locate

TOKENS = {"GITHUB_TOKEN": "hub", "GH_ENTERPRISE_TOKEN": "enterprise", "GITLAB_TOKEN": "lab", "GITEA_TOKEN": "tea"}


@pytest.fixture
def environment(monkeypatch, tmp_path):
    isolate(monkeypatch, tmp_path, TOKENS)
    return monkeypatch


@pytest.mark.parametrize(
    ("url", "api", "path", "number"),
    [
        ("https://github.com/a/b/pull/7", "https://api.github.com", "a/b", 7),
        (" HTTP://WWW.GitHub.com/a/b.js/pull/7/files?w=1#diff-0\n", "https://api.github.com", "a/b.js", 7),
        ("https://github.com:443/a/pull/pull/7.diff", "https://api.github.com", "a/pull", 7),
        ("https://user:secret@github.com/a/b.git/", "https://api.github.com", "a/b", 0),
        ("git@github.com:a/b.git", "https://api.github.com", "a/b", 0),
        ("ssh://git@ssh.github.com:443/a/b.git", "https://api.github.com", "a/b", 0),
        ("https://github.com/a/b/tree/main", "https://api.github.com", "a/b", 0),
        ("https://git.example.com:8443/a/b/pull/7", "https://git.example.com:8443/api/v3", "a/b", 7),
        ("https://gitlab.com/a/b/c/-/merge_requests/7/diffs", "https://gitlab.com/api/v4", "a/b/c", 7),
        ("https://gitlab.com/a/pull/3/-/merge_requests/7", "https://gitlab.com/api/v4", "a/pull/3", 7),
        ("https://gitlab.com/a/b/merge_requests/7", "https://gitlab.com/api/v4", "a/b", 7),
        ("git@gitlab.example.com:a/b/c.git", "https://gitlab.example.com/api/v4", "a/b/c", 0),
        ("https://bitbucket.org/a/b/pull-requests/7/overview", "https://api.bitbucket.org/2.0", "a/b", 7),
        ("https://codeberg.org/a/b/pulls/7", "https://codeberg.org/api/v1", "a/b", 7),
    ],
)
def test_addresses(environment, url, api, path, number):
    address = locate(url)
    assert (address.site.api, address.path, address.number) == (api, path, number)


@pytest.mark.parametrize(
    ("url", "problem"),
    [
        ("https://user:secret@github.com/a/b?token=secret", "is not the address of a pull request"),
        ("https://github.com/a/b/issues/7", "is not the address"),
        ("https://github.com/a/../pull/7", "is not the address"),
        ("https://github.com/a/b%2F..%2Fc/pull/7", "is not the address"),
        ("https://github.com/a/b/pull/99999999999", "is not the address"),
        ("ftp://github.com/a/b/pull/7", "is not the address"),
        ("https://git.example.com/projects/A/repos/b/pull-requests/7", "only Bitbucket Cloud"),
    ],
)
def test_wrong_addresses(environment, url, problem):
    with pytest.raises(ForgeError, match=problem) as error:
        locate(url, pull=True)
    assert "secret" not in str(error.value)


@pytest.mark.parametrize(
    ("variables", "sent"),
    [
        ({}, {"github.com": "hub", "gitlab.com": "lab"}),
        ({"GH_HOST": "Git.Example.com"}, {"github.com": "hub", "gitlab.com": "lab", "git.example.com": "enterprise"}),
        ({"GH_HOST": "acme.ghe.com"}, {"acme.ghe.com": "hub", "gitlab.com": "lab"}),
        ({"GITHUB_SERVER_URL": "https://git.example.com"}, {"git.example.com": "hub", "gitlab.com": "lab"}),
        ({"GITLAB_HOST": "git.example.com"}, {"github.com": "hub", "git.example.com": "lab"}),
        ({"CI_SERVER_URL": "https://git.example.com/"}, {"github.com": "hub", "git.example.com": "lab"}),
        ({"GITEA_HOST": "codeberg.org"}, {"github.com": "hub", "gitlab.com": "lab", "codeberg.org": "tea"}),
    ],
)
def test_each_token_belongs_to_one_host(environment, variables, sent):
    for name, value in variables.items():
        environment.setenv(name, value)
    hosts = ["github.com", "gitlab.com", "codeberg.org", "git.example.com", "acme.ghe.com", "other.ghe.com"]
    hosts += ["github.com.example.com", "github.com@example.com", "github.com:8443", "gitlab.example.com"]
    for page in ("pull", "-/merge_requests", "pulls"):
        sites = {host: locate(f"http://{host}/a/b/{page}/1").site for host in hosts}
        assert {host: site.authorization[7:] for host, site in sites.items() if site.authorization} == sent
        assert all(sites[host].api.startswith("https://") and "Bearer" not in repr(sites[host]) for host in sent)


def test_a_server_in_a_folder_and_an_api_token(environment):
    environment.setenv("GITLAB_HOST", "https://example.com/gitlab")
    address = locate("https://example.com/gitlab/a/b/-/merge_requests/1")
    assert (address.site.api, address.path) == ("https://example.com/gitlab/api/v4", "a/b")
    environment.setenv("BITBUCKET_EMAIL", "one@example.com")
    environment.setenv("BITBUCKET_API_TOKEN", "x")
    assert locate("git@bitbucket.org:a/b").site.authorization == f"Basic {b64encode(b'one@example.com:x').decode()}"


def test_any_text_is_an_address_or_an_error(environment):
    pieces = [
        "github.com",
        "example.com",
        "/",
        "/",
        "@",
        ":",
        "..",
        "\\",
        "#",
        "?",
        "a",
        "/pull/1",
        "[",
        "é",
        "\n",
        "%",
    ]
    chance, found = random.Random(0), 0
    for _ in range(3000):
        middle = "".join(chance.choices(pieces, k=chance.randrange(5)))
        try:
            site = locate(f"https://{chance.choice(pieces[:2])}{middle}/a/b/pull/1").site
        except ForgeError:
            continue
        found += 1
        assert not site.authorization or site.api == "https://api.github.com"
    assert found > 500


def test_an_unnamed_server_gets_no_token(environment):
    with FakeGitHub() as other:
        assert read(other.url(other.add())).files
    assert not any("authorization" in request.headers for request in other.requests)


def test_a_redirect_keeps_the_token_only_at_home(github):
    github.add()
    with FakeGitHub() as other:
        other.add()
        path = f"/api/v3/repos/{github.path}/pulls/1"
        github.fail("old/name", 301, headers={"Location": path})
        with open_forge(f"{github.web}/old/name") as remote:
            assert remote.pull(1).number == 1
            assert github.requests[-1].headers["authorization"] == f"Bearer {TOKEN}"
            github.fail("old/name", 302, headers={"Location": other.origin + path, "Set-Cookie": "session=1; Path=/"})
            assert remote.pull(1).number == 1
            github.fail("PATCH", 307, headers={"Location": other.origin + path})
            with pytest.raises(ForgeError, match="redirects to"):
                remote.set_body(1, "Text")
            github.fail("", 302, times=99, headers={"Location": path})
            with pytest.raises(ForgeError, match="redirects more than"):
                remote.pull(1)
    (request,) = other.requests
    assert not {"authorization", "cookie"} & set(request.headers)


def test_a_next_page_elsewhere_is_fetched_from_home(forge):
    with FakeGitHub() as other:
        forge.page_size, forge.link_origin = 1, other.origin
        assert read(forge.url(forge.add(commits=["One", "Two", "Three"]))).commits == ("One", "Two", "Three")
    assert other.requests == []


def test_pages_in_a_circle(github):
    github.fail("/pulls", 200, times=9, headers={"Link": '</?page=2>; rel="next"'}, body=[])
    with open_forge(github.repo_url) as remote, pytest.raises(ForgeError, match="without end"):
        list(remote.pulls())


@pytest.mark.parametrize("fault", [502, "cut"])
def test_reads_are_retried_a_few_times(forge, fault):
    url = forge.url(forge.add())
    forge.fail("/commits", fault, times=3)
    assert read(url).commits
    forge.requests.clear()
    forge.fail("", fault, times=99)
    with pytest.raises(ForgeError, match=r"502|cut the connection"):
        read(url)
    assert len(forge.requests) == 4


@pytest.mark.parametrize("fault", [502, "cut", "stall"])
def test_a_write_is_never_sent_twice(labelled, fault, monkeypatch):
    monkeypatch.setattr(client, "SILENCE_SECONDS", 0.3)
    labelled.add()
    labelled.fail("PATCH|PUT", fault, acted=True)
    with open_forge(labelled.repo_url) as remote, pytest.raises(ForgeError, match="may have been made"):
        remote.set_body(1, "Text")
    assert len(labelled.writes) == 1


def test_a_long_rate_limit_says_when_to_retry_and_a_short_one_is_waited_out(forge):
    url = forge.url(forge.add())
    forge.rate_limit("/commits", 1800)
    with pytest.raises(RateLimitError, match=r"try again in 30 min, at \d\d:\d\d UTC") as error:
        read(url)
    assert error.value.retry_at == pytest.approx(time.time() + 1800, abs=30)
    forge.rate_limit("/commits", 0)
    assert read(url).commits


def test_a_403_is_a_rate_limit_only_if_it_says_so(github):
    url = github.url(github.add())
    github.fail("", 403, message="You have exceeded a secondary rate limit")
    with pytest.raises(RateLimitError, match="in 1 min"):
        read(url)
    github.fail("", 403, message=f"{TOKEN} is blocked\nhere", headers={"X-RateLimit-Remaining": 7})
    with pytest.raises(ForgeError, match=r"403 \(\[token\] is blocked here\)"):
        read(url)


def test_wrong_and_missing_tokens(forge, monkeypatch):
    url, variable = forge.url(forge.add()), next(name for name in forge.env if name.endswith("TOKEN"))
    forge.private = True
    for token, problem in [("secret", "refused the token"), ("secret\nx: y", "has a space"), ("", "for a token, set")]:
        monkeypatch.setenv(variable, token)
        with pytest.raises(ForgeError, match=problem) as error:
            read(url)
        assert "secret" not in str(error.value)


@pytest.mark.parametrize(
    "body", ["<html>Sign in</html>", "null", "[]", "{}", '{"number": 1e999, "id": []}', "[" * 9999]
)
def test_answers_that_are_not_a_forges(forge, body):
    forge.fail("", 200, body=body)
    with pytest.raises(ForgeError, match="did not answer"):
        read(forge.url(forge.add()))


def test_a_reply_past_the_size_limit(github, monkeypatch):
    monkeypatch.setattr(client, "MAX_REPLY_BYTES", 2000)
    pull = github.add(withheld=("shop/cart.py",))
    pull.diff += "\\ padding\n" * 300
    assert "withheld" in read(github.url(pull)).incomplete[0]
    with pytest.raises(ForgeError, match="sent more than"):
        read(github.url(github.add(body="x" * 2000)))
