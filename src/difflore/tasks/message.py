"""Commit messages, drafted from a diff and written in the repository's own style."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, Literal

from difflore.change import COMMIT_ID, Change
from difflore.config import MESSAGE_STYLES, MessageSettings, load_config
from difflore.conventions import parse_prefix, strip_prefix
from difflore.diffs.account import Account, account_of
from difflore.errors import UsageError
from difflore.files import StrPath, as_typed
from difflore.models.llm import LLMChoice
from difflore.sources.git import Repository
from difflore.sources.git_diffs import changed_paths
from difflore.sources.targets import STAGED, Target, read_targets
from difflore.tasks.label import label_changes
from difflore.tasks.styling.habits import Habits
from difflore.tasks.styling.style import Style, printable
from difflore.tasks.writing.hints import hint_subject, plain_hint
from difflore.tasks.writing.llm_writer import Draft, LLMWriter

MAX_CANDIDATES = 10
MAX_HINT = 1000

_ONLY_IGNORED = "update ignored files"


@dataclass(frozen=True, slots=True)
class Message:
    """`candidates` are whole subjects, `subject` first. Where the diff cannot be read there are none.

    `incomplete` says what the draft had to do without, such as an LLM that did not answer.
    """

    id: str
    subject: str
    body: str
    type: str
    candidates: list[str]
    writer: Literal["built-in", "llm"] = "built-in"
    incomplete: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        """The message as git stores it."""
        return f"{self.subject}\n\n{self.body}".strip()


def message(
    *targets: Target,
    repo: StrPath = ".",
    n: int = 1,
    hint: str = "",
    style: str | None = None,
    max_length: int | None = None,
    body: bool | None = None,
    model: StrPath | None = None,
    llm: LLMChoice = None,
) -> list[Message]:
    """Draft a message for each change that the targets name; with none, for the staged change.

    A commit's own message is never read. `style`, `max_length` and `body` overrule the repository's settings, and
    `model` is a writer bundle's folder. `llm` is an endpoint, or False for none; by default, the user's own setting.
    """
    drafter = Drafter(repo, n=n, hint=hint, style=style, max_length=max_length, body=body, model=model, llm=llm)
    return list(drafter.messages(targets))


class Drafter:
    """Drafts with one set of options, which are those of `message`."""

    def __init__(
        self,
        repo: StrPath = ".",
        *,
        n: int = 1,
        hint: str = "",
        model: StrPath | None = None,
        llm: LLMChoice = None,
        **overrides: str | int | None,
    ) -> None:
        if not 1 <= n <= MAX_CANDIDATES:
            raise UsageError(f"the number of candidates must be from 1 to {MAX_CANDIDATES}")
        if len(hint) > MAX_HINT:
            raise UsageError(f"the hint is over the limit of {MAX_HINT:,} characters")
        self._repo = Repository(repo, headings=True)
        self._settings = _overruled(load_config(self._repo.path).message, overrides)
        self._habits = Habits(self._repo, self._settings)
        self._n, self._model, self._llm_writer = n, model, LLMWriter(llm)
        hint = printable(as_typed(hint))
        self._declared, self._hint = parse_prefix(hint), strip_prefix(hint)

    def messages(self, targets: Iterable[Target]) -> Iterator[Message]:
        """Yield each message as soon as it is drafted."""
        with ThreadPoolExecutor(2) as pool:
            for change in read_targets(list(targets) or [STAGED], self._repo):
                yield self._draft(change, pool) if change.files else self._without_diff(change)

    def _draft(self, change: Change, pool: ThreadPoolExecutor) -> Message:
        # Git and the engine need no interpreter, so their work goes beside work that does: the history beside
        # imports, loading the writer beside the account, and loading the classifier beside the writer's search.
        learning = pool.submit(self._style, change)
        from difflore.models.writer import load_writer

        loading = None if self._llm_writer.llm else pool.submit(load_writer, self._model)
        account, style = account_of(change.files), learning.result()
        if loading:
            loading.result()
        if not self._declared:
            pool.submit(_load_classifier)  # if it fails, so does the labelling that waits for it
        asked, trouble = self._llm_writer.draft(account, style, n=self._n, hint=self._hint)
        draft = asked or self._write(account, style.room("fix"))
        type_ = self._type(change, draft.subjects[0])
        # Another type's prefix may leave too little room for the draft, or enough for more of the hint.
        if not asked and (len(draft.subjects[0]) > style.room(type_) or len(self._hint) > style.room("fix")):
            draft = self._write(account, style.room(type_))
        result = self._dressed(change, draft, style, type_)
        return replace(result, writer="llm" if asked else "built-in", incomplete=change.incomplete + trouble)

    def _write(self, account: Account, room: int) -> Draft:
        from difflore.tasks.writing.body import draft_body
        from difflore.tasks.writing.subjects import draft_subjects

        subjects = draft_subjects(account, n=self._n, hint=self._hint, max_length=room, model=self._model)
        return Draft(subjects, draft_body(account))

    def _type(self, change: Change, subject: str) -> str:
        if self._declared:
            return self._declared.type
        (found,) = label_changes([Change(title=self._hint or subject, files=change.files)], ignore_prefix=True)
        return found.type

    def _style(self, change: Change) -> Style:
        staged = change.id == "staged"
        before = self._habits.before(change, lambda: self._repo.find("HEAD"))
        style = self._habits.style_for(change, before, change.branch if staged else "")
        if declared := self._declared:
            scope = declared.scope.strip() or style.scope
            return replace(style, scope=scope, breaking=declared.breaking)
        return style

    def _without_diff(self, change: Change) -> Message:
        style, type_ = self._style(change), self._declared.type if self._declared else "chore"
        own = hint_subject(plain_hint(self._hint), style.room(type_))
        subject = "" if change.incomplete else own or self._account_for_no_diff(change)
        if not subject:
            return Message(change.id, "", "", "chore", [], incomplete=change.incomplete or ("it has no diff",))
        return self._dressed(change, Draft([subject], []), style, type_)

    def _dressed(self, change: Change, draft: Draft, style: Style, type_: str) -> Message:
        """Write a draft in the style. Later candidates that would have to be cut are left out."""
        first, *others = draft.subjects
        room = style.room(type_)
        plain = [first, *(text for text in others if len(text) <= room)]
        subjects = list(dict.fromkeys(style.subject(text, type_) for text in plain))
        overflow = self._hint if len(plain_hint(self._hint)) > room else ""
        body = style.body(draft.bullets, type_, overflow) if self._settings.body else style.body([], type_)
        return Message(change.id, subjects[0], body, type_, subjects)

    def _account_for_no_diff(self, change: Change) -> str:
        """Say what a merge that only carries other changes does, or an empty commit, or one of ignored files."""
        if change.id == "staged":
            return _ONLY_IGNORED
        if not (COMMIT_ID.fullmatch(change.id) and self._repo.find(change.id)):
            return ""
        (commit,) = self._repo.commits([change.id])
        if change.kind != "sync" and changed_paths(self._repo, [commit.id])[commit.id]:
            return _ONLY_IGNORED
        if len(commit.parents) < 2:
            return "add an empty commit"
        first, *others = commit.parents
        count = int(self._repo.run("rev-list", "--count", *others, f"^{first}"))
        source = others[0][:8] if len(others) == 1 else f"{len(others)} branches"
        return f"merge {count} commit{'s' * (count != 1)} from {source}"


def _overruled(settings: MessageSettings, overrides: dict[str, Any]) -> MessageSettings:
    given = {name: value for name, value in overrides.items() if value is not None}
    if given.get("style", "auto") not in MESSAGE_STYLES:
        raise UsageError(f"style must be one of {', '.join(MESSAGE_STYLES)}")
    try:
        return replace(settings, **given)
    except ValueError as error:
        raise UsageError(str(error)) from error


def _load_classifier() -> None:
    from difflore.models.classifier import load_classifier

    load_classifier().members.load_encoder()
