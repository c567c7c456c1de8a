"""A diff from a forge's list of files, where each file has bare hunks, or none if the forge withheld them."""

import re
from collections.abc import Iterable
from dataclasses import replace

from difflore.change import FileDiff
from difflore.diffs.patch import Diff, parse_diff

MAX_FILES = 3_000


def assemble(entries: Iterable[tuple[FileDiff, str]], forge: str) -> Diff:
    """Fill each file with its hunks. They are parsed as one patch, so the limits are those of any other diff."""
    files: list[FileDiff] = []
    patches, gaps = [], []
    for file, hunks in entries:
        if len(files) == MAX_FILES:
            gaps.append(f"only its first {MAX_FILES:,} files were read")
            break
        files.append(file)
        if hunks.startswith("@@ "):
            name = re.sub(r'[\x00-\x1f"\\]', lambda special: f"\\{ord(special[0]):03o}", file.path)
            patches.append(f'--- "a/{name}"\n+++ "b/{name}"\n' + hunks.removesuffix("\n"))
    parsed = parse_diff("\n".join(patches))
    read = {file.path: file for file in parsed.files}
    if withheld := [file.path for file in files if file.unavailable]:
        rest = f" and {len(withheld) - 3:,} more" * (len(withheld) > 3)
        gaps.append(f"{forge} withheld the diff of {', '.join(withheld[:3])}{rest}")
    return Diff(tuple(_filled(file, read.get(file.path)) for file in files), (*parsed.problems, *gaps))


def _filled(file: FileDiff, read: FileDiff | None) -> FileDiff:
    return replace(file, added=read.added, removed=read.removed, hunks=read.hunks) if read else file
