"""Ticket ids: where earlier messages put theirs, and the one that a branch is named for."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from difflore.tasks.styling.style import Place, Ticket

_MIN_SHARE = 0.2

_STANDARDS = "UTF|SHA|CVE|CWE|GHSA|RFC|ISO|PEP|AES|RSA|TLS|HTTP|JDK|ES|X86|RELEASE|ISSUE|FIX|HOTFIX|BUG"
_KEY = rf"(?!(?:{_STANDARDS})-)[A-Z][A-Z0-9]{{1,9}}-\d{{1,7}}"
_ID = rf"(?P<id>{_KEY}|(?:#|gh-)\d{{1,7}})"
_LEADING = rf"(?P<all>[\[(]?{_ID}[\])]?(?::| -| \|)? )"
_PLACES: dict[Place, re.Pattern[str]] = {
    "start": re.compile(rf"^{_LEADING}"),
    "scope": re.compile(rf"^\w+(?P<all>\({_ID}\))!?: "),
    "after prefix": re.compile(rf"^\S+: {_LEADING}"),
    # A bare number that ends a sentence is part of it, as in "add a test for #12".
    "end": re.compile(rf"(?P<all> (?:[\[(]|(?:- )?(?=[A-Z])){_ID}[\])]?)$"),
}
_TRAILER_WORD = r"(?i:(?:ref|clos|fix|resolv|relat|issue|ticket|jira|task|story|bug|see)[a-z-]{0,12})"
_TRAILER = re.compile(rf"^(?P<all>(?:{_TRAILER_WORD}:? |(?=[A-Z])){_ID})\.?$", re.MULTILINE)
_CLOSING = re.compile(r"^(?:clos|fix|resolv)[a-z]*", re.IGNORECASE)
_KEY_IN_BRANCH = re.compile(rf"(?<![A-Za-z0-9]){_KEY}(?![A-Za-z0-9]|\.\d)", re.IGNORECASE)
_NUMBER_IN_BRANCH = re.compile(
    r"(?:^|/)(?:(?:issues?|gh|bug|fix)[-_/]?#?(\d{1,7})(?=$|[-_/])|#?(\d{1,7})[-_](?=[a-z]{2}))", re.IGNORECASE
)


def split_ticket(subject: str, body: str) -> tuple[str, Ticket | None]:
    """Return a subject without its ticket, and the ticket of the message if it has one."""
    for place, pattern in _PLACES.items():
        if match := pattern.search(subject):
            form = "{}" if place == "scope" else match["all"].replace(match["id"], "{}")
            return subject[: match.start("all")] + subject[match.end("all") :], Ticket(match["id"], place, form)
    if match := _TRAILER.search(body):
        # Whether a change closes its ticket is for the author to say.
        return subject, Ticket(match["id"], "trailer", _CLOSING.sub("Refs", match["all"].replace(match["id"], "{}")))
    return subject, None


def ticket_for(branch: str, earlier: Sequence[Ticket | None]) -> Ticket | None:
    """Return the branch's ticket, placed as most earlier ones were. `earlier` has an item for each message."""
    keyed = [ticket for ticket in earlier if ticket and ticket.id[0].isupper()]
    numbered = [ticket for ticket in earlier if ticket and not ticket.id[0].isupper()]
    for id_, alike in ((_key_in(branch, keyed), keyed), (_number_in(branch, numbered), numbered)):
        if id_ and alike and len(alike) >= _MIN_SHARE * len(earlier):
            return Counter(replace(ticket, id=id_) for ticket in alike).most_common(1)[0][0]
    return None


def _key_in(branch: str, earlier: Sequence[Ticket]) -> str:
    """In lower case, `node-20` looks like a ticket too, so there the project must be a known one."""
    projects = {ticket.id.partition("-")[0] for ticket in earlier}
    keys: list[str] = _KEY_IN_BRANCH.findall(branch)
    return next((key.upper() for key in keys if key.isupper() or key.upper().partition("-")[0] in projects), "")


def _number_in(branch: str, earlier: Sequence[Ticket]) -> str:
    match = _NUMBER_IN_BRANCH.search(branch)
    return earlier[0].id.rstrip("0123456789") + (match[1] or match[2]) if match and earlier else ""
