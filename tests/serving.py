"""A real `difflore serve` in a process of its own, on a free loopback port."""

import os
import signal
import subprocess
import sys
import tempfile

import httpx
from conftest import AFTER, BEFORE, Repo


class Server:
    def __init__(self, folder, *args, env=None):
        self.command = [sys.executable, "-m", "difflore", "-C", str(folder), "serve", *map(str, args)]
        self.env, self.port = os.environ | (env or {}), 0

    def start(self):
        """After a kill, start again on the same port."""
        self.log = tempfile.TemporaryFile("w+")  # noqa: SIM115
        command = [*self.command, "--port", str(self.port)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=self.log, text=True, env=self.env)
        line = self.process.stdout.readline()
        assert line.startswith("Serving at http://127.0.0.1:"), self.stop()
        self.url = line.split()[2]
        self.port = httpx.URL(self.url).port
        self.client = httpx.Client(base_url=self.url, timeout=60, trust_env=False)
        return self

    def stop(self, how=signal.SIGINT):
        """Return what it wrote to stderr."""
        self.process.send_signal(how)
        self.process.communicate(timeout=60)
        with self.log:
            self.log.seek(0)
            return self.log.read()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.client.close()
        assert self.stop() == ""
        assert self.process.returncode == 0

    def get(self, path, /, **query):
        response = self.client.get(path, params=query)
        assert response.status_code == 200, response.text
        return response.json()

    def post(self, path, /, **body):
        response = self.client.post(path, json=body)
        assert response.status_code == 200, response.text
        return response.json()


def make_shop(path):
    """A release, and after it a feature, a page and a fix."""
    repo = Repo.create(path)
    repo.commit("Start the shop", BEFORE)
    repo.git("tag", "v1.0.0")
    repo.commit("feat: add discounts", AFTER)
    repo.commit("Explain how to install", {"README.md": "# Shop\n\nInstall it with pip.\n"})
    fixed = AFTER["shop/cart.py"].replace("sum(items)", "sum(items or [])")
    repo.commit("Fix a crash on an empty cart\n\nThe total of None raised.", {"shop/cart.py": fixed})
    return repo
