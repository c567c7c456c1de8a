"""A small history whose messages say little, for the tests of search."""

import difflore

RETRY = """def send(socket, data):
    for attempt in range(3):
        try:
            return socket.write(data)
        except ConnectionResetError:
            retry_later(attempt)
"""
CHANGES = {
    "start": ("start", {"net/client.py": "def send(socket, data):\n    return socket.write(data)\n"}),
    "retry": ("fix", {"net/client.py": RETRY}),
    "theme": ("wip", {"ui/theme.css": "body { color: purple; font-family: serif; }\n"}),
    "login": ("more", {"auth/login.py": "def check(user, password):\n    return hash(password) == user.secret\n"}),
    "guide": ("update", {"docs/install.md": "Install the package with pip, inside a virtual environment.\n"}),
}


def fill(repo):
    """Commit the changes, and return their ids by name."""
    return {name: repo.commit(message, files) for name, (message, files) in CHANGES.items()}


def ids(repo, query="", **options):
    return [hit.id for hit in difflore.search(query, repo=repo.path, **options)]


def pull(repo, number, title, *commits):
    """Merge (message, files) pairs as a pull request. Return its id and theirs."""
    repo.git("checkout", "-q", "-b", f"topic{number}")
    inner = [repo.commit(message, files) for message, files in commits]
    repo.git("checkout", "-q", "main")
    return repo.merge(f"topic{number}", f"Merge pull request #{number} from fork/topic{number}\n\n{title}"), inner
