"""Long histories, made quickly."""

import subprocess

from conftest import Repo


def import_history(path, commits):
    """Make a repository from (message, file, text) triples, oldest first."""
    repo, stream = Repo.create(path), []
    for clock, (message, name, text) in enumerate(commits, 1_700_000_000):
        stream += [
            f"commit refs/heads/main\ncommitter Sample <sample@example.com> {clock} +0000\n",
            f"data {len(message.encode())}\n{message}\nM 100644 inline {name}\ndata {len(text.encode())}\n{text}\n",
        ]
    subprocess.run(["git", "-C", path, "fast-import", "--quiet"], input="".join(stream).encode(), check=True)
    return repo
