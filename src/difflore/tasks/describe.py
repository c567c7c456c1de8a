"""A pull request's title and description, from its commits and its diff."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from difflore.change import Change, FileDiff, split_message
from difflore.config import load_config
from difflore.conventions import CATEGORY_OF, TYPES, parse_prefix
from difflore.diffs.account import Account, account_of
from difflore.diffs.roles import role_of
from difflore.errors import DiffloreError, GitError, UsageError
from difflore.files import StrPath, as_typed
from difflore.models.bundle import read_manifest
from difflore.models.llm import LLMChoice
from difflore.sources.branches import commits_ahead, default_branch
from difflore.sources.git import Repository
from difflore.sources.history import MAX_COMMITS_KEPT
from difflore.sources.targets import Target, is_url, read_targets
from difflore.sources.templates import read_template
from difflore.tasks.describing import layout, parts
from difflore.tasks.describing.candidates import MAX_TITLE
from difflore.tasks.describing.closing import closed_issues, disarmed
from difflore.tasks.describing.statements import standing
from difflore.tasks.describing.title import authors_title, last_resort, styled
from difflore.tasks.label import label_changes
from difflore.tasks.styling.habits import Habits
from difflore.tasks.styling.style import Style
from difflore.tasks.titles import says_nothing
from difflore.tasks.writing.body import draft_body
from difflore.tasks.writing.llm_writer import Draft, LLMWriter
from difflore.tasks.writing.subjects import draft_subjects

_TWO_DOTS = re.compile(r"(?<!\.)\.\.(?!\.)")


@dataclass(frozen=True, slots=True)
class Description:
    """`body` is Markdown. `closes` holds the issues that the author said this closes, as they wrote them."""

    id: str
    title: str
    body: str
    category: str
    type: str
    closes: list[str]
    number: int | None = None
    incomplete: tuple[str, ...] = ()


def describe(
    *targets: Target,
    repo: StrPath = ".",
    base: str | None = None,
    template: StrPath | bool = True,
    issue_titles: Sequence[str] = (),
    model: StrPath | None = None,
    llm: LLMChoice = None,
) -> list[Description]:
    """Describe each target as a pull request; with none, the current branch against `base` or the default branch.

    `template` is a file, the name of one of the repository's templates, or False for none. `issue_titles` are those
    of the issues that the change closes, and help to choose its title. `model` is a writer or titles bundle.
    `llm` is an endpoint, or False for none; by default, the user's own setting.
    """
    describer = Describer(repo, template=template, issue_titles=issue_titles, model=model, llm=llm)
    return [describer.describe(change) for change in describer.read(targets, base)]


class Describer:
    """Describes changes with one set of options, which are those of `describe`."""

    def __init__(
        self,
        repo: StrPath = ".",
        *,
        template: StrPath | bool = True,
        issue_titles: Sequence[str] = (),
        model: StrPath | None = None,
        llm: LLMChoice = None,
    ) -> None:
        self._repo = Repository(repo, headings=True)
        self._config = load_config(self._repo.path)
        self._habits = Habits(self._repo, self._config.message)
        self._issue_titles = list(map(as_typed, issue_titles))
        folder = None if model is None else Path(model)
        ranks_titles = folder is not None and read_manifest(folder)["task"] == "titles"
        self._ranker = folder if ranks_titles else None
        self._model = None if ranks_titles else folder
        self._llm_writer = LLMWriter(llm)
        self._template = "" if template is False else read_template(self._repo, None if template is True else template)

    def read(self, targets: Iterable[Target], base: str | None = None) -> Iterator[Change]:
        """Yield the targets' changes, with each range, and each merge of a long-lived branch, as one."""
        named = [self._as_one(target) for target in targets]
        if named and base is not None:
            raise UsageError("a base goes with the current branch; for another, name BASE...BRANCH")
        for change in read_targets(named or [self._current_branch(base)], self._repo):
            if change.kind == "sync" and self._repo.find(change.id):
                parents = self._repo.commits([change.id])[0].parents
                yield replace(next(read_targets([f"{parents[0]}...{change.id}"], self._repo)), id=change.id)
            else:
                yield change if named else replace(change, branch=self._repo.current_branch())

    def _as_one(self, target: Target) -> Target:
        if not isinstance(target, str) or not _TWO_DOTS.search(target) or os.path.lexists(self._repo.path / target):
            return target
        is_range = all(self._repo.find(end or "HEAD") for end in target.split("..", 1))
        return _TWO_DOTS.sub("...", target, count=1) if is_range else target

    def _current_branch(self, base: str | None) -> str:
        self._repo.resolve("HEAD")
        base = base or default_branch(self._repo)
        commit, name = self._repo.resolve(base), re.sub("^refs/(?:heads|remotes)/", "", base)
        if not commits_ahead(self._repo, commit):
            raise DiffloreError(f"HEAD has no commits that {name} lacks; switch to a branch, or name a target")
        return f"{base}...HEAD"

    def describe(self, change: Change) -> Description:
        change = _as_pull(change)
        messages, words = standing(change.commits), self._own_words(change.body)
        if not (change.title or change.body or change.commits or change.files):
            raise DiffloreError(f"{change.id or 'the change'} has no text and no diff to describe")
        account = account_of(change.files)
        closes = closed_issues([change.title, words, *messages])
        said = replace(change, body=words, commits=tuple(messages))
        asked, trouble = self._ask_llm(said, account)
        title, type_, category = self._title(said, account, asked)
        in_body = set(closed_issues([words]))
        sections = {
            "changes": _no_commands(disarmed(self._changes(said, account, asked), closes)),
            "tests": disarmed(self._tests(change, account)),
            "closes": parts.closing_lines([issue for issue in closes if issue not in in_body]),
        }
        refresh = bool(change.commits and change.files)  # with less to go on, an earlier description knew more
        body = layout.with_parts(self._frame(change.body), sections, refresh=refresh, on_top=not change.body)
        closes = list(dict.fromkeys(closes + closed_issues([layout.part_text(body, "closes")])))
        return Description(change.id, title, body, category, type_, closes, change.number, _gaps(change) + trouble)

    @cached_property
    def _template_lines(self) -> set[str]:
        return {line.strip() for line in f"{self._template}\n{disarmed(self._template)}".split("\n")} - {""}

    def _own_words(self, body: str) -> str:
        """What the author wrote: the body less difflore's parts, comments, code and the template's lines."""
        lines = zip(body.split("\n"), layout.visible(body).split("\n"), strict=True)
        return "\n".join(
            "" if line.strip() in self._template_lines else shown.rstrip() for line, shown in lines
        ).strip()

    def _frame(self, body: str) -> str:
        """The body inside the template, unless its author, or an earlier run, began from the template."""
        began = any(line.strip() in self._template_lines and re.search(r"\w", line) for line in body.split("\n"))
        if began or layout.has_parts(body) or not self._template:
            return body
        # Left as it is, a template's example "Closes #123" would close that issue.
        return layout.with_author_text(disarmed(self._template), body)

    def _ask_llm(self, change: Change, account: Account) -> tuple[Draft | None, tuple[str, ...]]:
        if not (self._llm_writer.llm and change.files):
            return None, ()
        return self._llm_writer.draft(account, self._style(change), hint=change.title, commits=change.commits)

    def _title(self, change: Change, account: Account, asked: Draft | None) -> tuple[str, str, str]:
        """Return the title, the type and the category."""
        own = change.title or (split_message(change.commits[0])[0] if len(change.commit_ids) == 1 else "")
        if not says_nothing(own) or closed_issues([change.title]):
            (label,) = label_changes([replace(change, title=own)])
            return own, label.type, label.category
        style = self._style(change)
        room = min(map(style.room, TYPES))
        chosen = (
            (asked.subjects[0], None)
            if asked
            else authors_title(change.body, change.commits, change.files, self._issue_titles, room, self._ranker)
        )
        text, prefix = chosen or (self._draft(account, room) or last_resort(own, change.commits), None)
        type_ = prefix.type if prefix else next(label_changes([replace(change, title=text)])).type
        return styled(text, type_, style, prefix) if text else "", type_, CATEGORY_OF[type_]

    def _style(self, change: Change) -> Style:
        style = self._habits.style_for(change, self._habits.before(change, lambda: self._trunk), change.branch)
        return replace(style, max_length=MAX_TITLE, breaking=any(map(parts.is_breaking, change.commits)))

    @cached_property
    def _trunk(self) -> str | None:
        """The commit whose history lends its style to a change that names no base."""
        try:
            return self._repo.find(default_branch(self._repo))
        except DiffloreError:
            return self._repo.find("HEAD")

    def _draft(self, account: Account, room: int = MAX_TITLE) -> str:
        return draft_subjects(account, max_length=min(room, 72), model=self._model)[0] if account.files else ""

    def _changes(self, change: Change, account: Account, asked: Draft | None) -> str:
        messages, words = change.commits, change.body
        telling = [message for message in messages if not says_nothing(split_message(message)[0])]
        bodies = [split_message(each)[1] for each in telling or messages if len(telling or messages) == 1]
        pieces = [parts.quoted(body) for body in bodies if " ".join(body.split()) not in " ".join(words.split())]
        pieces += parts.commit_groups(telling, self._own_diffs(change, telling), account)
        if asked:
            bullets = asked.bullets or ([] if telling else asked.subjects)
            pieces.append(parts.drafted("In the diff" if telling else "Changes", bullets))
        elif account.files and (len(telling) <= 1 or 2 * len(telling) <= len(messages)):
            bullets = draft_body(account) or [self._draft(account)] * (len(telling) < max(len(messages), 1))
            pieces.append(parts.drafted("In the diff" if telling else "Changes", bullets))
        return "\n\n".join(filter(None, [*pieces, parts.file_groups(account.files)]))

    def _own_diffs(self, change: Change, messages: Sequence[str]) -> dict[str, tuple[FileDiff, ...]]:
        """The diff of each commit that has no prefix to go by, if the clone holds it or it is the whole change."""
        if len(change.commits) == 1:
            return {change.commits[0]: change.files}
        wanted = {message for message in messages[: parts.MAX_BULLETS] if not parse_prefix(message)}
        try:
            held = self._repo.present(change.commit_ids[:MAX_COMMITS_KEPT]) if wanted and change.commit_ids else ()
            commits = self._repo.commits([id_ for id_ in change.commit_ids if id_ in held])
            ids = {commit.id: commit.message for commit in commits if commit.message in wanted}
            return {ids[each.id]: each.files for each in read_targets(ids, self._repo)}
        except GitError:  # a forge's pull request needs no repository
            return {}

    def _tests(self, change: Change, account: Account) -> str:
        sees_all = not change.incomplete and not self._config.ignore
        changes_code = any(role_of(file.path) == "source" for file in change.files)
        return parts.tests_touched(account) or "No test files changed." * (sees_all and changes_code)


def _as_pull(change: Change) -> Change:
    """A commit's message is plain text and not a description in Markdown, so it counts only as a commit."""
    change = replace(change, body=re.sub(r"\r\n?", "\n", change.body))
    message = f"{change.title}\n\n{change.body}".strip()
    if change.kind in ("commit", "patch") and change.author and message and not change.commits:
        return replace(change, title="", body="", commits=(message,), commit_ids=(change.id,))
    # On a forge the text is the description already, wherever it came from.
    if not is_url(change.id) and list(map(split_message, change.commits)) == [(change.title, change.body)]:
        return replace(change, title="", body="", commit_ids=(change.id,))
    return change


def _no_commands(markdown: str) -> str:
    """GitLab runs a line such as "/merge" as a command of whoever saves the description."""
    return re.sub(r"(?m)^/", r"\\/", markdown)


def _gaps(change: Change) -> tuple[str, ...]:
    cut = len(change.commits) == MAX_COMMITS_KEPT < len(change.commit_ids)
    return change.incomplete + (f"only its first {MAX_COMMITS_KEPT} commit messages were read",) * cut
