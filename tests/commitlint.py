"""The rules of commitlint's conventional preset."""

import re

TYPES = ("build", "chore", "ci", "docs", "feat", "fix", "perf", "refactor", "revert", "style", "test")


def broken_rules(message):
    header, *rest = message.split("\n")
    match = re.fullmatch(r"(\w*)(?:\((.*)\))?!?: (.*)", header)
    type_, subject = (match[1], match[3]) if match else ("", "")
    holds = {
        "type-enum": type_ in TYPES,
        "subject-empty": bool(subject),
        "subject-case": not subject[:1].isupper(),
        "subject-full-stop": not header.endswith("."),
        "header-trim": header == header.strip(),
        "header-max-length": len(header) <= 100,
        "body-leading-blank": not rest or not rest[0],
        "body-max-line-length": all(len(line) <= 100 for line in rest),
    }
    return [rule for rule, held in holds.items() if not held]
