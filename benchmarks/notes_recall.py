"""Score `difflore notes` against maintainers' own changelogs.

    python benchmarks/notes_recall.py CLONE:CHANGELOG.md... [--releases 10] [--range A..B] [--show]

A cited change is a bullet of the changelog that names a pull request, an issue or a commit. It is found if an
entry of the same release holds a commit that the bullet leads to: one that it names, that names the same number,
that wrote the bullet, or that has the subject of a commit under `refs/pull/N` (fetch those first).
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import difflore
from difflore.sources.git import Commit, Repository
from difflore.tasks.notes.changelog import Changelog
from difflore.tasks.notes.release import Entry, Release
from difflore.tasks.notes.timeline import Span, Timeline

NUMBER = re.compile(r"(?:#|/pull/|/issues/)(\d+)\b")
COMMIT = re.compile(r"/commit/([0-9a-f]{7,40})")
FAILED = re.compile(r"\A\W*failed\b", re.IGNORECASE)
NEWS = re.compile(r"fix|added|feature|\bnew\b|doc|performance", re.IGNORECASE)


@dataclass
class Bullet:
    text: str
    heading: str

    @property
    def numbers(self) -> set[str]:
        return set(NUMBER.findall(self.text))


def bullets(lines: list[str]) -> Iterator[Bullet]:
    heading = ""
    for block in re.split(r"^(?= {0,2}[-*] |#+ )", "".join(lines), flags=re.MULTILINE):
        if block.startswith("#"):
            heading = block.partition("\n")[0]
        elif block.lstrip().startswith(("- ", "* ")) and (NUMBER.search(block) or COMMIT.search(block)):
            yield Bullet(" ".join(block.partition("\n\n[")[0].split()), heading)


def commits_of(entry: Entry, repo: Repository) -> list[Commit]:
    own = repo.commits(entry.includes or [entry.id])
    merged = (repo.log(each.parents[1], f"^{each.parents[0]}") for each in own if len(each.parents) > 1)
    return own + [commit for commits in merged for commit in commits]


def subject(commit: Commit) -> str:
    return commit.message.partition("\n")[0]


def authors_of_citations(repo: Repository, span: Span, file: str) -> dict[str, set[str]]:
    """Map each number to the commits that brought it into the changelog along with their own work."""
    found: dict[str, set[str]] = defaultdict(set)
    patches = repo.run("diff-tree", "--stdin", "-p", "-U0", "--format=%x00%H", "--", file, feed=span.commits)
    for patch in patches.split("\0")[1:]:
        old, new = (set(NUMBER.findall(" ".join(re.findall(rf"^\{mark}.*", patch, re.MULTILINE)))) for mark in "-+")
        for number in new - old if len(new - old) <= 3 else ():
            found[number].add(patch.split()[0])
    return found


def leads_to(bullet: Bullet, commits: list[Commit], pull_subjects: set[str], writers: dict[str, set[str]]) -> bool:
    ids = (*COMMIT.findall(bullet.text), *(id_ for number in bullet.numbers for id_ in writers[number]))
    return any(
        (ids and commit.id.startswith(ids))
        or bullet.numbers.intersection(NUMBER.findall(commit.message))
        or subject(commit) in pull_subjects
        for commit in commits
    )


def score(repo: Repository, release: Release, span: Span, file: str, cited: list[Bullet], show: bool) -> Counter[str]:
    held = {entry: commits_of(entry, repo) for entry in release.entries}
    everything, writers = repo.commits(span.commits), authors_of_citations(repo, span, file)
    counts: Counter[str] = Counter(entries=len(held), cited=len(cited))
    matched: dict[Entry, Bullet] = {}
    for bullet in cited:
        heads = [head for number in bullet.numbers if (head := repo.find(f"refs/pull/{number}/head"))]
        subjects = {subject(commit) for commit in repo.log("-20", *heads, f"^{span.head}")} if heads else set()
        hits = [entry for entry, commits in held.items() if leads_to(bullet, commits, subjects, writers)]
        traceable = leads_to(bullet, everything, subjects, writers)
        counts.update(found=int(bool(hits)), traceable=int(traceable))
        matched |= dict.fromkeys(hits, bullet)
        if show and not hits:
            print(f"  {'missed' if traceable else 'no trace'} in {release.version}: {bullet.text[:150]}")
    news = [entry for entry in held if entry.category in ("fix-bugs", "new-features")]
    buried = [entry for entry, bullet in matched.items() if entry.section == "other" and NEWS.search(bullet.heading)]
    for entry in buried if show else ():
        print(f"  buried in {release.version}: {entry.title} ({matched[entry].heading})")
    counts.update(matched=len(matched), news=len(news), buried=len(buried))
    counts.update(news_matched=sum(entry in matched for entry in news))
    return counts


def measure(clone: str, file: str, args: argparse.Namespace) -> Counter[str]:
    repo = Repository(clone)
    log = Changelog(repo.run("cat-file", "blob", f"HEAD:{file}"))
    outline = log.releases()
    wanted = args.range and {each.version for each in difflore.notes(args.range, repo=clone, cache=False)}
    total: Counter[str] = Counter()
    # What went out under a tag with no notes, such as a pre-release or a failed one, is told under the next.
    outline = [(heading, end) for heading, end in outline if not FAILED.search("".join(log.lines[heading.end : end]))]
    tags = [tag for tag in repo.run("tag").split() if any(heading.names(tag) for heading, _ in outline)]
    pattern = f"^(?:{'|'.join(map(re.escape, tags))})$"
    for span in Timeline(repo, repo.resolve("HEAD"), pattern).spans:
        name = span.tag.name if span.tag else None
        own = [log.lines[heading.end : end] for heading, end in outline if name and heading.names(name)]
        if not (own and span.previous) or (wanted and name not in wanted) or not (cited := list(bullets(own[0]))):
            continue
        (release,) = difflore.notes(repo=clone, tag=name, tag_pattern=pattern, cache=False)
        total.update(score(repo, release, span, file, cited, args.show), releases=1)
        if total["releases"] == args.releases and not wanted:
            break
    return total


def print_row(name: str, n: Counter[str]) -> None:
    def share(part: str, whole: str) -> str:
        return f"{n[part]}/{n[whole]} ({n[part] / max(n[whole], 1):.1%})"

    shares = (("found", "cited"), ("found", "traceable"), ("matched", "entries"), ("news_matched", "news"))
    print(f"| {name} | {' | '.join(share(*pair) for pair in (*shares, ('buried', 'entries')))} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", nargs="+", metavar="CLONE:FILE")
    parser.add_argument("--releases", type=int, default=10, help="how many of the latest releases")
    parser.add_argument("--range", help="the releases in this range instead")
    parser.add_argument("--show", action="store_true", help="print what was missed or misplaced")
    args = parser.parse_args()
    print("| repository | cited found | traceable found | entries cited | features and fixes cited | buried |")
    total: Counter[str] = Counter()
    for clone, _, file in (each.rpartition(":") for each in args.clones):
        counts = measure(clone, file, args)
        print_row(clone.rstrip("/").rpartition("/")[2], counts)
        total.update(counts)
    print_row("all", total)


if __name__ == "__main__":
    main()
