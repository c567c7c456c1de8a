"""Replay history to measure the precision and recall of `difflore docs`.

python benchmarks/docs.py replay -o DIR CLONE...   # writes findings and later fixes, to be judged
python benchmarks/docs.py score -o DIR             # joins them with the verdicts in docs-verdicts.tsv
"""

import argparse
import csv
import json
import random
import re
from dataclasses import asdict
from pathlib import Path

from docs_truth import Fix, later_fixes

import difflore
from difflore.change import Change
from difflore.sources.git import Repository
from difflore.sources.history import with_diffs
from difflore.tasks.docs.check import check_changes
from difflore.tasks.docs.project import Project, Reader

VERDICTS = Path(__file__).with_name("docs-verdicts.tsv")


def stale_by_commit(repo: Repository, commits: list[str]) -> dict[str, list[difflore.Finding]]:
    """One reader screens the commits cheaply. What is reported comes from the public function."""
    reader, found = Reader(repo), {}
    for change in with_diffs(repo, [Change(commit) for commit in commits]):
        if change.files and check_changes([change], Project(reader, change.id), undocumented=False):
            found[change.id] = difflore.docs(change.id, repo=repo.path, undocumented=False)
    return found


def is_found(fix: Fix, findings: list[difflore.Finding]) -> bool:
    """A path or a dotted key counts for each of its parts, on the page that was fixed."""
    symbols = [each.symbol.lstrip("-") for each in findings if each.path == fix.page]
    return any(fix.word in (*symbol.split("/"), *re.split("[./]", symbol)) for symbol in symbols)


def replay(clone: Path, count: int, folder: Path) -> None:
    repo, name = Repository(clone), f"{clone.parent.name}/{clone.name}"
    commits = repo.run("rev-list", "--first-parent", "--reverse", f"-{count + 1}", "HEAD").split()
    found = stale_by_commit(repo, commits[1:])
    by_symbol: dict[str, list[dict[str, object]]] = {}
    for commit, findings in found.items():
        for each in findings:
            by_symbol.setdefault(each.symbol, []).append({"repo": name, "commit": commit, **asdict(each)})
    fixes: dict[str, dict[str, object]] = {}
    for fix in later_fixes(repo, commits):
        row = fixes.setdefault(fix.word, {"repo": name, **asdict(fix), "found": False})
        row["found"] = row["found"] or is_found(fix, found.get(fix.removed_in, []))
    result = {
        "commits": len(commits) - 1,
        "failing": sum(map(bool, found.values())),
        "findings": [random.Random(symbol).choice(places) for symbol, places in by_symbol.items()],
        "fixes": list(fixes.values()),
    }
    (folder / f"{name.replace('/', '+')}.json").write_text(json.dumps(result))
    print(f"{name}: {result['commits']} commits, {len(by_symbol)} names, {len(fixes)} later fixes", flush=True)


def shuffled_findings(results: list[dict]) -> list[dict]:
    """One place for each name of each repository. A name keeps its rank when others come and go."""
    findings = (each for result in results for each in result["findings"])
    return sorted(findings, key=lambda each: random.Random(f"{each['repo']} {each['symbol']}").random())


def score(folder: Path) -> None:
    results = [json.loads(path.read_text()) for path in sorted(folder.glob("*.json"))]
    with VERDICTS.open(newline="") as file:
        verdicts = {
            (row["set"], row["repo"], row["name"]): row["right"] == "1" for row in csv.DictReader(file, delimiter="\t")
        }
    findings = shuffled_findings(results)
    commits, failing = (sum(result[key] for result in results) for key in ("commits", "failing"))
    print(f"{commits} commits, {failing} with stale references, {len(findings)} distinct names")
    for sample in sorted({key[0] for key in verdicts} - {"fix"}):
        judged = [verdicts[key] for each in findings if (key := (sample, each["repo"], each["symbol"])) in verdicts]
        print(f"precision, {sample}: {sum(judged)} of {len(judged)}")
    fixes = [each for result in results for each in result["fixes"]]
    real = [each for each in fixes if verdicts.get(("fix", each["repo"], each["word"]))]
    for title, rows in (("every word that left code and then docs", fixes), ("those judged outdated names", real)):
        print(f"recall, {title}: {sum(each['found'] for each in rows)} of {len(rows)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=("replay", "score"))
    parser.add_argument("clones", nargs="*", type=Path, help="each at OWNER/NAME")
    parser.add_argument("--commits", type=int, default=2500, help="how many recent first-parent commits to replay")
    parser.add_argument("-o", dest="folder", type=Path, default=Path("docs-replay"))
    args = parser.parse_intermixed_args()
    if args.job == "score":
        score(args.folder)
    else:
        args.folder.mkdir(parents=True, exist_ok=True)
        for clone in args.clones:
            replay(clone.absolute(), args.commits, args.folder)


if __name__ == "__main__":
    main()
