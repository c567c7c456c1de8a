import re

import pytest

from difflore import DiffloreError, files
from difflore.config import Config, load_config
from difflore.sources.git import Repository
from difflore.sources.targets import read_targets


def test_nearest_settings_inside_the_repository_win(repo):
    (repo.path.parent / "difflore.toml").write_text('ignore = ["outside"]')
    repo.stage({"sub/pyproject.toml": "mid-edit ["})
    assert load_config(repo.path / "sub") == Config()
    repo.stage({"pyproject.toml": '[tool.difflore]\nignore = ["project"]'})
    assert load_config(repo.path / "sub").ignore == ("project",)
    repo.stage({"difflore.toml": 'ignore = "own"'})
    assert load_config(repo.path / "sub").ignore == ("own",)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_as_people_save_them(repo, encoding):
    (repo.path / "difflore.toml").write_bytes('[Message]\r\nmax-length = 50\r\nstyle = "NumPy"\r\n'.encode(encoding))
    message = load_config(repo.path).message
    assert (message.max_length, message.style) == (50, "numpy")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("ignore = [", "is not valid TOML"),
        ("ignores = []", "unknown setting 'ignores'; known are ignore"),
        ("ignore = [1]", "'ignore' must be text"),
        ("message = 1", "message must be a table"),
        ("message.style = 'loud'", "'message.style' must be one of auto"),
        ("message.max_length = true", "'message.max_length' must be a whole number"),
        ("message.max_length = -1", "must not be negative"),
        ("message.max_length = 5", "message.max_length must be from 30 to 100"),
    ],
)
def test_wrong_settings_are_named(repo, text, problem):
    repo.stage({"difflore.toml": text})
    with pytest.raises(DiffloreError, match=re.escape(problem)):
        load_config(repo.path)


def test_ignored_files_are_dropped(repo):
    names = ["a.py", "deep/er/key.pem", "private/a.py", "public.pem"]
    repo.commit("Start", dict.fromkeys(names, "1\n"))
    repo.stage({"difflore.toml": 'ignore = ["/private/", "*.pem", "!public.pem"]'})
    (change,) = read_targets(["HEAD"], Repository(repo.path / "deep"))
    assert [file.path for file in change.files] == ["a.py", "public.pem"]


def test_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "kept"
    path.write_text("old")
    path.chmod(0o755)
    with pytest.raises(UnicodeError):
        files.write_text(path, "\ud800")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
    files.write_text(path, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o755)


def test_size_limit(tmp_path):
    (tmp_path / "large").write_bytes(b"x" * (2**20 + 1))
    with pytest.raises(DiffloreError, match="over the limit of 1 MiB"):
        files.read_text(tmp_path / "large", limit=2**20)
