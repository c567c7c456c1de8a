"""Pages, sections and sentences that tell of the past or of plans, and so rightly name what does not exist."""

import re

from difflore.diffs.roles import role_of

_PAGE = re.compile(
    r"change-?_?logs?|(?<![a-z])(?:changes|history|news|releases?[-_ ]?notes?|relnotes|releases|what-?_?s[-_]?new"
    r"|migrat(?:e|ing|ion)|upgrad(?:e|ing)|deprecat\w+|breaking|blog|posts|announce\w*|archived?|legacy|roadmap|todo"
    r"|comparisons?"
    r"|adrs?|decisions?|rfcs?|proposals?|plans|postmortems?|versioned_docs|changesets?)(?![a-z])"
    r"|(?<![a-z\d])v?\d+\.(?:\d+|x)(?![a-z])|/v\d+\.\w+$|/v?[1-9]\d+/|(?:19|20)\d\d-\d\d-\d\d"
)
_HEADING = re.compile(
    r"\b(?:change-?log|changes|history|release notes|what.s new|new in|migrat(?:e|ing|ion)|upgrad(?:e|ing)"
    r"|deprecat\w+|removed|obsolete|breaking|legacy|old"
    r"|acknowledg\w+|credits|thanks|(?:third|3rd).party lib\w+)\b|^\W*(?:version |release |v)?\d+\.(?:\d+\.\d+|x\b)"
    r"|\b(?:version |release |v)\d+\.\d+",
    re.I,
)
_SENTENCE = re.compile(
    r"\b(?:deprecat\w+|(?:was|were|been|is now|are now) (?:removed|dropped|replaced|called|named)|renamed|no longer"
    r"|(?:removed|dropped) (?:in|since|as of)|formerly|previously|used to be|obsolete|superseded|replaces|replaced by"
    r"|(?:older|earlier|previous|prior|old) (?:\w+ )?(?:versions?|releases?|name)|version(?:changed|removed)"
    r"|(?:before|prior to|until|up to) (?:\w+ )?v?\d+\.\d|in favou?r of"
    r"|(?:not|n.t) (?:\w+ ){0,2}exists? (?:in|any)|(?-i:[Ii]n [A-Z]\w+ \d\b))|^\W+[\da-f]{7,40}\W*:",
    re.I,
)


def is_history_page(path: str) -> bool:
    return role_of(path) == "changelog" or bool(_PAGE.search(f"/{path.lower()}"))


def is_history_heading(title: str) -> bool:
    return bool(_HEADING.search(title))


def tells_history(passage: str) -> bool:
    return bool(_SENTENCE.search(" ".join(passage.split())))
