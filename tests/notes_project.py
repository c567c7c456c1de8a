"""A small released project, and the moves that maintainers make in it."""

from itertools import count

import pytest
from conftest import Repo

import difflore


class Project(Repo):
    """Every commit is a minute after the last, as no real history is written in one second."""

    def __init__(self, path, monkeypatch=None):
        super().__init__(path)
        self.monkeypatch, self.clock = monkeypatch, count()

    def git(self, *args):
        if self.monkeypatch:
            date = f"{1_750_000_000 + 60 * next(self.clock)} +0000"
            self.monkeypatch.setenv("GIT_AUTHOR_DATE", date)
            self.monkeypatch.setenv("GIT_COMMITTER_DATE", date)
        return super().git(*args)

    def work(self, message, path=None):
        """Commit a file of its own, so that no branches conflict."""
        number = next(self.clock)
        return self.commit(message, {path or f"src/part{number}.py": f"value = {number}\n"})

    def branch(self, name, *messages):
        """Make a branch of commits, and come back."""
        self.git("switch", "-qc", name)
        ids = [self.work(message) for message in messages]
        self.git("switch", "-q", "-")
        return ids

    def pull(self, number, title, *messages, branch=None):
        branch = branch or f"topic-{number}"
        self.branch(branch, *(messages or [title]))
        return self.merge(branch, f"Merge pull request #{number} from someone/{branch}\n\n{title}")

    def notes(self, *args, **options):
        return difflore.notes(*args, repo=self.path, **options)

    def release(self, **options):
        (release,) = self.notes(**options or {"unreleased": True})
        return release

    def titles(self, **options):
        return [entry.title for entry in self.release(**options).entries]

    def reasons(self, **options):
        return [each.reason for each in self.release(**options).omitted]

    def text(self, **style):
        return difflore.render_notes(self.notes(), **style)

    def next_version(self, **options):
        return difflore.bumped_version(repo=self.path, **options)


@pytest.fixture
def project(repo, monkeypatch):
    made = Project(repo.path, monkeypatch)
    made.work("feat: read tables")
    made.git("tag", "v1.0.0")
    return made
