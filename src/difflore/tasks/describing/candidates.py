"""Possible titles, each cut from something that the author wrote about the change."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from difflore.models.title_input import Candidate, Statement
from difflore.tasks.describing.verbs import plain_verb
from difflore.tasks.titles import says_nothing

MAX_TITLE = 100

_ADVERBS = r"(?:(?:also|now|just|simply|basically|instead|additionally|finally|therefore|so|then|first|mainly),? )*"
_THIS = r"(?:this|these|the|my) (?:\w+ )?(?:pr|mr|(?:pull|merge)[ -]request|patch|commit|change|changeset|fix|cl)s?\b"
_LEAD_IN = re.compile(
    rf"(?:(?P<named>{_THIS})[,:]?(?: we| i)?|(?:^|(?<=[,;:] )|(?<= and )|(?<= so )){_ADVERBS}"
    r"(?:this|^it|let'?s|(?:we|i)(?:'ve| have)?(?= now | also | \w+ed )|the (?:solution|goal|idea)(?= is to))) "
    rf"{_ADVERBS}(?:will |(?:is (?:meant |intended |an attempt )?|aims |attempts |tries |proposes )to )?{_ADVERBS}",
    re.IGNORECASE,
)
_MEANS = re.compile(r"(?:^| )by (?=(?:\w+ly )?\w+ing )", re.IGNORECASE)
# "A small fix for the cache" names the change with no verb.
_NOUN = re.compile(
    r"(?:(?:this|here) is |this (?:pr|patch|change) (?:is|contains) )?(?:an? |the |some )?(?=(?:[\w-]+ ){0,2}"
    r"(?:fix(?:es)?|support|implementation|backport|cleanups?|refactor(?:ing)?|improvements?|updates?|workaround"
    r"|documentation|docs|changes|tests?) (?:for|of|to|in) )",
    re.IGNORECASE,
)
_FINITE = re.compile(r"\b(?:is|are|was|were|has|have|had|can|will|would|should|does|did|no|not|\w+n't|fail\w*|broke)\b")
_OPENING = re.compile(_ADVERBS, re.IGNORECASE)
_MANNER = re.compile(r"(?:\w+ly|only|always|never|don'?t|do not|no longer) ", re.IGNORECASE)
SCOPE = re.compile(r"^(?:\[[^\]]{1,30}\]:? *|[\w./*,()-]{1,30}: )+")
_ASIDE = re.compile(r" \([^()]*\)|, which [^,]*,")
_CLAUSE = re.compile(
    r"(?:[,;:]| -+| \u2014) | (?=(?:so|because|since|which|by|instead of|rather than|in order|as|and|to|that|for|in"
    r"|with|from|via|using|on) )"
)
# A title cut off before one of these would claim more than its author did.
_CONDITION = re.compile(r"\b(?:only|unless|except|if|when|but|not|until)\b", re.IGNORECASE)
_DANGLING = re.compile(
    r"\b(?:a|an|the|to|of|and|or|is|are|be|it|that|this|for|in|on|by|with|from|as|so|such|following|support|way|ability"
    r"|possible|option|due|e\.g\.?)$",
    re.IGNORECASE,
)
_NEEDS_OBJECT = {
    "to": "rename move change switch convert set allow migrate port force teach",
    "with": "replace swap",
    "into": "split turn",
    "from": "prevent stop switch migrate",
    "as": "mark treat",
}
_ARTICLE = re.compile(
    r"(`[^`]*`|\"[^\"]*\")|(?<= )(?:the|an?) (?!(?:few|lot|bit|little|couple|number|same|and|or|to)\b)"
)


def candidates_of(statements: Sequence[Statement]) -> list[Candidate]:
    """Return each statement of what the change does, whole and shortened, once."""
    found: dict[str, Candidate] = {}
    for statement in sorted(statements, key=lambda each: each.source != "subject"):
        for whole in _claims(statement):
            for each in _shortenings(whole):
                if len(each.text) <= MAX_TITLE and not says_nothing(each.text):
                    found.setdefault(each.text.lower(), each)
    return list(found.values())


def _claims(statement: Statement) -> Iterator[Candidate]:
    """A subject says what its commit does. A sentence may tell of the old fault, so it must open with a verb."""
    text = statement.text
    if statement.source == "subject":
        scope = SCOPE.match(text)
        order = as_order(text)
        yield Candidate(order or text, statement, imperative=bool(order or (scope and as_order(text[scope.end() :]))))
    elif not text.endswith("?"):
        lead, means, noun = _LEAD_IN.search(text), _MEANS.search(text), _NOUN.match(text)
        if order := as_order(_OPENING.sub("", text, count=1)):
            yield Candidate(order, statement, imperative=True)
        elif lead and (order := as_order(text[lead.end() :])):
            yield Candidate(order, statement, imperative=True, lead_in="named" if lead["named"] else "pronoun")
        elif noun and not _FINITE.search(text[noun.end() :]):
            yield Candidate(text[noun.end() :], statement)
        if means and (order or not means.start()) and (how := as_order(text[means.end() :], any_tense=True)):
            yield Candidate(how, statement, imperative=True, lead_in="means")


def as_order(text: str, *, any_tense: bool = False) -> str | None:
    """Turn "adds a cache" into "add a cache"; None if the text does not open with a verb."""
    manner = _MANNER.match(text)
    lead = manner[0] if manner else ""
    first, _, rest = text[len(lead) :].partition(" ")
    verb = plain_verb(first)
    if not verb or not rest or re.match(r"(?:\S+ )?(?:is|are|was|were|has|have|can|will|would|should)\b|of ", rest):
        return None  # "Tests are slow", "Use of the cache"
    if first.endswith("ing") and not any_tense and verb not in ("add", "fix", "remove", "update"):
        return None  # "Calling close twice crashes"
    if first.lower() != verb and first.endswith(("s", "ed")):
        rest = re.sub(r"(?<=\band )\w+", lambda word: _in_step(word[0], first), rest)
    return f"{lead}{verb} {rest}"


def _in_step(word: str, first: str) -> str:
    """The second verb of "adds a cache and removes the lock". Words such as "tests" may be nouns."""
    verb = plain_verb(word)
    sure = verb in ("add", "remove", "make", "allow", "improve", "enable", "rename", "replace", "move", "ensure")
    return verb if verb and sure and word[-1] == first[-1] else word


def _shortenings(whole: Candidate) -> Iterator[Candidate]:
    text = _ASIDE.sub(lambda aside: aside[0] if _CONDITION.search(aside[0]) else "", whole.text)
    forms = [whole, replace(whole, text=text, cut="(")]
    forms += [
        replace(whole, text=text[: clause.start()], cut=clause[0].strip() or text[clause.end() :].partition(" ")[0])
        for clause in _CLAUSE.finditer(text)
        if stands_alone(text[: clause.start()], text[clause.start() :])
    ]
    for form in forms:
        yield form if whole.statement.source == "subject" else replace(form, text=_ARTICLE.sub(r"\1", form.text))


def stands_alone(kept: str, dropped: str) -> bool:
    """Whether the start of a sentence is whole, and claims no more than the sentence did."""
    words = SCOPE.sub("", kept).lower().split()
    if len(words) < 3 or _DANGLING.search(kept) or kept.count("`") % 2 or kept.count('"') % 2:
        return False
    if kept.count("(") != kept.count(")") or _CONDITION.search(re.split(r",? (?:so|because|since|which) ", dropped)[0]):
        return False
    if {"only", "when", "if", "that", "where", "between"} & set(words) and not re.match(
        r"[,;] | (?:so|bec|by)", dropped
    ):
        return False
    return not any(words[0] in verbs.split() and link not in words for link, verbs in _NEEDS_OBJECT.items())
