"""Blind judging of the writer's drafts, with the authors' own subjects mixed in as a control.

    python benchmarks/judge_drafts.py sheets recipes/message-dev.tsv --clones CLONES --out DIR
    python benchmarks/judge_drafts.py tally --out DIR

`sheets` writes DIR/sheet-NN.txt for the commits with the lowest ids: each diff, and its subjects shuffled and numbered.
A judge who has not seen DIR/key.json writes DIR/grades-NN.txt with a line `NUMBER good|vague|false` for each subject.
docs/writer.md defines the grades.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path

from difflore.change import Change
from difflore.diffs.account import account_of
from difflore.diffs.edits import by_weight
from difflore.sources.tables import read_rows
from difflore.tasks.writing.subjects import draft_subjects
from difflore.training.scoring.sets import changes_of
from difflore.training.scoring.subjects import author_subject

PER_SHEET = 20
DIFF_CHARACTERS = 4200
GRADES = ("good", "vague", "false")


def show(change: Change) -> str:
    """Every file's name, and as much of the weightiest files' hunks as a judge can read."""
    files = by_weight(change.files)
    paths = [" -> ".join(filter(None, (file.old_path, file.path))) for file in files[:15]]
    parts = [f"FILE {f.status} {path} +{f.added} -{f.removed}\n" for f, path in zip(files, paths, strict=False)]
    room = DIFF_CHARACTERS
    for index, file in enumerate(files[:6]):
        text = "".join(
            f"@@ {hunk.heading}\n" + "".join(f"{line[:170]}\n" for line in hunk.lines) for hunk in file.hunks
        )
        share = room if index == len(files) - 1 else int(room * 0.6)
        parts[index] += text if len(text) <= share else f"{text[:share]} [cut]\n"
        room -= min(len(text), share)
    return "".join(parts) + (f"and {len(files) - 15} more files\n" if len(files) > 15 else "")


def write_sheets(cases: list[tuple[Change, dict[str, str]]], out: Path) -> None:
    """Write sheets for changes, each with a subject by system. Equal subjects are judged once."""
    out.mkdir(parents=True, exist_ok=True)
    rng, key = random.Random(0), []
    for start in range(0, len(cases), PER_SHEET):
        lines = []
        for change, subjects in cases[start : start + PER_SHEET]:
            plain = {system: subject[:1].lower() + subject[1:] for system, subject in subjects.items()}
            distinct = sorted(set(plain.values()))
            lines.append(f"===== CHANGE\n{show(change)}SUBJECTS")
            for subject in rng.sample(distinct, len(distinct)):
                key.append({"id": change.id, "subject": subject, "systems": [s for s in plain if plain[s] == subject]})
                lines.append(f"{len(key)}. {subject}")
        (out / f"sheet-{start // PER_SHEET:02}.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    (out / "key.json").write_text(json.dumps(key))


def read_grades(out: Path) -> list[dict]:
    lines = (line.split() for path in out.glob("grades-*.txt") for line in path.read_text().splitlines() if line)
    grades = {int(number.rstrip(".")): grade for number, grade in lines}
    return [entry | {"grade": grades[n]} for n, entry in enumerate(json.loads((out / "key.json").read_text()), 1)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=("sheets", "tally"))
    parser.add_argument("commits", nargs="?")
    parser.add_argument("--clones", type=Path)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    if args.step == "sheets":
        rows = sorted(read_rows(args.commits), key=lambda row: row.required("sha"))[: args.count]
        cases = [
            (change, {"difflore": draft_subjects(account_of(change.files))[0], "author": author_subject(change)})
            for change in changes_of(rows, args.clones, headings=True)
        ]
        write_sheets(cases, args.out)
        return
    graded = read_grades(args.out)
    for system in sorted({system for entry in graded for system in entry["systems"]}):
        counts = Counter(entry["grade"] for entry in graded if system in entry["systems"])
        print(system, *(f"{grade} {counts[grade] / counts.total():.1%}" for grade in GRADES), sep="\t")


if __name__ == "__main__":
    main()
