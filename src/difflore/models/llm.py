"""A client for an OpenAI-compatible chat endpoint that the user chose. A repository's settings never reach here."""

import json
import os
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from difflore.errors import DiffloreError, UsageError
from difflore.schema import build, read_toml

MAX_REPLY_BYTES = 2**20

_LOOPBACK = re.compile(r"localhost|127(?:\.\d+){3}|::1")
_THINKING = re.compile(r"\A.*</think>|<think>.*", re.DOTALL)
_TUNING = re.compile(r"max_tokens|temperature")


class LLMError(DiffloreError):
    """The endpoint gave no answer. The message never holds the key."""


@dataclass(frozen=True, slots=True)
class LLM:
    """An endpoint: `url` is what comes before `/chat/completions`, and `timeout` is in seconds."""

    url: str = field(repr=False)
    model: str = ""
    key: str = field(default="", repr=False)
    timeout: float = 30
    max_tokens: int = 400

    def __post_init__(self) -> None:
        if not _is_web_address(self.url):
            raise UsageError("the LLM's address must look like http://localhost:11434/v1, with no user or password")
        if not re.fullmatch(r"[!-~]*", self.key):
            raise UsageError("the LLM's key has a space or a character that is not ASCII")
        if not 0 < self.timeout <= 3600:
            raise UsageError("the LLM's timeout must be more than 0 and at most 3600 seconds")

    @property
    def name(self) -> str:
        return f"the LLM at {urlsplit(self.url).netloc}"

    def ask(self, instructions: str, material: str, examples: Iterable[tuple[str, str]] = ()) -> str:
        """Return the model's answer, without its reasoning, or raise LLMError. Examples pair material with answers."""
        turns = [turn for example in examples for turn in zip(("user", "assistant"), example, strict=True)]
        messages = [
            {"role": role, "content": text} for role, text in [("system", instructions), *turns, ("user", material)]
        ]
        request: dict[str, object] = {"messages": messages, **({"model": self.model} if self.model else {})}
        deadline = time.monotonic() + self.timeout
        status, reply = self._post(request | {"temperature": 0, "max_tokens": self.max_tokens}, deadline)
        if status == 400 and _TUNING.search(_complaint(reply)):  # hosted reasoning models refuse both
            status, reply = self._post(request, deadline)
        if status != 200:
            raise LLMError(f"{self.name} answered {status}{self._explain(status, reply)}")
        try:
            choice = reply["choices"][0]
            text = _THINKING.sub("", choice["message"]["content"] or "")
            if choice.get("finish_reason") == "length":
                text = text.rpartition("\n")[0]  # the last line stops in the middle
                if not text.strip():
                    raise LLMError(f"{self.name} ran out of tokens before it finished a line; raise max_tokens")
        except (KeyError, IndexError, TypeError) as error:
            raise LLMError(f"{self.name} did not answer with a chat completion") from error
        return self._without_key(text).strip()

    def _post(self, request: dict[str, object], deadline: float) -> tuple[int, Any]:
        import httpx

        parts = urlsplit(self.url)
        path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        late = LLMError(f"{self.name} did not answer within {self.timeout:g} s")
        data = bytearray()
        try:
            with httpx.stream(
                "POST",
                parts._replace(path=f"{path}/chat/completions").geturl(),
                content=json.dumps(request),
                headers={"Content-Type": "application/json"}
                | ({"Authorization": f"Bearer {self.key}"} if self.key else {}),
                timeout=max(deadline - time.monotonic(), 0.001),
                follow_redirects=False,
                # What is meant for this machine must not go through a proxy.
                trust_env=not _LOOPBACK.fullmatch(parts.hostname or ""),
            ) as response:
                for chunk in response.iter_bytes():
                    data += chunk
                    if time.monotonic() > deadline:
                        raise late
                    if len(data) > MAX_REPLY_BYTES:
                        raise LLMError(f"{self.name} sent more than {MAX_REPLY_BYTES >> 20} MiB")
        except httpx.TimeoutException:
            raise late from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ImportError, ValueError) as error:
            raise LLMError(f"{self.name} cannot be reached ({self._without_key(str(error))})") from None
        try:
            return response.status_code, json.loads(data)
        except (ValueError, RecursionError):
            return response.status_code, None

    def _explain(self, status: int, reply: Any) -> str:
        if 300 <= status < 400:
            return " (a redirect, which is never followed)"
        if status in (401, 403):  # services quote parts of a key that they refuse
            return " (check the key)"
        said = " ".join(self._without_key(_complaint(reply)).split())[:200]
        return f" ({said})" if said else ""

    def _without_key(self, text: str) -> str:
        # Local servers take a placeholder such as "x" or "ollama", which is no secret and may be part of any answer.
        return text.replace(self.key, "[key]") if len(self.key) > 6 else text


# What a task's `llm` may be: an endpoint, False for none, or None for the user's own setting.
LLMChoice = LLM | Literal[False] | None


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return (
            parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and "@" not in parts.netloc
        )
    except ValueError:
        return False


def _complaint(reply: Any) -> str:
    error = reply.get("error", "") if isinstance(reply, dict) else ""
    return str(error.get("message", "") if isinstance(error, dict) else error)


@dataclass(frozen=True, slots=True)
class _Table:
    url: str = ""
    model: str = ""
    key_env: str = ""
    timeout: float = 30
    max_tokens: int = 400


@dataclass(frozen=True, slots=True)
class _UserConfig:
    llm: _Table = _Table()


def user_config_path() -> Path | None:
    """Only an absolute folder counts: a relative one would lie inside whatever repository is open."""
    folders = (os.environ.get("XDG_CONFIG_HOME", ""), os.path.expanduser("~/.config"))  # noqa: PTH111 (never raises)
    return next((Path(folder, "difflore", "config.toml") for folder in folders if Path(folder).is_absolute()), None)


def user_llm(url: str = "", model: str = "") -> LLM | None:
    """Return the endpoint that the arguments, the environment or the user's own config name, in that order."""
    path = user_config_path()
    table = build(_UserConfig, read_toml(path), path).llm if path and os.path.isfile(path) else _Table()  # noqa: PTH113
    url = url or _variable("URL") or table.url
    if not url:
        return None
    if url != table.url:  # the config's key and model belong to the config's endpoint
        table = replace(table, model="", key_env="")
    try:
        timeout = float(_variable("TIMEOUT") or table.timeout)
    except ValueError as error:
        raise UsageError("DIFFLORE_LLM_TIMEOUT must be a number of seconds") from error
    key = os.environ.get(table.key_env, "").strip() or _variable("KEY")
    return LLM(url, model or _variable("MODEL") or table.model, key, timeout, table.max_tokens)


def _variable(name: str) -> str:
    return os.environ.get(f"DIFFLORE_LLM_{name}", "").strip()
