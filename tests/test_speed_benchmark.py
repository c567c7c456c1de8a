"""The speed benchmark runs and reports. No test asserts a time."""

import json
import subprocess
import sys
from pathlib import Path

from histories import import_history

ROOT = Path(__file__).parents[1]


def tables(text):
    blocks = (block.splitlines() for block in text.split("\n\n") if block.startswith("|"))
    return [[[cell.strip() for cell in line.split("|")[1:-1]] for line in lines] for lines in blocks]


def test_a_quick_run_times_each_interface_and_only_reads_the_clone(tmp_path, monkeypatch):
    repo = import_history(tmp_path / "clone", [(f"Add part {n}", f"part{n}.py", f"n = {n}\n") for n in range(25)])

    def files():
        return {path: path.stat().st_mtime_ns for path in repo.path.rglob("*")}

    before, raw = files(), tmp_path / "raw.json"
    (settings := tmp_path / "gitconfig").write_text("[not a setting")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))
    command = [sys.executable, "-m", "benchmarks.speed", repo.path, "describe", "hook", "--quick", "--json", raw]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert files() == before

    (head, _, *rows), (_, _, *targets) = tables(done.stdout)
    assert head == ["feature", "interface", "size", "seconds", "times the first peer", "growth", "peak MB"]
    assert rows[0][:3] == ["**describe**", "*`import numpy`*", "2 → 20 commits"]
    assert [row[1] for row in rows[1:4]] == ["CLI", "library", "HTTP"]
    for *_, seconds, ratio, growth, peak in rows[1:4]:
        assert [len(cell.split(" → ")) for cell in (seconds, ratio, peak)] == [2, 2, 2]
        assert float(growth) >= 0
    assert [row[0] for row in rows[4:]] == ["**idle hook**", "", "", ""]
    assert {row[0].partition(":")[0] for row in targets} == {
        "The hook starts no Python",
        "Time for ten times the input",
        "Peak memory",
    }
    assert {row[-1] for row in targets} <= {"met", "**missed**"}

    saved = json.loads(raw.read_text())["rows"]
    assert len(saved) == len(rows)
    assert all(len(size["seconds"]) == 1 and size["peak_mb"] > 0 for row in saved for size in row["sizes"])


def test_verdicts_follow_the_samples_and_replace_the_manuals_results(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks.speed.cases import Results, Row, Samples, Target
    from benchmarks.speed.report import END, MANUAL, START, render, write_manual

    def row(name, small, large, peak=50, target=None):
        sizes = [Samples(3, [small], peak_mb=50), Samples(30, [large], peak_mb=peak)]
        return Row("job", name, "commits", False, name == "floor", target, sizes)

    rows = [
        row("floor", 1, 300, peak=900),
        row("quick", 1, 1.5, target=Target("Long", "floor", 1 / 150, size=-1)),
        row("slow", 5, 65, peak=501, target=Target("Short", "floor", 4)),
        row("alone", 1, 2, target=Target("Absent", "rival", 2)),
    ]
    text = render(Results(rows, not_installed=["rival"]), "a clone")
    assert tables(text)[1][2:] == [
        ["Long", "1/150 of floor", "1/200", "met"],
        ["Short", "4 times floor", "5 times", "**missed**"],
        ["Absent", "2 times rival", "", "not measured"],
        ["Time for ten times the input", "12 times", "13 (job: slow)", "**missed**"],
        ["Peak memory", "500 MB", "501 (job: slow)", "**missed**"],
    ]
    assert text.endswith("not installed: rival.")

    (page := tmp_path / "speed.md").write_bytes(MANUAL.read_bytes())
    old = page.read_text(encoding="utf-8")
    write_manual(text, page)
    assert page.read_text(encoding="utf-8") == f"{old.split(START)[0]}{START}\n\n{text}\n\n{END}{old.split(END)[1]}"
