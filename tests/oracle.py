"""Git's own account of a diff, to hold the parser against."""

import subprocess


def git_bytes(repo, *args, stdin=None):
    return subprocess.run(["git", "-C", repo.path, *args], input=stdin, capture_output=True, check=True).stdout


def read_numstat(output):
    """Return sorted (path, added, removed) from `--numstat -z`. A binary file counts as None."""
    fields, rows = iter(output.decode(errors="replace").split("\0")[:-1]), []
    for record in fields:
        added, removed, path = record.split("\t", 2)
        if not path:  # a rename: the old path and the new one follow
            _, path = next(fields), next(fields)
        rows.append((path, *(None if count == "-" else int(count) for count in (added, removed))))
    return sorted(rows)


def commit_numstat(repo, commit):
    options = ("--numstat", "-z", "-r", "-M", "--root", "--no-commit-id", "--diff-merges=first-parent")
    return read_numstat(git_bytes(repo, "diff-tree", *options, commit))


def numstat_of(files):
    return sorted((file.path, *((None, None) if file.binary else (file.added, file.removed))) for file in files)


def model_input(change):
    """All that the classifier reads of a change."""
    from difflore.models.classifier_input import build_input

    built = build_input(change)
    return built.encoder_text, [array.tolist() for array in built.features]
