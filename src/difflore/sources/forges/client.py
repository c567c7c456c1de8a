"""The one HTTP client for all forges: pages, redirects, rate limits, retries and limits of size and time."""

import json
import math
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from difflore.sources.forges.errors import ForgeError, RateLimitError, ReadOnlyError, TooLargeError
from difflore.sources.forges.sites import Site

MAX_REPLY_BYTES = 32 * 2**20
MAX_PAGES = 2_000
MAX_REDIRECTS = 5
SILENCE_SECONDS = 30.0
REPLY_SECONDS = 120.0
RETRY_PAUSES = (0.5, 2.0, 5.0)
MAX_WAIT_SECONDS = 10  # a rate limit that ends sooner is waited out

_LOOPBACK = re.compile(r"localhost|127(?:\.\d+){3}|::1")
_PASSING = (500, 502, 503, 504)
_MAYBE_MADE = "; the change may have been made, and running again is safe"

Query = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class _Reply:
    head: httpx.Response
    text: str


class Client:
    """Talks to one site's API. Paths start at the API's root, and only that origin ever sees the token."""

    def __init__(self, site: Site, headers: Mapping[str, str]) -> None:
        if not re.fullmatch(r"(?:\w+ [!-~]+)?", site.authorization):
            raise ForgeError(f"the token for {site.host} has a space or a character that is not ASCII")
        self._site, self._headers = site, {"User-Agent": "difflore", "Accept": "application/json", **headers}
        self._http: httpx.Client | None = None

    def close(self) -> None:
        if self._http:
            self._http.close()
        self._http = None

    def get(self, path: str, query: Query | None = None) -> Any:
        return self._json(self._request("GET", self._url(path, query)))

    def text(self, path: str, accept: str = "text/plain") -> str:
        return self._request("GET", self._url(path), accept=accept).text

    def ask(self, url: str, body: object) -> Any:
        """A POST that changes nothing, such as a GraphQL query."""
        return self._json(self._request("POST", httpx.URL(url), body))

    def write(self, method: str, path: str, body: object = None) -> None:
        """Make a change. It is sent again only where the forge cannot have acted on it."""
        if not self._site.authorization:
            raise ReadOnlyError(f"writing to {self._site.host} needs a token; set {self._site.variables}", 401)
        self._request(method, self._url(path), body, writes=True)

    def pages(self, path: str, query: Query | None = None) -> Iterator[Any]:
        """Yield the items of a list, fetching each page when it is needed."""
        url = self._url(path, query)
        seen: set[httpx.URL] = set()
        while url not in seen and len(seen) < MAX_PAGES:
            seen.add(url)
            reply = self._request("GET", url)
            items, following = self._json(reply), reply.head.links.get("next", {}).get("url")
            if isinstance(items, dict):
                items, following = items["values"], items.get("next")
            yield from items or ()
            if not following:
                return
            # Only the query counts: behind a proxy, servers name hosts that are not theirs to name.
            url = reply.head.url.copy_merge_params(httpx.QueryParams(following.partition("?")[2]))
        raise ForgeError(f"{self._site.host} sent pages without end")

    def _url(self, path: str, query: Query | None = None) -> httpx.URL:
        try:
            return httpx.URL(self._site.api + path, params=query)
        except httpx.InvalidURL as error:
            raise ForgeError(f"cannot ask {self._site.host}: {error}") from None

    def _request(
        self, method: str, url: httpx.URL, body: object = None, *, accept: str = "", writes: bool = False
    ) -> _Reply:
        pauses = iter(RETRY_PAUSES)
        while True:
            wait = 0.0
            try:
                reply = self._follow(method, url, body, accept)
            except (httpx.HTTPError, httpx.InvalidURL, OSError, ImportError, ValueError) as cause:
                unsent = isinstance(cause, httpx.ConnectError | httpx.ConnectTimeout)
                error = ForgeError(f"{self._site.host} {self._trouble(cause)}{_MAYBE_MADE * (writes and not unsent)}")
                again = isinstance(cause, httpx.TransportError) and (unsent or not writes)
            else:
                if reply.head.is_success:
                    return reply
                error = self._refusal(reply, writes)
                again = error.status in _PASSING and not writes
                if isinstance(error, RateLimitError):
                    wait = error.retry_at - time.time()
                    again = wait <= MAX_WAIT_SECONDS
            if not again or (pause := next(pauses, None)) is None:
                raise error
            time.sleep(max(pause, wait))

    def _follow(self, method: str, url: httpx.URL, body: object, accept: str) -> _Reply:
        home = httpx.URL(self._site.api)
        # What is meant for this machine must not go through a proxy.
        self._http = self._http or httpx.Client(trust_env=not _LOOPBACK.fullmatch(home.host))
        headers = self._headers | ({"Accept": accept} if accept else {})
        headers |= {} if body is None else {"Content-Type": "application/json"}
        headers |= {"Authorization": self._site.authorization} if self._site.authorization else {}
        content = None if body is None else json.dumps(body)
        for _ in range(MAX_REDIRECTS + 1):
            if _origin(url) != _origin(home):
                headers.pop("Authorization", None)
            self._http.cookies.clear()
            with self._http.stream(method, url, headers=headers, content=content, timeout=SILENCE_SECONDS) as head:
                if not head.has_redirect_location:
                    return _Reply(head, self._read(head))
            previous, url = url, url.join(head.headers["Location"])
            keeps_method = method == "GET" or (head.status_code in (307, 308) and _origin(url) == _origin(home))
            if not keeps_method or url.scheme not in ("https", previous.scheme):
                raise ForgeError(f"{self._site.host} redirects to {url.scheme}://{url.host}; use the present address")
        raise ForgeError(f"{self._site.host} redirects more than {MAX_REDIRECTS} times")

    def _read(self, head: httpx.Response) -> str:
        data, deadline = bytearray(), time.monotonic() + REPLY_SECONDS
        for chunk in head.iter_bytes():
            data += chunk
            if len(data) > MAX_REPLY_BYTES:
                raise TooLargeError(f"{self._site.host} sent more than {MAX_REPLY_BYTES >> 20} MiB in one reply")
            if time.monotonic() > deadline:
                raise ForgeError(f"{self._site.host} did not finish a reply within {REPLY_SECONDS:g} s")
        return data.decode(errors="replace")

    def _json(self, reply: _Reply) -> Any:
        try:
            return json.loads(reply.text)
        except (ValueError, RecursionError):
            raise ForgeError(f"{self._site.host} did not answer with JSON; is it behind a sign-in page?") from None

    def _trouble(self, cause: Exception) -> str:
        if isinstance(cause, httpx.TimeoutException):
            return f"did not answer within {SILENCE_SECONDS:g} s"
        cut = isinstance(cause, httpx.ReadError | httpx.WriteError | httpx.RemoteProtocolError)
        return "cut the connection" if cut else f"cannot be reached ({self._quoted(str(cause))})"

    def _refusal(self, reply: _Reply, writes: bool) -> ForgeError:
        site, status, said = self._site, reply.head.status_code, self._quoted(_complaint(reply.text))
        advice = "" if site.authorization else f"; for a token, set {site.variables}"
        if (wait := _rate_limit(reply.head, said)) is not None:
            at = time.time() + wait
            when = f"in {math.ceil(wait / 60)} min, at {time.strftime('%H:%M', time.gmtime(at + 59))} UTC"
            return RateLimitError(f"the rate limit of {site.host} is used up: try again {when}{advice}", at)
        answer = f"{site.host} answered {status}{f' ({said})' if said else ''} for {reply.head.url.path}"
        if status == 401 and site.authorization:
            return ForgeError(f"{site.host} refused the token (401); check {site.variables}", status)
        if writes and status in (403, 404):  # forges hide what a token may not touch behind 404
            return ReadOnlyError(f"the token may not write here: {self._quoted(answer, 400)}", status)
        ending = advice if status in (401, 403, 404) else _MAYBE_MADE * (writes and status >= 500)
        return ForgeError(self._quoted(answer, 400) + ending, status)

    def _quoted(self, text: str, length: int = 200) -> str:
        secret = self._site.authorization.partition(" ")[2]
        return " ".join((text.replace(secret, "[token]") if secret else text).split())[:length]


def _origin(url: httpx.URL) -> tuple[str, bytes]:
    return url.scheme, url.netloc


def _complaint(text: str) -> str:
    with suppress(ValueError, RecursionError, AttributeError):
        reply = json.loads(text)
        said = reply.get("message") or reply.get("error") or ""
        return str(said.get("message", said) if isinstance(said, dict) else said)
    return ""


def _rate_limit(head: httpx.Response, said: str) -> float | None:
    """The seconds to wait, if a refusal is a rate limit. GitHub answers 403 to these as to a lack of rights."""
    after = head.headers.get("Retry-After", "")
    spent = "0" in (head.headers.get("X-RateLimit-Remaining"), head.headers.get("RateLimit-Remaining"))
    if head.status_code != 429 and not (head.status_code == 403 and (after or spent or "rate limit" in said.lower())):
        return None
    reset = head.headers.get("X-RateLimit-Reset") or head.headers.get("RateLimit-Reset") or ""
    wait = 60.0
    with suppress(ValueError, OverflowError):
        if after:
            wait = float(int(after)) if after.isdecimal() else parsedate_to_datetime(after).timestamp() - time.time()
        elif spent:
            wait = int(reset) - time.time()
    return min(max(wait, 0), 86_400)
