"""The LLM writer against a real llama.cpp server. Plain `pytest` does not collect this file; name it to run it.

It needs `llama-server` on the PATH, and downloads a 270 MB model unless LLAMA_GGUF names one.
"""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace

import httpx
import pytest
from commitlint import broken_rules
from conftest import HERE
from test_message import draft

from difflore import LLM

KEY = "sk-test-0123456789"


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    if not (model := os.environ.get("LLAMA_GGUF")):
        model = tmp_path_factory.mktemp("model") / "small.gguf"
        subprocess.run([sys.executable, HERE / "make-gguf", model], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--host", "127.0.0.1", "--port", str(port), "--api-key", KEY, "--ctx-size", "2048", "--threads", "1"]
    with subprocess.Popen(["llama-server", "--model", model, *options]) as server:
        try:
            wait_until_ready(server, f"http://127.0.0.1:{port}/health")
            yield LLM(f"http://127.0.0.1:{port}/v1", key=KEY, timeout=300, max_tokens=60)
        finally:
            server.kill()


def wait_until_ready(server, url):
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if httpx.get(url, trust_env=False).is_success:
                return
        time.sleep(0.2)
    pytest.fail("llama-server did not start")


def test_it_answers(llama):
    assert "Paris" in llama.ask("Answer briefly.", "What is the capital of France?")


def test_it_drafts_in_the_repositorys_style(staged, llama):
    message = draft(staged, llm=llama)
    assert (message.writer, message.incomplete) == ("llm", ())
    assert broken_rules(message.text) == []


def test_a_wrong_key_falls_back(staged, llama):
    message = draft(staged, llm=replace(llama, key="not-the-key"))
    assert message.writer == "built-in"
    assert "401" in message.incomplete[0]
