"""The user's hint as a subject: whole if it fits, or else up to the end of a clause."""

import re

from difflore.conventions import strip_prefix

_BREAK = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?P<stop>[.!?;]) |(?::| -+| \u2014) | (?=\([^()]*\)$)|, (?=which [^,]*$)"
    r"|,? (?=(?:so|because|since|by(?= \w+ing )|instead of|rather than|in order to) )|(?P<next>,? and )"
)
# "Fix a crash" is true whenever the crash came. "Skip the cache" is not, without its "when".
_OCCASION = re.compile(r" (?:when|while|if|after|that|caused by) ")


def plain_hint(hint: str) -> str:
    return " ".join(strip_prefix(hint.strip()).split()).rstrip(".")


def hint_subject(hint: str, room: int) -> str:
    """Return as much of a plain hint as fits and still says something whole, which may be nothing."""
    first, space, rest = hint.partition(" ")
    text = f"{first.lower() if first.istitle() else first}{space}{rest}"
    if len(text) <= room:
        return text
    from difflore.tasks.describing.candidates import as_order, stands_alone

    ends = [
        each.start()
        for each in _BREAK.finditer(text)
        if stands_alone(text[: each.start()], "; " if each["stop"] else text[each.start() :])
        # After "and" comes another clause, or else the rest of a list.
        and (not each["next"] or (as_order(text[each.end() :]) and "," not in text[: each.start()]))
    ]
    if text.startswith("fix "):
        ends += [each.start() for each in _OCCASION.finditer(text) if stands_alone(text[: each.start()], "")]
    return text[: max((end for end in ends if end <= room), default=0)]
