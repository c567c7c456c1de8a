"""Run the command line while the machine lets it down. Each fault is a real one, confined to the child process."""

import os
import stat
import subprocess
import sys
from contextlib import contextmanager

from conftest import Result

_START = """
import resource, signal, sys
sys.dont_write_bytecode = True
from difflore.cli.main import main
{fault}
sys.exit(main())
"""


def _run(fault, args, *, wrapper=(), stdin=b"", env=None, timeout=120):
    command = [*wrapper, sys.executable, "-c", _START.format(fault=fault), *map(str, args)]
    done = subprocess.run(command, input=stdin, capture_output=True, env=os.environ | (env or {}), timeout=timeout)
    result = Result(done)
    assert "Traceback" not in result.err, result.err
    return result


def _limit(name, value):
    return f"resource.setrlimit(resource.RLIMIT_{name}, ({value}, {value}))\n"


def on_full_disk(room, *args, **options):
    """No file can grow past `room` bytes."""
    return _run(_limit("FSIZE", room), args, **options)


def killed_writing(after, *args, **options):
    """The process dies, with no clean-up, inside the write that takes a file past `after` bytes."""
    fault = _limit("FSIZE", after) + _limit("CORE", 0) + "signal.signal(signal.SIGXFSZ, signal.SIG_DFL)"
    return _run(fault, args, **options)


def capped(*args, mebibytes=1024, cpu_seconds=60, **options):
    """Under a cap on memory and on CPU time."""
    return _run(_limit("DATA", mebibytes << 20) + _limit("CPU", cpu_seconds), args, **options)


@contextmanager
def _unwritable(folder):
    modes = {path: path.stat().st_mode for path in (folder, *folder.rglob("*")) if not path.is_symlink()}
    for path, mode in modes.items():
        path.chmod(mode & ~(stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))
    try:
        yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


def read_only(folder, *args, **options):
    """Nothing under `folder` can be written. Root gives up its right to ignore that."""
    wrapper = ("setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override") if os.geteuid() == 0 else ()
    with _unwritable(folder):
        return _run("", args, wrapper=wrapper, **options)
