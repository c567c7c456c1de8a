"""A repository's style, learned from the messages before a change. History lends style, never content."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from difflore.change import COMMIT_ID, Change
from difflore.config import MessageSettings
from difflore.conventions import CATEGORY_OF, TYPE_OF_WORD, TYPES, is_bot, parse_prefix, split_emoji
from difflore.errors import GitError
from difflore.files import read_text
from difflore.sources.git import Commit, Repository
from difflore.sources.git_diffs import changed_paths
from difflore.sources.merges import read_message
from difflore.tasks.styling.scopes import choose_scope
from difflore.tasks.styling.style import Style, Ticket, opens_with_word
from difflore.tasks.styling.tickets import split_ticket, ticket_for

COMMITS_READ = 300
COMMITS_WEIGHED = 60

_DECAY = 0.96
_MIN_TYPED = 0.4
_MIN_SCOPED = 0.1
_AUTOMATIC = re.compile(
    r'Revert "|Merge |(?:fixup|squash|amend)! |v?\d+\.\d+\S*$|Initial commit$|.*\[(?:skip ci|ci skip)]'
)
_NAME = r"[\w.@][\w./@+-]{0,29}"
_COLON = re.compile(rf"(?P<word>{_NAME}(?:, ?{_NAME})*)(?: ?\((?P<scope>[^()]{{1,40}})\))?!?(?P<close> ?: )")
_BRACKET = re.compile(rf"(?P<open>\[)(?P<word>{_NAME})(?P<close>\]:? )")
_SCOPE = re.compile(rf"(?!\d+$){_NAME}")
# Words that count as a type but say more than it does: not every fix is a hotfix.
_NARROW = frozenset({"hotfix", "deps", "rel", "lint", "cleanup", "cln"})


@dataclass(frozen=True, slots=True)
class _Subject:
    """An earlier subject, taken apart. `word` is the type or area that opens it, and `form` the marks around that."""

    commit: str
    text: str
    word: str = ""
    form: str = ""
    scope: str = ""
    emoji: str = ""
    emoji_first: bool = True
    ticket: Ticket | None = None

    @property
    def type(self) -> str:
        return TYPE_OF_WORD.get(self.word.lower(), "")


class Habits:
    """Gives each change of one repository its style."""

    def __init__(self, repo: Repository, settings: MessageSettings) -> None:
        self._repo, self._settings = repo, settings
        self._paths: dict[str, list[str]] = {}

    def before(self, change: Change, otherwise: Callable[[], str | None]) -> str | None:
        """The newest commit that may lend its style: the base of a branch, or a commit's first parent."""
        base, is_branch, _ = change.id.partition("...")
        if COMMIT_ID.fullmatch(base) and (commit := self._repo.find(base)):
            return commit if is_branch else self._repo.find(f"{commit}^")
        return otherwise()

    def style_for(self, change: Change, before: str | None, branch: str = "") -> Style:
        """Learn from the commit `before` and its ancestors. The settings and a commitlint config overrule them."""
        commits = self._repo.log("--no-merges", f"--max-count={COMMITS_READ}", before) if before else ()
        subjects = [subject for commit in commits if (subject := _take_apart(commit))]
        recent = subjects[:COMMITS_WEIGHED]
        wanted = self._settings.style
        style = _overruled(_learn(recent), "conventional" if wanted == "auto" and self._has_commitlint else wanted)
        return replace(
            style,
            scope=self._scope(change, subjects, style),
            ticket=_placed(ticket_for(branch, [subject.ticket for subject in recent]), style),
            max_length=self._settings.max_length,
        )

    @cached_property
    def _has_commitlint(self) -> bool:
        if not (root := self._repo.root):
            return False
        package = root / "package.json"
        if any(root.glob(".commitlintrc*")) or any(root.glob("commitlint.config.*")):
            return True
        return package.is_file() and bool(re.search(r'"commitlint"\s*:\s*\{', read_text(package, errors="replace")))

    def _scope(self, change: Change, subjects: Sequence[_Subject], style: Style) -> str:
        if style.scheme == "area":
            used = {each.commit: each.word for each in subjects if each.word}
        elif style.scheme == "conventional":
            used = {each.commit: each.scope for each in subjects if each.type}
        else:
            return ""
        used = {commit: scope for commit, scope in used.items() if not scope or _SCOPE.fullmatch(scope)}
        if not change.files or sum(map(bool, used.values())) <= _MIN_SCOPED * len(used):
            return ""
        try:
            self._paths |= changed_paths(self._repo, [commit for commit in used if commit not in self._paths])
        except GitError:  # a clone without trees
            return ""
        return choose_scope(change.files, ((scope, self._paths.get(commit, ())) for commit, scope in used.items()))


def _take_apart(commit: Commit) -> _Subject | None:
    """Return None for a message that a program wrote."""
    message = read_message(commit.message, is_merge=False)
    if not message.title or is_bot(commit.author) or _AUTOMATIC.match(message.title):
        return None
    text, ticket = split_ticket(message.title[:300], message.body[-2000:])
    first, text = split_emoji(text)
    word = form = scope = ""
    if match := _COLON.match(text) or _BRACKET.match(text):
        parts = match.groupdict("")
        word, scope, text = parts["word"], parts.get("scope", ""), text[match.end() :]
        form = f"{parts.get('open', '')}{{}}{parts['close']}"
    elif (prefix := parse_prefix(text)) and (word := re.split(r"\W+", text.lstrip("["))[0]):
        form, text = "{}: " if ":" in text.removesuffix(prefix.rest) else "{} ", prefix.rest
    second, text = split_emoji(text)
    return _Subject(commit.id, text, word, form, scope, first or second, not second, ticket)


def _share(subjects: Sequence[_Subject], test: Callable[[_Subject], object]) -> float:
    """The share of subjects that pass, in which newer ones count for more."""
    weights = [_DECAY**age for age in range(len(subjects))]
    return sum(w for w, subject in zip(weights, subjects, strict=True) if test(subject)) / (sum(weights) or 1)


def _learn(subjects: Sequence[_Subject]) -> Style:
    style = Style()
    prefixed = [each for each in subjects if each.word]
    if _share(subjects, lambda each: each.word) > 0.5:
        form = Counter(each.form for each in prefixed).most_common(1)[0][0]
        style, subjects = _prefix_style([each for each in prefixed if each.form == form], form), prefixed
    if _share(subjects, lambda each: each.emoji) > 0.5:
        subjects = [each for each in subjects if each.emoji]
        style = replace(
            style,
            scheme="gitmoji" if style.scheme == "plain" else style.scheme,
            emoji="shortcode" if _share(subjects, lambda each: each.emoji[0] == ":") > 0.5 else "emoji",
            emoji_first=_share(subjects, lambda each: each.emoji_first) > 0.5,
        )
    elif style.scheme == "plain":
        subjects = [each for each in subjects if not each.word]
    worded = [each for each in subjects if opens_with_word(each.text)]
    capital = _share(worded, lambda each: each.text[0].isupper()) > 0.5 if worded else style.scheme != "conventional"
    return replace(style, capital=capital, stop=_share(subjects, lambda each: each.text.endswith(".")) > 0.5)


def _prefix_style(subjects: Sequence[_Subject], form: str) -> Style:
    """Tell types from areas. `docs:` and `test:` can be either; `fix:` and `chore:` are never an area."""
    telling = [each for each in subjects if each.type not in ("docs", "test", "build", "ci")]
    if telling and _share(telling, lambda each: each.type) < (_MIN_TYPED / 2 if form[0] == "[" else _MIN_TYPED):
        return Style("area", form)
    # A spelling seen once may be a slip, unless there is little else to go by.
    uses = Counter(each.word for each in subjects if each.word.lower() not in _NARROW)
    words = [word for word, count in uses.most_common() if count > len(subjects) // 30]
    spellings = {TYPE_OF_WORD[word.lower()]: word for word in reversed(words) if word.lower() in TYPE_OF_WORD}
    capitals = _share(subjects, lambda each: each.word.isupper()) > 0.5
    if capitals and form[0] != "[":
        return Style("numpy", form, {type_: word for type_, word in spellings.items() if word.isupper()})
    titled = _share(subjects, lambda each: each.word.istitle()) > 0.5
    case = str.upper if capitals else str.title if titled else str.lower
    if form[0] == "[" and (other := next((word for word in words[:2] if word.lower() not in TYPE_OF_WORD), "")):
        # One word, such as [TASK], for whatever is neither a fix nor a feature.
        spellings = {type_: other for type_ in TYPES if CATEGORY_OF[type_] == "non-functional"} | spellings
    spellings = {type_: case(spellings.get(type_, type_)) for type_ in TYPES}
    return Style("bracket" if form[0] == "[" else "conventional", form, spellings)


def _overruled(learned: Style, wanted: str) -> Style:
    if wanted == "conventional":
        return Style("conventional", capital=False, strict=True)
    if wanted in ("auto", learned.scheme):
        return learned
    chosen = Style(capital=learned.capital, stop=learned.stop)
    if wanted == "gitmoji":
        return replace(chosen, scheme="gitmoji", emoji=learned.emoji or "emoji")
    return replace(chosen, scheme="numpy") if wanted == "numpy" else chosen


def _placed(ticket: Ticket | None, style: Style) -> Ticket | None:
    """Move a ticket that the style has no place for. Commitlint allows nothing before the type, nor a capital after."""
    if not ticket:
        return None
    no_scope = ticket.place == "scope" and style.scheme != "conventional"
    in_the_way = style.strict and ticket.place in ("start", "after prefix")
    return Ticket(ticket.id, "end", " ({})") if no_scope or in_the_way else ticket
